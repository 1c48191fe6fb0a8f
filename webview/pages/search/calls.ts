import { html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { CallSort } from '../../../src/api/routes';
import type { CallList, CallListing } from '../../../src/model/api';
import { localZone } from '../../../src/model/calendar';
import { costFigure, tokensFigure, tallyOf } from '../../../src/model/figures';
import { formatDuration, formatWhen, shortModel } from '../../../src/model/format';
import type { Place } from '../../../src/model/panel-protocol';
import { button } from '../../controls';
import { PanelElement } from '../../core/element';
import { ScannedList } from '../../core/scanned-list';
import { chosenPeriod, chosenSpan } from '../../figures/period';
import { figure } from '../../ui/figures';
import { howToStart } from '../../ui/how-to-start';
import { Pager } from '../../ui/pager';
import { ruleSign } from '../../ui/rule-sign';
import { emptyState, loadingState, whenLoaded } from '../../ui/states';
import { callIcon, callSummary, callVerdict, verdictTag } from '../../ui/status';
import { listTable, rowOpener, type Column, type Sorting } from '../../ui/table';

const PAGE_SIZE = 100;
const SORTS: CallSort[] = ['started', 'cost', 'duration'];

const COLUMNS: Column<CallListing>[] = [
  {
    label: 'Question',
    cell: (call) =>
      html`<div class="line">
        ${callIcon(call)} ${rowOpener(call.purpose ?? (call.question || call.sessionTitle))}
      </div>`,
  },
  {
    label: 'Answer',
    cell: (call) =>
      html`<div class="line">
        ${ruleSign(call)} ${verdictTag(callVerdict(call))}
        <span class="ellipsis" title=${callSummary(call)}>${callSummary(call)}</span>
      </div>`,
  },
  { label: 'Model', width: 120, from: 'wide', cell: (call) => shortModel(call.model ?? '') },
  {
    label: 'Started',
    sort: 'started',
    firstOrder: 'desc',
    width: 130,
    from: 'wide',
    cell: (call) => formatWhen(call.startedAt),
  },
  {
    label: 'Time',
    sort: 'duration',
    width: 68,
    numeric: true,
    from: 'wide',
    cell: ({ durationMs }) => (durationMs === null ? nothing : formatDuration(durationMs)),
  },
  {
    label: 'Tokens',
    width: 76,
    numeric: true,
    from: 'medium',
    cell: (call) => figure(tokensFigure(tallyOf([call]))),
  },
  {
    label: 'Cost',
    sort: 'cost',
    width: 104,
    numeric: true,
    cell: (call) => figure(costFigure(tallyOf([call]))),
  },
];

@customElement('tp-calls')
export class CallsElement extends PanelElement {
  @property({ attribute: false }) place!: Place;
  private readonly pager = new Pager(this, PAGE_SIZE, () => this.listKey, true);
  private readonly list = new ScannedList(this, {
    filter: () => this.q,
    key: () => [this.listKey, this.pager.cursor],
    load: (scope, signal) => {
      const page = { ...this.sorting, limit: PAGE_SIZE, cursor: this.pager.cursor };
      const filter = { q: this.q, scope, timeZone: localZone(), ...chosenSpan(this.place) };
      return this.services.api.get('/api/calls', { ...filter, ...page }, signal);
    },
  });

  private get q(): string {
    return this.place.q ?? '';
  }

  private get sorting() {
    const sort = SORTS.find((key) => key === this.place.sort) ?? 'started';
    return { sort, order: this.place.order === 'asc' ? 'asc' : 'desc' } as const;
  }

  private get listKey(): string {
    return JSON.stringify([this.q, this.place.period, this.sorting]);
  }

  protected override render() {
    const { isReading, shown } = this.list;
    const content = whenLoaded(shown, (list) =>
      !list || (isReading && list.total === 0) ? nothing : this.renderList(list),
    );
    return html`${isReading ? loadingState() : nothing}${content}`;
  }

  private renderList(list: CallList) {
    const { navigation } = this.services;
    if (list.total === 0) {
      const clear = button('Clear filter', () => navigation.update({ q: '' }));
      if (this.q) return emptyState('filter', 'No call matches the filter', '', clear);
      return chosenPeriod(this.place)
        ? emptyState('filter', 'No calls in this period')
        : howToStart('pulse', 'No calls yet', this.services);
    }
    const open = ({ id, sessionId }: CallListing) =>
      navigation.go({ view: 'session', sessionId, callId: id, mark: this.q || undefined });
    const sorting: Sorting = {
      key: this.sorting.sort,
      order: this.sorting.order,
      change: (sort, order) => navigation.update({ sort, order }),
    };
    return html`${listTable('Calls', COLUMNS, list.calls, open, sorting)} ${this.pager.render(list)}`;
  }
}
