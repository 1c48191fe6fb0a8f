import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { Breakdown, Group, GroupKey, Selection } from '../../../src/model/analytics';
import { formatCount } from '../../../src/model/format';
import { link } from '../../controls';
import { PanelElement } from '../../core/element';
import { section } from '../../figures/figures-page';
import { nameOf } from '../../figures/labels';
import { listTable, rowOpener, type Column, type Sorting } from '../../ui/table';

const FIRST_ROWS = 8;

/** A column of figures, which sorts by their `amount`. */
export interface FigureColumn<Figures> extends Column<Figures> {
  amount(row: Figures): number | null;
}

interface Ranking<Figures> {
  title: string;
  dimension: keyof Selection;
  /** The heading of the names. */
  noun: string;
  breakdown: Breakdown<Figures>;
  /** The first is the one that the engine ranked by. */
  columns: FigureColumn<Figures>[];
  open(key: string): void;
}

@customElement('tp-ranking')
export class RankingElement extends PanelElement {
  @property({ attribute: false }) ranking!: Ranking<unknown>;
  @state() private showsAll = false;

  /** The place's, where it names a column of this table. */
  private get sorting(): Pick<Sorting, 'key' | 'order'> | undefined {
    const { sort: key, order } = this.services.navigation.place;
    const column = this.ranking.columns.find(({ label }) => label === key);
    return column && { key: column.label, order: order === 'asc' ? 'asc' : 'desc' };
  }

  private sortBy(sort: string, order: string): void {
    this.services.navigation.update({ sort, order });
    this.requestUpdate();
  }

  protected override render() {
    const { title, noun, columns, breakdown } = this.ranking;
    if (breakdown.groups.length === 0) return nothing;
    const sorting = this.sorting ?? { key: columns[0]?.label ?? '', order: 'desc' };
    const rows = this.sortedRows().slice(0, this.showsAll ? undefined : FIRST_ROWS);
    const table = listTable<Group<unknown> & { id: string }>(
      title,
      [
        { label: noun, cell: (row) => this.renderName(row) },
        ...columns.map((column) => ({ ...column, numeric: true, sort: column.label })),
      ],
      rows.map((row) => ({ ...row, id: row.key })),
      ({ key }) => this.ranking.open(key),
      { ...sorting, change: (key, order) => this.sortBy(key, order) },
    );
    return section(title, table, this.renderMore());
  }

  private renderName({ key, title }: GroupKey) {
    const { dimension } = this.ranking;
    const name = title ?? nameOf(dimension, key);
    return html`<div class="line">${rowOpener(name, dimension === 'session' ? name : key)}</div>`;
  }

  private renderMore() {
    const { groups, groupCount } = this.ranking.breakdown;
    if (groups.length <= FIRST_ROWS) return nothing;
    const all = `Show ${groups.length < groupCount ? 'the top' : 'all'} ${formatCount(groups.length)}`;
    return link(this.showsAll ? 'Show fewer' : all, () => (this.showsAll = !this.showsAll));
  }

  /** What is unknown comes last in either order. */
  private sortedRows(): Group<unknown>[] {
    const { breakdown, columns } = this.ranking;
    const column = columns.find(({ label }) => label === this.sorting?.key);
    if (!column) return breakdown.groups;
    const sign = this.sorting?.order === 'asc' ? 1 : -1;
    const rankOf = (row: unknown) => sign * (column.amount(row) ?? sign * Number.MAX_SAFE_INTEGER);
    return breakdown.groups.toSorted((first, second) => rankOf(first) - rankOf(second));
  }
}

export function ranking<Figures>(options: Ranking<Figures>): TemplateResult {
  return html`<tp-ranking .ranking=${options}></tp-ranking>`;
}
