import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { icon } from '../ui/icon';
import { ContentElement } from './sought';

const SUMMARY_CHARACTERS = 200;

/** A disclosure whose content is made only while it is open. */
@customElement('tp-fold')
export class Fold extends ContentElement {
  @property({ attribute: false }) summary: unknown;
  @property({ attribute: false }) content!: () => unknown;
  /** Opens it on turning true, or to another text. The user can still close it. */
  @property({ attribute: false }) opens: boolean | string = false;
  /** What it holds. Within the selection, it opens when that has the sought phrase. */
  @property({ attribute: false }) text: (() => string) | undefined;
  @state() private open = false;
  private openedFor: RegExp | null = null;

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('opens') && this.opens) this.open = true;
    const { sought } = this;
    if (!sought || sought === this.openedFor || !this.closest('.selected, tp-details')) return;
    if (!sought.test(this.text?.() ?? '')) return;
    this.openedFor = sought;
    this.open = true;
  }

  protected override render() {
    return html`<button
        class="fold-summary line"
        aria-expanded=${this.open}
        @click=${() => (this.open = !this.open)}
      >
        ${icon(this.open ? 'chevron-down' : 'chevron-right')} ${this.summary}
      </button>
      ${this.open ? html`<div class="fold-content">${this.content()}</div>` : nothing}`;
  }
}

export function fold(
  summary: unknown,
  content: () => unknown,
  { opens = false, text }: Partial<Pick<Fold, 'opens' | 'text'>> = {},
): TemplateResult {
  return html`<tp-fold
    .summary=${summary}
    .content=${content}
    .opens=${opens}
    .text=${text}
  ></tp-fold>`;
}

/** A fold's summary: what it is, then its first words. */
export function foldLabel(name: string, text = ''): TemplateResult {
  return html`<span class="fold-name ellipsis">${name}</span>
    <span class="ellipsis muted">${text.slice(0, SUMMARY_CHARACTERS)}</span>`;
}
