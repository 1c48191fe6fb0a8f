import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { ToolCallDetail } from '../../../../src/model/api';
import { formatDuration, formatFullTime, formatTokens } from '../../../../src/model/format';
import type { ToolCall } from '../../../../src/model/trace';
import { renderBlocks, toolInput } from '../../../content/blocks';
import { clippedNote } from '../../../content/clipping';
import { button, link } from '../../../controls';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { whenLoaded } from '../../../ui/states';
import { fileLinks, missingResult } from '../tool-parts';
import { callName, lengthOf, type Timed } from '../trace';
import type { SessionView } from '../view';
import { facts, paneBody, section } from './parts';

@customElement('tp-tool-details')
export class ToolDetails extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @property({ attribute: false }) tool!: Timed<ToolCall>;
  /** The tool call whose long values the user asked for. */
  @state() private fullId: string | undefined;

  private readonly detail = new Query(this, {
    key: () => [this.tool.id],
    version: () => `${this.tool.status} ${this.fullId ?? ''}`,
    load: (signal) => {
      const toolCallId = this.tool.id;
      const params = {
        id: this.view.trace.session.id,
        toolCallId,
        full: this.fullId === toolCallId,
      };
      return this.services.api.get('/api/sessions/:id/tool-calls/:toolCallId', params, signal);
    },
  });

  protected override render() {
    const content = whenLoaded(this.detail, (detail) => this.renderDetail(detail));
    return paneBody('Tool call', html`${this.renderFacts()} ${content}`);
  }

  private renderFacts() {
    const { tool, view } = this;
    const { callId, resultCallId, resultTokens } = tool;
    const time = tool.end > tool.start && formatDuration(lengthOf(tool, view.now));
    const caveat = tool.durationInferred
      ? ', from the gap between calls, so including any wait for approval'
      : '';
    const callLink = (id: string) =>
      link(callName(view.trace, id), () => view.select({ callId: id }));
    return facts([
      ['File', tool.files.length > 0 && fileLinks(tool, view.trace.session, this.services)],
      ['Started', formatFullTime(tool.start)],
      ['Time', time && html`${time}<span class="muted">${caveat}</span>`],
      ['Result', resultTokens !== null && `~${formatTokens(resultTokens)} tokens (estimate)`],
      ['Asked for by', callLink(callId)],
      ['Result sent in', resultCallId && callLink(resultCallId)],
    ]);
  }

  private renderDetail(detail: ToolCallDetail) {
    const { id: toolCallId, status } = this.tool;
    const sessionId = this.view.trace.session.id;
    const openDiff = button('Open diff', () =>
      this.services.act({ type: 'open-edit', sessionId, toolCallId }),
    );
    return html`${detail.edits.length > 0 ? html`<div>${openDiff}</div>` : nothing}
    ${clippedNote(detail, () => (this.fullId = toolCallId))}
    ${section('Input', toolInput(detail.input))}
    ${section(
      status === 'error' ? 'Error' : 'Result',
      detail.result ? renderBlocks(detail.result, 'code') : missingResult(status),
    )}`;
  }
}
