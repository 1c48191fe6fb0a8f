import '../session/profile/profile.css';
import { html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { plural } from '../../../src/model/format';
import type { Waste, WasteCause } from '../../../src/model/profile';
import { SECOND } from '../../../src/model/units';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { whenLoaded } from '../../ui/states';
import { listTable, rowOpener, type Column } from '../../ui/table';
import { findingTotals, priceOf } from '../session/profile/finding-parts';

const TOP_CAUSES = 6;

const COLUMNS: Column<WasteCause>[] = [
  { label: 'Cause', cell: ({ title }) => rowOpener(title) },
  {
    label: 'What helps',
    cell: ({ advice }) => html`<span class="muted" title=${advice}>${advice}</span>`,
    from: 'wide',
  },
  {
    label: 'Sessions',
    cell: ({ sessionCount }) => sessionCount,
    width: 76,
    numeric: true,
    from: 'medium',
  },
  { label: 'Amount', cell: priceOf, width: 210, numeric: true },
];

/** The week's top causes of waste, in one workspace or, with none, in all. */
@customElement('tp-waste')
export class WasteElement extends PanelElement {
  @property({ attribute: false }) workspace: string | null = null;

  private readonly waste = new Query(this, {
    key: () => [this.workspace],
    load: (signal) => this.services.api.get('/api/waste', { workspace: this.workspace }, signal),
    staleOn: ({ type }) => type !== 'status',
    restMs: 10 * SECOND,
  });

  protected override render() {
    const { value } = this.waste;
    return html`<h2>
        Waste in the last 7 days
        <span class="muted">${value ? findingTotals(value) : nothing}</span>
      </h2>
      ${whenLoaded(this.waste, (waste) => this.renderCauses(waste))}`;
  }

  private renderCauses({ causes, sessionCount }: Waste) {
    if (causes.length === 0)
      return html`<p class="muted">None found in ${plural(sessionCount, 'session')}.</p>`;
    const rows = causes.slice(0, TOP_CAUSES).map((cause) => ({ ...cause, id: cause.title }));
    return listTable<(typeof rows)[number]>(
      'Top causes of waste',
      COLUMNS,
      rows,
      ({ sessionId }) => {
        this.services.navigation.go({ view: 'session', sessionId, tab: 'findings' });
      },
    );
  }
}
