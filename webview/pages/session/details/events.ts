import { html } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { formatCount } from '../../../../src/model/format';
import type { StreamEvent } from '../../../../src/model/message';
import { parseExactJson } from '../../../../src/util/exact-json';
import { fold, foldLabel } from '../../../content/fold';
import { jsonTree } from '../../../content/json-tree';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { Pager } from '../../../ui/pager';
import { whenLoaded } from '../../../ui/states';

const PAGE_SIZE = 100;

function renderEvent({ name, data, atMs }: StreamEvent) {
  const time = atMs === null ? '' : `${formatCount(Math.round(atMs))}ms`;
  const summary = html`<span class="event-time numeric muted">${time}</span>
    ${foldLabel(name, data)}`;
  return fold(summary, () => jsonTree(parseExactJson(data) ?? data, 2));
}

/** The events of a streamed response, each with when it arrived. */
@customElement('tp-events')
export class EventsElement extends PanelElement {
  @property() callId = '';
  @property({ attribute: false }) bytes = 0;
  private readonly pager = new Pager(this, PAGE_SIZE, () => this.callId);
  private readonly page = new Query(this, {
    key: () => [this.callId, this.pager.cursor],
    version: () => this.bytes,
    load: (signal) => {
      const params = { id: this.callId, limit: PAGE_SIZE, cursor: this.pager.cursor };
      return this.services.api.get('/api/calls/:id/events', params, signal);
    },
    keepStale: true,
    restMs: 500,
  });

  protected override render() {
    return whenLoaded(this.page, (page) => {
      if (page.total === 0) return html`<p class="unsure">This response was not streamed</p>`;
      return html`${this.pager.render(page)}
        <div class="mono">${page.events.map(renderEvent)}</div>`;
    });
  }
}
