import { html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { link } from '../../../controls';
import { PanelElement } from '../../../core/element';

/** Kept across calls and sessions, like the explorer's "Select for Compare". */
let markedCallId: string | undefined;

/** Diffs any two requests: one is marked, and then another is compared with it. */
@customElement('tp-compare-mark')
export class CompareMark extends PanelElement {
  @property() callId = '';

  private mark(): void {
    markedCallId = this.callId;
    this.requestUpdate();
  }

  protected override render() {
    const beforeCallId = markedCallId;
    if (beforeCallId === this.callId) {
      return html`<p class="muted" role="status">
        Selected. Open another call to compare it with.
      </p>`;
    }
    const compare = (before: string) =>
      this.services.act({ type: 'diff-requests', beforeCallId: before, afterCallId: this.callId });
    return html`<p class="actions">
      ${link('Select for compare', () => this.mark())}
      ${beforeCallId ? link('Compare with selected', () => compare(beforeCallId)) : nothing}
    </p>`;
  }
}
