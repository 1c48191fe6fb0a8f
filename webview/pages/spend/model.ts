import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { NONE, type CallFigures, type Selection } from '../../../src/model/analytics';
import { SPEED_NOTE, speedText } from '../../figures/figures';
import { section } from '../../figures/figures-page';
import { callTiles, tiles } from '../../figures/tiles';
import { notice, whenLoaded } from '../../ui/states';
import type { PageDefinition } from '../page';
import { priceAsLink } from '../session/header';
import { MODEL_COLUMNS } from './columns';
import { loadSpend, spendChart } from './spend-chart';
import { SubjectPage } from './subject-page';

@customElement('tp-model')
export class ModelPage extends SubjectPage {
  private readonly answer = this.figures(3000, async (ask) => {
    const spend = loadSpend(ask, this.period.step);
    const [uses, chart] = await Promise.all([this.loadUses(ask, ask.calls), spend]);
    return { ...uses, chart };
  });

  protected override render() {
    const body = whenLoaded(this.answer, (uses) => {
      const { selection, series, latency } = uses;
      const { total } = series;
      if (total.callCount === 0) return this.renderNothing('calls to this model');
      const { step } = this.period;
      const narrow = (part: Selection) => this.showSessions({ ...selection, ...part });
      const speed = { label: 'Tokens a second', value: speedText(total), note: SPEED_NOTE };
      const totals = [...callTiles(total, latency), speed];
      return html`${this.renderUnpriced(total)}
        <div class="scroll">
          <div class="report">
            ${tiles(totals, (behind) => this.showSessions(selection, behind))}
            ${section(`Spend per ${step}`, spendChart(uses.chart, narrow), this.renderRepricing(total))}
            ${this.renderUses(uses, MODEL_COLUMNS)}
          </div>
        </div>`;
    });
    return html`${this.renderHeader('model')} ${body}`;
  }

  /** A model with no price has the link in its warning. */
  private renderRepricing({ unpricedCalls }: CallFigures) {
    const { model = NONE } = this.place;
    const isOffered = unpricedCalls === 0 && model !== NONE && !this.services.readOnly;
    return isOffered ? priceAsLink(model, this.services) : nothing;
  }

  private renderUnpriced({ unpricedCalls }: CallFigures) {
    const { model = NONE } = this.place;
    if (unpricedCalls === 0 || model === NONE) return nothing;
    return notice('warning', html`This model has no price. ${priceAsLink(model, this.services)}`);
  }
}

export const modelPage: PageDefinition = {
  view: 'model',
  under: 'spend',
  render: (place) => html`<tp-model class="column" .place=${place}></tp-model>`,
};
