import { html, type TemplateResult } from 'lit';
import { formatWhen } from '../../../src/model/format';
import { isCurrent, type QuotaLimit } from '../../../src/model/quota';
import type { EpochMs } from '../../../src/model/units';

const WIDTH = 1000;
const HEIGHT = 100;

/** A reading holds until the next one, or until its window resets. */
export function quotaChart(
  { id, history, resetsAt, billing }: QuotaLimit,
  start: EpochMs,
  now: EpochMs,
): TemplateResult {
  const reset = resetsAt === null ? 0 : Date.parse(resetsAt);
  const end = billing === 'subscription' ? Math.max(now, reset) : now;
  const xOf = (time: EpochMs) => (((time - start) / (end - start)) * WIDTH).toFixed(1);
  const steps = history.map((point, at) => {
    const next = Date.parse(history[at + 1]?.at ?? '') || now;
    const from = Date.parse(point.at);
    const until = isCurrent(point, next) ? next : Math.max(from, Date.parse(point.resetsAt ?? ''));
    return `H${xOf(from)}V${HEIGHT * (1 - point.used)}H${xOf(until)}${until < next ? `V${HEIGHT}` : ''}`;
  });
  const line = `M0,${HEIGHT}${steps.join('')}`;
  return html`<div class="growth quota-chart">
      <svg
        viewBox="0 0 ${WIDTH} ${HEIGHT}"
        preserveAspectRatio="none"
        role="img"
        aria-label="Use of ${id} over time"
      >
        <path class="guide" d="M0,0H${WIDTH}${end > now ? `V${HEIGHT}` : ''}" />
        <path class="area" d="${line}V${HEIGHT}z" />
        <path class="cursor" d=${line} />
      </svg>
      <span class="scale">100%</span>
    </div>
    <p class="line caption">
      <span class="grow">${formatWhen(start)}</span
      >${end > now ? `reset, ${formatWhen(end)}` : 'now'}
    </p>`;
}
