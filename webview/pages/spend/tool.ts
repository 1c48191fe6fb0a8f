import { html } from 'lit';
import { customElement } from 'lit/decorators.js';
import { writeTerm } from '../../../src/filter';
import type { Latency, Selection, ToolFigures } from '../../../src/model/analytics';
import { formatCount, formatTokens, plural } from '../../../src/model/format';
import {
  approvalNotes,
  durationText,
  p95Text,
  rateText,
  returnedFigure,
} from '../../figures/figures';
import { section } from '../../figures/figures-page';
import { tiles, type Tile } from '../../figures/tiles';
import { figure } from '../../ui/figures';
import { whenLoaded } from '../../ui/states';
import type { PageDefinition } from '../page';
import { toolChart } from './bar-chart';
import { TOOL_COLUMNS } from './columns';
import { SubjectPage } from './subject-page';

function toolTiles(total: ToolFigures, { durationMs }: Latency): Tile[] {
  const { toolCallCount: all, failedToolCallCount: failed, resultTokens, sessionCount } = total;
  const [approval] = approvalNotes(total);
  return [
    { label: 'Calls', value: formatCount(all), detail: `in ${plural(sessionCount, 'session')}` },
    {
      label: 'Failure rate',
      value: rateText(failed, all),
      detail: plural(failed, 'failure'),
      behind: { failed: 'true' },
    },
    {
      label: 'Time',
      value: (approval ? '≤' : '') + durationText(durationMs?.median),
      detail: p95Text(durationMs),
      note: approval,
    },
    {
      label: 'Tokens returned',
      value: figure(returnedFigure(total)),
      detail: resultTokens === null ? '' : `about ${formatTokens(resultTokens / all)} a call`,
    },
  ];
}

@customElement('tp-tool')
export class ToolPage extends SubjectPage {
  private readonly answer = this.figures(3000, (ask) => this.loadUses(ask, ask.tools));

  protected override render() {
    const body = whenLoaded(this.answer, (uses) => {
      const { selection, series, latency } = uses;
      if (series.total.toolCallCount === 0) return this.renderNothing('calls of this tool');
      const { step } = this.period;
      const narrow = (part: Selection) => this.showSessions({ ...selection, ...part });
      const totals = toolTiles(series.total, latency);
      return html`<div class="scroll">
        <div class="report">
          ${tiles(totals, (behind) => this.showSessions(selection, behind))}
          ${section(`Calls per ${step}`, toolChart(series.groups, step, narrow))}
          ${this.renderUses(uses, TOOL_COLUMNS, writeTerm('tool', selection.tool ?? ''))}
        </div>
      </div>`;
    });
    return html`${this.renderHeader('tool')} ${body}`;
  }
}

export const toolPage: PageDefinition = {
  view: 'tool',
  under: 'spend',
  render: (place) => html`<tp-tool class="column" .place=${place}></tp-tool>`,
};
