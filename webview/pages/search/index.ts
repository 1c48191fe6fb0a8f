import '../../ui/filter-box';
import './calls';
import './hits';
import { html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Place } from '../../../src/model/panel-protocol';
import { PanelElement } from '../../core/element';
import { chosenPeriod } from '../../figures/period';
import { tabList } from '../../ui/tabs';
import type { PageDefinition } from '../page';
import { selectionChip } from '../sessions/filter';

const TABS = [
  { id: 'text', label: 'Text' },
  { id: 'calls', label: 'Calls' },
];

/** One query, answered with the passages that hold it or with the calls that match it. */
@customElement('tp-search')
export class SearchElement extends PanelElement {
  @property({ attribute: false }) place!: Place;

  protected override render() {
    const { navigation } = this.services;
    const period = chosenPeriod(this.place);
    const showsCalls = this.place.tab === 'calls';
    const choose = (tab: string) => navigation.update({ tab });
    return html`<div class="bar">
        ${tabList('Results', TABS, showsCalls ? 'calls' : 'text', choose)}
        ${period ? selectionChip({ text: period.label, fields: ['period'] }, navigation) : nothing}
      </div>
      ${
        showsCalls
          ? html`<tp-calls class="column" .place=${this.place}></tp-calls>`
          : html`<tp-hits
              class="column"
              .q=${this.place.q ?? ''}
              .period=${period?.value}
            ></tp-hits>`
      }`;
  }
}

export const searchPage: PageDefinition = {
  view: 'search',
  label: 'Search',
  tools: ({ q = '' }) =>
    html`<tp-filter-box label="Search history" iconName="search" .value=${q}></tp-filter-box>`,
  render: (place) => html`<tp-search class="column" .place=${place}></tp-search>`,
};
