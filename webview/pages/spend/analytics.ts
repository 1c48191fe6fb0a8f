import './heatmap';
import { html } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { TimeStep, Selection } from '../../../src/model/analytics';
import { costFigure } from '../../../src/model/figures';
import { FiguresPage, scopeTools, section, type Questions } from '../../figures/figures-page';
import { lastDays, scopeOf, spanOf } from '../../figures/period';
import { figure } from '../../ui/figures';
import { whenLoaded } from '../../ui/states';
import type { PageDefinition } from '../page';
import { spendChart } from './bar-chart';
import { MODEL_COLUMNS, SPEND_COLUMNS, TOOL_COLUMNS } from './columns';
import { ranking } from './ranking';

/** 53 weeks, whichever day ends them. */
const CALENDAR_DAYS = 371;

const SPENDERS = [
  { dimension: 'subagent', title: 'Subagents', noun: 'Type' },
  { dimension: 'client', title: 'Clients', noun: 'Client' },
  { dimension: 'workspace', title: 'Workspaces', noun: 'Workspace' },
] as const;

async function load(ask: Questions, step: TimeStep) {
  const [series, calendar, model, tool, subagent, client, workspace] = await Promise.all([
    ask.calls({ by: step }),
    ask.calls({ ...spanOf(lastDays(CALENDAR_DAYS)), by: 'day' }),
    ask.calls({ by: 'model' }),
    ask.tools({ by: 'tool' }),
    ask.calls({ by: 'subagent' }),
    ask.calls({ by: 'client' }),
    ask.calls({ by: 'workspace' }),
  ]);
  const by = { model, tool, subagent, client, workspace };
  return { selection: ask.selection, series, calendar, by };
}

@customElement('tp-analytics')
export class AnalyticsPage extends FiguresPage {
  private readonly answer = this.figures(3000, (ask) => load(ask, this.period.step));

  protected override render() {
    return whenLoaded(this.answer, ({ selection, series, calendar, by }) => {
      if (series.total.callCount === 0) return this.renderNothing('calls');
      const { step } = this.period;
      const narrow = (part: Selection) => this.showSessions({ ...selection, ...part });
      const total = html`<button
        class="link"
        @click=${() => this.showSessions(selection, { sort: 'cost' })}
      >
        ${figure(costFigure(series.total))}
      </button>`;
      const models = ranking({
        dimension: 'model',
        title: 'Models',
        noun: 'Model',
        breakdown: by.model,
        columns: MODEL_COLUMNS,
        open: (model) => this.showPage({ view: 'model', model }),
      });
      const tools = ranking({
        dimension: 'tool',
        title: 'Tools',
        noun: 'Tool',
        breakdown: by.tool,
        columns: TOOL_COLUMNS,
        open: (tool) => this.showPage({ view: 'tool', tool }),
      });
      const spenders = SPENDERS.map(({ dimension, ...names }) => {
        const open = (key: string) => narrow({ [dimension]: key });
        return ranking({
          dimension,
          ...names,
          breakdown: by[dimension],
          columns: SPEND_COLUMNS,
          open,
        });
      });
      return html`<div class="scroll">
        <div class="report">
          ${section(`Spend per ${step}`, spendChart(series.groups, step, narrow), total)}
          <tp-heatmap .days=${calendar.groups} .period=${selection} .open=${narrow}></tp-heatmap>
          ${models} ${tools} ${spenders}
        </div>
      </div>`;
    });
  }
}

export const analyticsPage: PageDefinition = {
  view: 'analytics',
  label: 'Analytics',
  carried: scopeOf,
  tools: scopeTools,
  render: (place) => html`<tp-analytics class="column" .place=${place}></tp-analytics>`,
};
