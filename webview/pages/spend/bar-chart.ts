import './charts.css';
import { scaleLinear } from 'd3-scale';
import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import type {
  Group,
  GroupKey,
  Selection,
  TimeStep,
  ToolFigures,
} from '../../../src/model/analytics';
import { formatCount, plural } from '../../../src/model/format';
import type { Timestamp } from '../../../src/model/units';
import { PanelElement } from '../../core/element';
import { Size } from '../../core/size';
import { axisLabel, stepLabel } from '../../figures/labels';
import { swatch } from '../../ui/figures';
import { icon } from '../../ui/icon';
import { moveAmongButtons } from '../../ui/roving-focus';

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

/** Something that happened at one moment, shown above the bars. */
export interface ChartMark {
  at: Timestamp;
  label: string;
  open(): void;
}

interface Chart {
  step: TimeStep;
  /** From the bottom up. `paint` is a colour's class, and `shade` one that varies it. */
  layers: { paint: string; label: string; shade?: string }[];
  /** What the shades mean. */
  shades?: { shade: string; label: string }[];
  marks?: ChartMark[];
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
    const { bars, layers, shades = [], marks = [], tickText } = this.chart;
    const latest = bars.findLast(({ summary }) => summary !== '');
    if (!latest) return html`<p class="muted">There were no calls.</p>`;
    const highest = Math.max(0, ...bars.map(({ amounts }) => sum(amounts)));
    const scale = scaleLinear([0, highest || 1], [0, 100]).nice(TICKS);
    const ticks = scale.ticks(TICKS).filter((tick) => tick > 0 && highest > 0 && tickText(tick));
    const used = layers.filter((_, at) => bars.some(({ amounts }) => amounts[at]));
    const legend = new Map(used.map(({ paint, label }) => [paint, label]));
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
    return html`<div class="readout ellipsis">${pointed ? describe(pointed) : nothing}</div>
      ${marks.length > 0 ? html`<div class="marks">${marks.map((mark) => this.renderMark(mark))}</div>` : nothing}
      <div class="bars" @keydown=${step} @pointerleave=${forget} @focusout=${forget}>
        ${ticks.map(gridLine)} ${repeat(bars, (bar) => bar.key, renderBar)}
      </div>
      <div class="time-axis" aria-hidden="true">${this.renderAxis()}</div>
      <div class="actions chart-key">
        ${[...legend].map(([paint, label]) => swatch(paint, label))}
        ${shades.map(({ shade, label }) => swatch(`any-model ${shade}`, label))}
      </div>`;
  }

  private renderMark({ at, label, open }: ChartMark) {
    const { bars } = this.chart;
    const time = Date.parse(at);
    const index = bars.findLastIndex(({ key }) => Date.parse(key) <= time);
    const [start, end] = [Date.parse(bars[index]?.key ?? ''), Date.parse(bars[index]?.until ?? '')];
    if (!(time < end)) return nothing;
    const left = (100 * (index + (time - start) / (end - start))) / bars.length;
    return html`<button title=${label} aria-label=${label} .style=${`left:${left}%`} @click=${open}>
      ${icon('triangle-down')}
    </button>`;
  }

  private renderBar(bar: Bar, heightOf: (amount: number) => number, isEntry: boolean) {
    if (bar.summary === '') return html`<span class="slot"></span>`;
    const point = () => (this.pointed = bar.key);
    const parts = this.chart.layers.map(({ paint, shade = '' }, at) => {
      const amount = bar.amounts[at];
      if (!amount) return nothing;
      return html`<span class="${paint} ${shade}" .style=${`height:${heightOf(amount)}%`}></span>`;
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
    if (apart === 1 && step !== 'hour') {
      return bars.map((bar) => html`<span class="under-bar">${axisLabel(bar, step)}</span>`);
    }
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

export function barChart(chart: Chart): TemplateResult {
  return html`<tp-bar-chart .chart=${chart}></tp-bar-chart>`;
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
