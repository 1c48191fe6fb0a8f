import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { ToolCallDetail } from '../../../../src/model/api';
import { formatDuration, formatFullTime, formatTokens } from '../../../../src/model/format';
import type { ToolCall } from '../../../../src/model/trace';
import { clippedNote } from '../../../content/clipping';
import { ContentElement } from '../../../content/sought';
import { toolView } from '../../../content/tool-view';
import { link } from '../../../controls';
import { Query } from '../../../core/query';
import { whenLoaded } from '../../../ui/states';
import { fileActions, missingResult } from '../tool-parts';
import { callName, lengthOf, type Timed } from '../trace';
import type { SessionView } from '../view';
import { facts, paneBody, section } from './parts';

@customElement('tp-tool-details')
export class ToolDetails extends ContentElement {
  @property({ attribute: false }) view!: SessionView;
  @property({ attribute: false }) tool!: Timed<ToolCall>;
  /** The tool call whose long values the user asked for. */
  @state() private fullId: string | undefined;

  private readonly detail = new Query(this, {
    key: () => [this.tool.id],
    version: () => `${this.tool.status} ${this.isFull}`,
    load: (signal) => {
      const toolCallId = this.tool.id;
      const params = {
        id: this.view.trace.session.id,
        toolCallId,
        full: this.isFull,
      };
      return this.services.api.get('/api/sessions/:id/tool-calls/:toolCallId', params, signal);
    },
  });

  /** A sought phrase may lie in what would be cut. */
  private get isFull(): boolean {
    return this.fullId === this.tool.id || this.sought !== null;
  }

  protected override render() {
    const content = whenLoaded(this.detail, (detail) => this.renderDetail(detail));
    return keyed(this.tool.id, paneBody('Tool call', content));
  }

  private renderFacts() {
    const { tool, view } = this;
    const { callId, resultCallId, resultTokens } = tool;
    const time = tool.end > tool.start && formatDuration(lengthOf(tool, view.now));
    const caveat = tool.durationInferred ? ', including any wait for approval' : '';
    const callLink = (id: string) =>
      link(callName(view.trace, id), () => view.select({ callId: id }));
    return facts([
      ['Started', formatFullTime(tool.start)],
      ['Time', time && html`${time}<span class="muted">${caveat}</span>`],
      ['Result', resultTokens !== null && `~${formatTokens(resultTokens)} tokens (estimate)`],
      ['Asked for by', callLink(callId)],
      ['Result sent in', resultCallId && callLink(resultCallId)],
    ]);
  }

  private renderDetail(detail: ToolCallDetail) {
    const { tool } = this;
    const { session } = this.view.trace;
    const { name, callId, status } = tool;
    const use = {
      ...detail,
      name,
      callId,
      isError: status === 'error',
      workspace: session.workspace,
    };
    const files = html`<p class="actions">${fileActions(tool, session, this.services)}</p>`;
    return html`<div class="blocks">
        ${tool.files.length > 0 ? files : nothing} ${toolView(use, missingResult(status))}
        ${clippedNote(detail, () => (this.fullId = tool.id))}
      </div>
      ${section('Tool call', this.renderFacts())}`;
  }
}
