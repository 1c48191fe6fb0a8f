import './events';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { CallDetail } from '../../../../src/model/api';
import { formatBytes } from '../../../../src/model/format';
import type { BodySide } from '../../../../src/model/panel-protocol';
import { MIB } from '../../../../src/model/units';
import { headerValue } from '../../../../src/model/wire';
import { parseExactJson } from '../../../../src/util/exact-json';
import type { Json } from '../../../../src/util/json';
import { jsonTree } from '../../../content/json-tree';
import { longText } from '../../../content/text';
import { button, link } from '../../../controls';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { whenLoaded } from '../../../ui/states';
import { tabList } from '../../../ui/tabs';
import type { CallTab } from './call-tab';
import { curlCommand } from './curl';

/** A larger body is fetched only when the user asks. */
const LARGEST_UNASKED = 2 * MIB;
const COPIED_NOTE_MS = 2000;

const TREE = { id: 'tree', label: 'Tree' };
const RAW = { id: 'raw', label: 'Raw' };
const EVENTS = { id: 'events', label: 'Events' };

interface Body {
  text: string;
  json: Json | undefined;
}

/** A request or response as it was on the wire. */
@customElement('tp-body')
export class BodyElement extends PanelElement {
  @property({ attribute: false }) detail!: CallDetail;
  @property() side: BodySide = 'request';
  @state() private mode = TREE.id;
  @state() private asked = false;
  @state() private copied = false;

  private readonly body = new Query<Body | null>(this, {
    key: () => [this.detail.call.id, this.side, this.isWanted],
    version: () => this.bytes,
    load: async (signal) => {
      if (!this.isWanted) return null;
      const text = await this.services.api.text(
        `GET /api/calls/:id/${this.side}`,
        { id: this.detail.call.id, readable: true },
        signal,
      );
      return { text, json: parseExactJson(text) };
    },
    restMs: 500,
  });

  private get bytes(): number {
    const { requestBytes, responseBytes, forwarded } = this.detail;
    if (this.side !== 'forwarded') return this.side === 'request' ? requestBytes : responseBytes;
    return Number(headerValue(forwarded?.headers ?? [], 'content-length') ?? requestBytes);
  }

  private get isWanted(): boolean {
    return this.asked || this.bytes <= LARGEST_UNASKED;
  }

  private copy(text: string): void {
    this.services.act({ type: 'copy', text });
    this.copied = true;
    setTimeout(() => (this.copied = false), COPIED_NOTE_MS);
  }

  protected override render() {
    const { side, detail, services } = this;
    const callId = detail.call.id;
    const isFromWire = detail.call.source !== 'transcript';
    const modes = side === 'response' && isFromWire ? [TREE, RAW, EVENTS] : [TREE, RAW];
    const text = this.body.value?.text;
    const copy = (label: string, make: (body: string) => string) =>
      text === undefined ? nothing : link(label, () => this.copy(make(text)));
    const openLabel = services.facts.inBrowser ? 'Open' : 'Open in editor';
    return html`<div class="actions">
        ${tabList('Form', modes, this.mode, (id) => (this.mode = id))}
        <span class="grow muted" role="status"
          >${this.copied ? 'Copied' : formatBytes(this.bytes)}</span
        >
        ${copy('Copy', (body) => body)}
        ${side === 'request' && isFromWire ? copy('Copy as cURL', (body) => curlCommand(detail, body)) : nothing}
        ${link(openLabel, () => services.act({ type: 'open-body', callId, side }))}
      </div>
      ${
        this.mode === EVENTS.id
          ? html`<tp-events .callId=${callId} .bytes=${this.bytes}></tp-events>`
          : whenLoaded(this.body, (body) => this.renderBody(body))
      }`;
  }

  private renderBody(body: Body | null) {
    if (!body)
      return html`<div>
        ${button(`Load ${formatBytes(this.bytes)}`, () => (this.asked = true))}
      </div>`;
    if (body.text === '') return html`<p class="unsure">No body</p>`;
    if (this.mode === RAW.id) return longText(body.text, 'code');
    if (body.json !== undefined) return jsonTree(body.json);
    const { reply } = this.detail;
    if (this.side !== 'response' || !reply) return longText(body.text, 'code');
    return html`<p class="muted">
        The streamed reply, put together. Raw and Events show it as it arrived.
      </p>
      ${jsonTree(reply as unknown as Json, 1)}`;
  }
}

function bodyTab(side: 'request' | 'response', label: string): CallTab {
  return {
    id: side,
    label,
    render: ({ detail }) =>
      html`<tp-body class="blocks" .detail=${detail} .side=${side}></tp-body>`,
  };
}

export const requestTab = bodyTab('request', 'Request');
export const responseTab = bodyTab('response', 'Response');
