import './table.css';
import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { icon } from './icon';

export interface Column<T> {
  label: string;
  cell(row: T): unknown;
  /** In pixels. Columns without one share what is left. */
  width?: number;
  numeric?: boolean;
  /** Shown only where the panel is at least this wide. */
  from?: 'medium' | 'wide' | 'widest';
  /** Explains the heading. */
  note?: string;
  /** The key that its heading sorts by. */
  sort?: string;
  /** Without it, figures start with the largest and texts with A. */
  firstOrder?: Sorting['order'];
}

export interface Sorting {
  key: string;
  order: 'asc' | 'desc';
  change(key: string, order: 'asc' | 'desc'): void;
}

/** The cell that opens its row, for the keyboard and screen readers. */
export function rowOpener(text: string, tooltip = text): TemplateResult {
  return html`<button class="row-opener" dir="auto" title=${tooltip}>${text}</button>`;
}

/** Where there is no room, a path loses its folders and not its name. */
export function pathOpener(path: string): TemplateResult {
  return html`<button class="row-opener cut-start" title=${path}><bdi>${path}</bdi></button>`;
}

function moveFocus(event: KeyboardEvent): void {
  if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
  const row = event.currentTarget as HTMLElement;
  const next = event.key === 'ArrowDown' ? row.nextElementSibling : row.previousElementSibling;
  next?.querySelector<HTMLElement>('.row-opener')?.focus();
  event.preventDefault();
}

function classOf({ numeric, from }: Column<never>): string {
  return `${numeric ? 'numeric' : ''} ${from ? `from-${from}` : ''}`;
}

function heading(column: Column<never>, sorting?: Sorting): TemplateResult {
  const { label, sort, note, width, numeric, firstOrder = numeric ? 'desc' : 'asc' } = column;
  const order = sorting && sorting.key === sort ? sorting.order : undefined;
  const [reversed, arrow, spoken] =
    order === 'asc'
      ? (['desc', 'arrow-small-up', 'ascending'] as const)
      : (['asc', 'arrow-small-down', 'descending'] as const);
  const sorter = (key: string) =>
    html`<button class="sorter" @click=${() => sorting?.change(key, order ? reversed : firstOrder)}>
      ${label}${order ? icon(arrow) : nothing}
    </button>`;
  return html`<th
    class=${classOf(column)}
    title=${note ?? nothing}
    aria-sort=${order ? spoken : nothing}
    .style=${width ? `width:${width}px` : ''}
  >
    ${sorting && sort ? sorter(sort) : label}
  </th>`;
}

/** A list whose rows lead somewhere. */
export function listTable<T extends { id: string }>(
  label: string,
  columns: readonly Column<T>[],
  rows: readonly T[],
  open: (row: T) => void,
  sorting?: Sorting,
): TemplateResult {
  const click = ({ currentTarget }: Event, row: T) => {
    // Back returns the focus to the row that had it.
    (currentTarget as Element)
      .querySelector<HTMLElement>('.row-opener')
      ?.focus({ preventScroll: true });
    open(row);
  };
  const renderRow = (row: T) =>
    html`<tr data-id=${row.id} @click=${(event: Event) => click(event, row)} @keydown=${moveFocus}>
      ${columns.map((column) => html`<td class=${classOf(column)}>${column.cell(row)}</td>`)}
    </tr>`;
  return html`<div class="scroll">
    <table class="list" aria-label=${label}>
      <thead>
        <tr>
          ${columns.map((column) => heading(column, sorting))}
        </tr>
      </thead>
      <tbody>
        ${repeat(rows, (row) => row.id, renderRow)}
      </tbody>
    </table>
  </div>`;
}
