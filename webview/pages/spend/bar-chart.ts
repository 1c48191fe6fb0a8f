import './charts.css';
import { scaleLinear } from 'd3-scale';
import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import type {
  CallFigures,
  Group,
  GroupKey,
  Selection,
  TimeStep,
  ToolFigures,
} from '../../../src/model/analytics';
import { costFigure } from '../../../src/model/figures';
import { formatCount, formatUsd, plural } from '../../../src/model/format';
import { PanelElement } from '../../core/element';
import { Size } from '../../core/size';
import { meteredUsd } from '../../figures/figures';
import { axisLabel, stepLabel } from '../../figures/labels';
import { swatch } from '../../ui/figures';
import { moveAmongButtons } from './roving-focus';

const LABEL_WIDTH = 76;
const TICKS = 3;
/** Labels fall on hours that divide a day, and then on whole days. */
const HOURS_APART = [1, 2, 3, 6, 12, 24, 48, 72];

interface Bar extends GroupKey {
  /** One for each layer. */
  amounts: number[];
  /** Empty where nothing happened. */
  summary: string;
}

interface Chart {
  step: TimeStep;
  /** From the bottom up. `paint` is a colour's class. */
  layers: { paint: string; label: string }[];
  bars: Bar[];
  tickText(amount: number): string;
  open(span: Selection): void;
}

function sum(amounts: number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}

@customElement('tp-bar-chart')
export class BarChart extends PanelElement {
  @property({ attribute: false }) chart!: Chart;
  /** The key of the bar under the pointer or with the focus. */
  @state() private pointed: string | undefined;
  private readonly size = new Size(this);

  protected override render() {
    const { bars, layers, tickText } = this.chart;
    const latest = bars.findLast(({ summary }) => summary !== '');
    if (!latest) return html`<p class="muted">There were no calls.</p>`;
    const highest = Math.max(0, ...bars.map(({ amounts }) => sum(amounts)));
    const scale = scaleLinear([0, highest || 1], [0, 100]).nice(TICKS);
    const ticks = scale.ticks(TICKS).filter((tick) => tick > 0 && highest > 0 && tickText(tick));
    const used = layers.filter((_, at) => bars.some(({ amounts }) => amounts[at]));
    const pointed = bars.find(({ key }) => key === this.pointed);
    const entry = pointed ?? latest;
    const step = (event: KeyboardEvent) =>
      moveAmongButtons(event, { ArrowLeft: -1, ArrowRight: 1 });
    const forget = () => (this.pointed = undefined);
    const gridLine = (tick: number) =>
      html`<span class="grid-line" aria-hidden="true" .style=${`bottom:${scale(tick)}%`}>
        <span>${tickText(tick)}</span>
      </span>`;
    const renderBar = (bar: Bar) => this.renderBar(bar, scale, bar === entry);
    return html`<div class="line readout">
        <span class="grow ellipsis">${pointed ? describe(pointed) : nothing}</span>
        ${used.map(({ paint, label }) => swatch(paint, label))}
      </div>
      <div class="bars" @keydown=${step} @pointerleave=${forget} @focusout=${forget}>
        ${ticks.map(gridLine)} ${repeat(bars, (bar) => bar.key, renderBar)}
      </div>
      <div class="time-axis" aria-hidden="true">${this.renderAxis()}</div>`;
  }

  private renderBar(bar: Bar, heightOf: (amount: number) => number, isEntry: boolean) {
    if (bar.summary === '') return html`<span class="slot"></span>`;
    const point = () => (this.pointed = bar.key);
    const parts = this.chart.layers.map(({ paint }, at) => {
      const amount = bar.amounts[at];
      if (!amount) return nothing;
      return html`<span class=${paint} .style=${`height:${heightOf(amount)}%`}></span>`;
    });
    return html`<button
      class="slot"
      tabindex=${isEntry ? 0 : -1}
      aria-label=${describe(bar)}
      @pointerenter=${point}
      @focus=${point}
      @click=${() => this.chart.open({ since: bar.key, until: bar.until })}
    >
      ${parts}
    </button>`;
  }

  private renderAxis() {
    const { bars, step } = this.chart;
    const barsALabel = (LABEL_WIDTH * bars.length) / (this.size.width || Infinity);
    // Over several days, the hours between midnights are only clutter.
    const fewest = Math.max(barsALabel, bars.length > 48 ? 24 : 1);
    const hoursApart = HOURS_APART.find((hours) => hours >= fewest) ?? bars.length;
    const apart = step === 'hour' ? hoursApart : Math.max(1, Math.ceil(barsALabel));
    return bars.map((bar, at) => {
      const fits = at === 0 || (at % apart === 0 && bars.length - at >= barsALabel * 0.7);
      if (!fits) return nothing;
      const left = `left:${(100 * at) / bars.length}%`;
      return html`<span .style=${left}>${axisLabel(bar, step)}</span>`;
    });
  }
}

function describe(bar: Bar): string {
  return `${stepLabel(bar)}: ${bar.summary}`;
}

function barChart(chart: Chart): TemplateResult {
  return html`<tp-bar-chart .chart=${chart}></tp-bar-chart>`;
}

export function callsSummary(group: CallFigures): string {
  if (group.callCount === 0) return '';
  const counts = `${plural(group.callCount, 'call')} in ${plural(group.sessionCount, 'session')}`;
  return [costFigure(group).text, counts].filter(Boolean).join(', ');
}

export function spendChart(groups: Group<CallFigures>[], step: TimeStep, open: Chart['open']) {
  const layers = [
    { paint: 'metered', label: 'Metered' },
    { paint: 'equivalent', label: 'Subscription eq.' },
    { paint: 'estimated', label: 'Estimated' },
  ];
  const bars = groups.map((group) => ({
    ...group,
    amounts: [meteredUsd(group) ?? 0, group.subscriptionUsd ?? 0, group.estimatedUsd ?? 0],
    summary: callsSummary(group),
  }));
  return barChart({ step, layers, bars, tickText: formatUsd, open });
}

export function toolChart(groups: Group<ToolFigures>[], step: TimeStep, open: Chart['open']) {
  const layers = [
    { paint: 'tool-time', label: 'Calls' },
    { paint: 'failure', label: 'Failed' },
  ];
  const bars = groups.map(({ toolCallCount: all, failedToolCallCount: failed, ...group }) => ({
    ...group,
    amounts: [all - failed, failed],
    summary: all === 0 ? '' : `${plural(all, 'call')}, ${formatCount(failed)} failed`,
  }));
  const tickText = (count: number) => (Number.isInteger(count) ? formatCount(count) : '');
  return barChart({ step, layers, bars, tickText, open });
}
