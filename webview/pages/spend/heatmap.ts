import './charts.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import type { CallFigures, Group, Selection } from '../../../src/model/analytics';
import { totalTokens } from '../../../src/model/usage';
import { dropdown } from '../../controls';
import { PanelElement } from '../../core/element';
import { Size } from '../../core/size';
import { meteredUsd } from '../../figures/figures';
import { section } from '../../figures/figures-page';
import { stepLabel } from '../../figures/labels';
import { moveAmongButtons } from '../../ui/roving-focus';
import { callsSummary } from './spend-chart';

const SMALLEST_WEEK_WIDTH = 13;
const MARGIN_WIDTH = 56;
const LEVELS = [0, 1, 2, 3, 4];
const STEPS = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -7, ArrowRight: 7 };
const MONTH = new Intl.DateTimeFormat(undefined, { month: 'short' });
const WEEKDAY = new Intl.DateTimeFormat(undefined, { weekday: 'short' });

type Day = Group<CallFigures>;

const MEASURES = [
  { value: 'calls', label: 'Calls', of: (day: Day) => day.callCount },
  { value: 'tokens', label: 'Tokens', of: (day: Day) => totalTokens(day.usage) },
  { value: 'metered', label: 'Metered spend', of: (day: Day) => meteredUsd(day) ?? 0 },
  { value: 'equivalent', label: 'Subscription eq.', of: (day: Day) => day.subscriptionUsd ?? 0 },
];

function daysSinceMonday({ key }: Day): number {
  return (new Date(key).getDay() + 6) % 7;
}

/** A column for each week, as many as fit. Days before the page's period are faded. */
@customElement('tp-heatmap')
export class Heatmap extends PanelElement {
  @property({ attribute: false }) days: Day[] = [];
  @property({ attribute: false }) period: Pick<Selection, 'since' | 'until'> = {};
  @property({ attribute: false }) open!: (span: Selection) => void;
  @state() private measure = 'calls';
  private readonly size = new Size(this);

  protected override render() {
    const days = this.daysThatFit();
    const amountOf = MEASURES.find(({ value }) => value === this.measure)?.of ?? (() => 0);
    const highest = Math.max(...days.map(amountOf));
    // By the square root, so that one wild day does not leave the rest of the year blank.
    const levelOf = (day: Day) => Math.ceil(4 * Math.sqrt(amountOf(day) / (highest || 1)));
    const renderCell = (day: Day, at: number) => [
      at % 7 === 0 ? this.renderMonth(day) : nothing,
      this.renderDay(day, levelOf(day), at === days.length - 1),
    ];
    const calendar = html`<div
        class="calendar"
        @keydown=${(event: KeyboardEvent) => moveAmongButtons(event, STEPS)}
      >
        <span></span>
        ${days.slice(0, 7).map((day, at) => this.renderWeekday(day, at))}
        ${repeat(days, (day) => day.key, renderCell)}
      </div>
      <div class="line calendar-key muted" aria-hidden="true">
        Less ${LEVELS.map((level) => html`<span class="day level-${level}"></span>`)} More
      </div>`;
    const choose = (measure: string) => (this.measure = measure);
    return section('Calendar', calendar, dropdown('Shade by', MEASURES, this.measure, choose));
  }

  private daysThatFit(): Day[] {
    const weeks = Math.max(2, Math.floor((this.size.width - MARGIN_WIDTH) / SMALLEST_WEEK_WIDTH));
    const latest = this.days.slice(-7 * weeks);
    return latest.slice(latest.findIndex((day) => daysSinceMonday(day) === 0));
  }

  private renderWeekday({ key }: Day, row: number) {
    const name = row % 2 === 0 ? WEEKDAY.format(new Date(key)) : '';
    return html`<span class="weekday" aria-hidden="true">${name}</span>`;
  }

  private renderMonth({ key }: Day) {
    const monday = new Date(key);
    const name = monday.getDate() <= 7 ? MONTH.format(monday) : '';
    return html`<span class="month" aria-hidden="true">${name}</span>`;
  }

  private renderDay(day: Day, level: number, isEntry: boolean) {
    const label = `${stepLabel(day)}: ${callsSummary(day) || 'no calls'}`;
    const { since, until } = this.period;
    const isOutside = (!!since && day.key < since) || (!!until && day.key >= until);
    return html`<button
      class="day level-${level} ${isOutside ? 'before' : ''}"
      tabindex=${isEntry ? 0 : -1}
      title=${label}
      aria-label=${label}
      @click=${() => this.open({ since: day.key, until: day.until })}
    ></button>`;
  }
}
