import './content.css';
import { html, LitElement, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import type { FileEdit } from '../../src/model/api';
import { plural } from '../../src/model/format';
import { link } from '../controls';
import { memo } from '../core/collections';
import { highlight } from './highlight';
import { changedRanges, diffLines, type Fold, type Line } from './lines';
import { elementOf, markFound, overlay, splitLines, type Run } from './runs';
import { ContentElement } from './sought';

const FIRST_LINES = 2000;
/** Among other things, a diff starts shorter than it does by itself. */
const FIRST_INLINE_LINES = 200;
/** An image in a request is one line of megabytes. */
const LONGEST_LINE = 20_000;

type Row = Line | Fold;

function holdsFound(row: Row): boolean {
  if (row.kind === 'fold') return row.lines.some(holdsFound);
  return row.runs?.some(({ isFound }) => isFound) ?? false;
}

/** The lines of a document or a diff, of which only so many are on the page until more are asked for. */
@customElement('tp-lines')
export class LinesElement extends LitElement {
  @property({ attribute: false }) rows: Row[] = [];
  @property({ attribute: false }) leastShown = FIRST_LINES;
  @state() private limit = 0;
  @state() private unfolded: Row[] = [];

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  private get openRows(): Row[] {
    const isOpen = (fold: Fold) => this.unfolded.includes(fold) || holdsFound(fold);
    return this.rows.flatMap((row) => (row.kind === 'fold' && isOpen(row) ? row.lines : row));
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has('rows')) return;
    this.limit = Math.max(this.limit, this.openRows.findIndex(holdsFound) + 1 + this.leastShown);
  }

  protected override render() {
    const { openRows } = this;
    const rows = openRows.slice(0, this.limit).map((row) => {
      return row.kind === 'fold' ? this.renderFold(row) : this.renderLine(row);
    });
    const rest = openRows.length - rows.length;
    const more = link(`Show more (${plural(rest, 'line')} left)`, () => (this.limit *= 2));
    return html`${rows}${rest > 0 ? html`<div class="more">${more}</div>` : nothing}`;
  }

  private unfold(row: Row): void {
    this.unfolded = [...this.unfolded, row];
  }

  private renderFold(fold: Fold): TemplateResult {
    const label = `Show ${plural(fold.lines.length, 'unchanged line')}`;
    return html`<div class="more">${link(label, () => this.unfold(fold))}</div>`;
  }

  private renderLine(line: Line): TemplateResult {
    const sign = { same: '', added: '+', removed: '−' }[line.kind];
    return html`<div class=${line.kind}>
      ${line.numbers.map((number) => html`<span class="number">${number}</span>`)}
      <span class="sign">${sign}</span>
      ${this.renderText(line)}
    </div>`;
  }

  private renderText(line: Line): unknown {
    const { text, runs = [{ text }] } = line;
    if (text.length <= LONGEST_LINE) {
      const marked = () => overlay(runs, changedRanges(line), { isChanged: true });
      return guard([line], () => elementOf('span', 'text', marked()));
    }
    if (this.unfolded.includes(line) || holdsFound(line)) return elementOf('span', 'text', runs);
    const label = ` Show ${plural(text.length - LONGEST_LINE, 'more character')}`;
    const showWhole = link(label, () => this.unfold(line));
    return html`<span class="text">${text.slice(0, LONGEST_LINE)}${showWhole}</span>`;
  }
}

export function linesView(rows: Row[]): TemplateResult {
  return html`<tp-lines .rows=${rows}></tp-lines>`;
}

/** Each side is highlighted whole, so that a comment or a string of many lines keeps its colour. */
export function colouredDiff(
  { path, before, after }: FileEdit,
  sought: RegExp | null = null,
): Row[] {
  const linesOf = (text: string): Run[][] => splitLines(markFound(highlight(text, path), sought));
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const colour = (line: Line): Line => {
    const [oldNumber, newNumber] = line.numbers;
    return { ...line, runs: newNumber ? newLines[newNumber - 1] : oldLines[(oldNumber ?? 0) - 1] };
  };
  return mapLines(diffLines(before, after), colour);
}

function mapLines(rows: Row[], change: (line: Line) => Line): Row[] {
  return rows.map((row) =>
    row.kind === 'fold' ? { ...row, lines: row.lines.map(change) } : change(row),
  );
}

@customElement('tp-diff')
export class DiffElement extends ContentElement {
  @property() path = '';
  @property() oldText = '';
  @property() newText = '';
  @property({ attribute: false }) firstLine: number | undefined;

  private readonly rowsOf = memo(
    (path: string, before: string, after: string, sought: RegExp | null, firstLine?: number) =>
      // One column of numbers is all that a narrow panel has room for.
      mapLines(colouredDiff({ path, before, after }, sought), (line) => {
        const [, number] = line.numbers;
        if (firstLine === undefined) return { ...line, numbers: [] };
        return { ...line, numbers: [number ? number + firstLine - 1 : null] };
      }),
  );

  protected override render() {
    const rows = this.rowsOf(this.path, this.oldText, this.newText, this.sought, this.firstLine);
    if (rows.length === 0) return nothing;
    return html`<tp-lines .leastShown=${FIRST_INLINE_LINES} .rows=${rows}></tp-lines>`;
  }
}

/** An edit as a highlighted diff. Its lines are numbered only where the first one is known. */
export function inlineDiff(
  { path, before, after }: FileEdit,
  { firstLine }: { firstLine?: number } = {},
): TemplateResult {
  return html`<tp-diff
    .path=${path}
    .oldText=${before}
    .newText=${after}
    .firstLine=${firstLine}
  ></tp-diff>`;
}
