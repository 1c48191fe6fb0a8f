import stringWidth from 'string-width';
import { inert } from '../launch/inert';
import type { Figure } from '../model/figures';

export interface Column<Row> {
  label: string;
  cell(row: Row): string;
  numeric?: boolean;
  /** It is cut short when the table is wider than the terminal. */
  flexible?: boolean;
}

const GAP = '  ';
const NARROWEST_FLEXIBLE = 20;

/** JSON allows these raw, but a terminal would obey them. */
const OBEYED = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

export function printJson(value: unknown): void {
  const escape = (character: string) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  console.log(JSON.stringify(value, null, 2).replace(OBEYED, escape));
}

const MARKS = {
  '≥': '≥ marks a lower bound: some calls have no price, no usage or only a part of it.',
  'eq.': '“eq.” is the API-price equivalent of calls on a subscription.',
  'est.': "“est.” borrows a related model's rates.",
};

/** Explains the marks in a column of figures, which in the panel have tooltips. */
export function legendFor(figures: Figure[]): string[] {
  return Object.entries(MARKS)
    .filter(([mark]) => figures.some(({ text }) => text.includes(mark)))
    .map(([, meaning]) => meaning);
}

function cut(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (stringWidth(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

function fit(text: string, width: number, numeric = false): string {
  const shown = cut(text, width);
  const padding = ' '.repeat(width - stringWidth(shown));
  return numeric ? padding + shown : shown + padding;
}

/** Aligned rows under a heading. Every cell is made inert, and a pipe gets each cell whole. */
export function table<Row>(columns: Column<Row>[], rows: readonly Row[]): string {
  const lines = [
    columns.map(({ label }) => label.toUpperCase()),
    ...rows.map((row) => columns.map((column) => inert(column.cell(row)))),
  ];
  const natural = columns.map((_, index) => {
    return lines.reduce((widest, cells) => Math.max(widest, stringWidth(cells[index] ?? '')), 0);
  });
  const available = (process.stdout.isTTY && process.stdout.columns) || Infinity;
  const excess = natural.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - available;
  const widths = natural.map((width, index) => {
    if (!columns[index]?.flexible) return width;
    return Math.min(width, Math.max(NARROWEST_FLEXIBLE, width - excess));
  });
  const format = (cells: string[]) =>
    cells.map((cell, index) => fit(cell, widths[index] ?? 0, columns[index]?.numeric));
  return lines.map((cells) => format(cells).join(GAP).trimEnd()).join('\n');
}
