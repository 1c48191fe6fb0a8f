import '../../ui/filter-box';
import '../../ui/transcript-offer';
import { html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { SessionSort } from '../../../src/api/routes';
import type { SessionList } from '../../../src/model/api';
import { costFigure } from '../../../src/model/figures';
import { plural } from '../../../src/model/format';
import type { Place } from '../../../src/model/panel-protocol';
import { isPartOf } from '../../../src/model/shares';
import type { Session } from '../../../src/model/trace';
import { button, iconButton } from '../../controls';
import { PanelElement } from '../../core/element';
import { ScannedList } from '../../core/scanned-list';
import { figure } from '../../ui/figures';
import { howToStart } from '../../ui/how-to-start';
import { Pager } from '../../ui/pager';
import { emptyState, loadingState, whenLoaded } from '../../ui/states';
import { listTable, type Sorting } from '../../ui/table';
import { exportButton, importButton } from '../../ui/transfer-buttons';
import type { PageDefinition } from '../page';
import { keptCount, removeListed, sessionActions } from './actions';
import { sessionColumns } from './columns';
import { selectionChip, selectionParts, sessionFilterOf, statusChoice } from './filter';

const PAGE_SIZE = 100;

function listKeyOf(place: Place): string {
  return JSON.stringify([sessionFilterOf(place), place.sort, place.order]);
}

function totalCost({ sum, wholeSum }: SessionList) {
  const [selected, whole] = [costFigure(sum), costFigure(wholeSum)];
  if (!selected.text) return nothing;
  const beside = html`<span class="muted">of ${figure(whole)} for whole sessions</span>`;
  return html`<span role="group" aria-label="Total cost">
    ${figure(selected)} ${isPartOf(sum, wholeSum) ? beside : nothing}
  </span>`;
}

@customElement('tp-sessions')
export class SessionsElement extends PanelElement {
  @property({ attribute: false }) place!: Place;
  /** Makes it a list to choose from, whose rows have no actions. */
  @property({ attribute: false }) onChoose?: (session: Session) => void;
  private readonly pager = new Pager(this, PAGE_SIZE, () => listKeyOf(this.place), true);
  private readonly list = new ScannedList(this, {
    filter: () => this.place.q ?? '',
    key: () => [listKeyOf(this.place), this.pager.cursor],
    load: async (scope, signal) => {
      const { place } = this;
      // It comes from a link, and the engine refuses one that it does not know.
      const sort = (place.sort ?? 'attention') as SessionSort;
      const page = {
        sort,
        order: place.order === 'asc' ? 'asc' : 'desc',
        limit: PAGE_SIZE,
      } as const;
      const params = { ...sessionFilterOf(place), scope, ...page, cursor: this.pager.cursor };
      return { place, ...(await this.services.api.get('/api/sessions', params, signal)) };
    },
  });

  constructor() {
    super();
    this.whileConnected(() => this.services.navigation.draftChanged.on(() => this.requestUpdate()));
  }

  protected override render() {
    const { navigation } = this.services;
    const { isReading } = this.list;
    const shown = this.list.shown.value;
    const inWorkspace = shown?.sessions.find((row) => row.workspace === this.place.workspace);
    const parts = selectionParts(this.place, inWorkspace?.workspaceName);
    const isNarrowed = parts.length > 0 || !!this.place.q;
    const list = whenLoaded(this.list.shown, (list) =>
      !list || (isReading && list.total === 0) ? nothing : this.renderList(list, parts.length > 0),
    );
    if (shown?.total === 0 && !isNarrowed) return list;
    // The editor makes the offer in a notice of its own.
    const offer = html`<tp-transcript-offer></tp-transcript-offer>`;
    return html`${this.services.facts.inBrowser ? offer : nothing}
      <div class="bar list-bar">
        ${statusChoice(navigation)} ${parts.map((part) => selectionChip(part, navigation))}
        <div class="grow numeric list-total">
          <span class="muted" role="status"
            >${shown ? plural(shown.total, 'session') : nothing}</span
          >
          ${shown ? totalCost(shown) : nothing}
        </div>
        ${this.onChoose ? nothing : this.renderActions(isNarrowed)}
      </div>
      ${isReading ? loadingState() : nothing}${list}`;
  }

  /** They are off while the list on the screen is not the answer to the filter in the box. */
  private renderActions(isNarrowed: boolean) {
    const { services } = this;
    const list = this.list.shown.value;
    if (!list || list.total === 0) return importButton(services);
    const { place, total } = list;
    const isOld = listKeyOf(place) !== listKeyOf(this.place);
    const isStale = isOld || this.list.isReading || services.navigation.hasDraft;
    const allKept = keptCount(list, place.q) === total;
    const bin = iconButton(
      'trash',
      allKept
        ? 'These sessions are pinned. Filter by is:pinned to delete them'
        : 'Delete these sessions',
      () => removeListed(services, list, place),
      { disabled: isStale || allKept },
    );
    return [
      importButton(services),
      exportButton(services, sessionFilterOf(place), plural(total, 'session'), isStale),
      isNarrowed && !services.readOnly ? bin : nothing,
    ];
  }

  private renderList(list: SessionList, hasSelection: boolean) {
    if (list.total === 0) return this.renderEmpty(hasSelection);
    const { services, place, onChoose } = this;
    const open = ({ id }: Session) => services.navigation.go({ view: 'session', sessionId: id });
    const columns = sessionColumns(
      list.sessions,
      onChoose ? undefined : (row) => sessionActions(row, services),
    );
    const sorting: Sorting = {
      key: place.sort ?? 'started',
      order: place.order === 'asc' ? 'asc' : 'desc',
      change: (sort, order) => services.navigation.update({ sort, order }),
    };
    return html`${listTable('Sessions', columns, list.sessions, onChoose ?? open, sorting)}
    ${this.pager.render(list)}`;
  }

  private renderEmpty(hasSelection: boolean) {
    const { navigation } = this.services;
    const clear = button('Clear filter', () => navigation.update({ q: '' }));
    if (this.place.q) return emptyState('filter', 'No session matches the filter', '', clear);
    if (hasSelection) return emptyState('filter', 'No session matches');
    return howToStart('pulse', 'No sessions yet', this.services);
  }
}

export const sessionsPage: PageDefinition = {
  view: 'sessions',
  label: 'Sessions',
  tools: ({ q = '' }) => html`<tp-filter-box label="Filter sessions" .value=${q}></tp-filter-box>`,
  render: (place) => html`<tp-sessions class="column" .place=${place}></tp-sessions>`,
};
