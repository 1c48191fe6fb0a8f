import { html, nothing, type TemplateResult } from 'lit';
import type { Page } from '../../src/model/api';
import { formatCount } from '../../src/model/format';
import { iconButton } from '../controls';
import type { ControllerHost } from '../core/element';

/** Walks a list of the API, a page at a time. */
export class Pager {
  private cursors: string[] = [];
  private listKey: unknown;

  /**
   * The pager returns to the first page whenever `keyOf` gives something new. The pager of
   * a page's own list `isKept`, so that Back and a reload return to the same page.
   */
  constructor(
    private readonly host: ControllerHost,
    readonly limit: number,
    private readonly keyOf: () => unknown,
    private readonly isKept = false,
  ) {}

  get cursor(): string | undefined {
    if (this.listKey !== this.keyOf()) {
      this.listKey = this.keyOf();
      this.cursors = (this.isKept && this.host.services.navigation.position.cursors) || [];
    }
    return this.cursors.at(-1);
  }

  /** How many items come before this page. */
  get offset(): number {
    return this.cursors.length * this.limit;
  }

  render({ total, next }: Page): TemplateResult | typeof nothing {
    const isFirst = this.cursors.length === 0;
    if (isFirst && next === null) return nothing;
    const last = Math.min(total, this.offset + this.limit);
    const back = () => this.turnTo(this.cursors.slice(0, -1));
    const forward = () => {
      if (next !== null && next !== this.cursor) this.turnTo([...this.cursors, next]);
    };
    return html`<div class="pager line">
      <span>${formatCount(this.offset + 1)}–${formatCount(last)} of ${formatCount(total)}</span>
      ${iconButton('chevron-left', 'Previous page', back, { disabled: isFirst })}
      ${iconButton('chevron-right', 'Next page', forward, { disabled: next === null })}
    </div>`;
  }

  private turnTo(cursors: string[]): void {
    this.cursors = cursors;
    if (this.isKept) this.host.services.navigation.notePosition({ cursors });
    this.host.querySelector(':scope > .scroll')?.scrollTo(0, 0);
    this.host.requestUpdate();
  }
}
