import './quota.css';
import { html, nothing, svg, type TemplateResult } from 'lit';
import { formatWhen } from '../../../src/model/format';
import { forecastOf, isCurrent, type QuotaLimit } from '../../../src/model/quota';
import { DAY, type EpochMs } from '../../../src/model/units';

const WIDTH = 1000;
const HEIGHT = 100;

/** A window that is open has the axis to itself, from its start to its reset. */
function axisOf(limit: QuotaLimit, now: EpochMs): { start: EpochMs; end: EpochMs } {
  const { resetsAt, windowMs, billing } = limit;
  const isOpen = billing === 'subscription' && resetsAt !== null && isCurrent(limit, now);
  const end = isOpen ? Date.parse(resetsAt) : now;
  const start = isOpen && windowMs !== null ? end - windowMs : now - 7 * DAY;
  return { start: Math.min(start, Date.parse(limit.at)), end };
}

/** A reading holds until the next one, or until its window resets. */
export function quotaChart(limit: QuotaLimit, now: EpochMs): TemplateResult {
  const { start, end } = axisOf(limit, now);
  const xOf = (time: EpochMs) => (((time - start) / (end - start)) * WIDTH).toFixed(1);
  const yOf = (used: number) => (HEIGHT * (1 - used)).toFixed(1);
  const history = limit.history.filter(({ at }) => Date.parse(at) >= start);
  const steps = history.map((point, at) => {
    const next = Date.parse(history[at + 1]?.at ?? '') || now;
    const from = Date.parse(point.at);
    const until = isCurrent(point, next) ? next : Math.max(from, Date.parse(point.resetsAt ?? ''));
    return `H${xOf(from)}V${yOf(point.used)}H${xOf(until)}${until < next ? `V${HEIGHT}` : ''}`;
  });
  // What was used before the first reading is not known.
  const [first = limit] = history;
  const left = xOf(Date.parse(first.at));
  const line = `M${left},${yOf(first.used)}${steps.join('')}`;

  const forecast = forecastOf(limit, now);
  const projection =
    forecast &&
    svg`<path class="projection ${forecast.runsOut ? 'runs-out' : ''}"
      d="M${xOf(Date.parse(limit.at))},${yOf(limit.used)}L${xOf(forecast.at)},${yOf(forecast.used)}" />`;
  const labels = [
    formatWhen(start),
    formatWhen((start + end) / 2),
    end > now ? `reset ${formatWhen(end)}` : 'now',
  ];
  return html`<div class="growth quota-chart">
      <svg
        viewBox="0 0 ${WIDTH} ${HEIGHT}"
        preserveAspectRatio="none"
        role="img"
        aria-label="Use of ${limit.id} over time"
      >
        <path class="guide" d="M0,0H${WIDTH}${end > now ? `V${HEIGHT}` : ''}" />
        <path class="area" d="${line}V${HEIGHT}H${left}z" />
        <path class="cursor" d=${line} />
        ${projection ?? nothing}
      </svg>
      <span class="scale">100%</span>
    </div>
    <p class="caption time-axis">
      ${labels.map((label, at) => html`<span .style=${`--at:${50 * at}%`}>${label}</span>`)}
    </p>`;
}
