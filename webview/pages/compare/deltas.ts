import { html, nothing, type TemplateResult } from 'lit';
import type { Comparison } from '../../../src/model/comparison';
import { lengthOfSession, tokensFigure } from '../../../src/model/figures';
import { formatCount, formatDuration, formatTokens, formatUsd } from '../../../src/model/format';
import type { Session } from '../../../src/model/trace';
import { totalTokens } from '../../../src/model/usage';
import { meteredFigure, meteredUsd, NO_FIGURE } from '../../figures/figures';
import { figure } from '../../ui/figures';

interface Measure {
  label: string;
  /** Null where it is unknown or only a lower bound, of which no difference can be taken. */
  amount(session: Session): number | null;
  format(amount: number): string;
  cell?(session: Session): unknown;
}

function isWhollyCounted({ unknownUsageCalls, partialCalls }: Session): boolean {
  return unknownUsageCalls + partialCalls === 0;
}

function isWhollyPriced(session: Session): boolean {
  return isWhollyCounted(session) && session.unpricedCalls === 0;
}

const EQUIVALENT: Measure = {
  label: 'Subscription eq.',
  amount: (session) => (isWhollyPriced(session) ? (session.subscriptionUsd ?? 0) : null),
  format: formatUsd,
  cell: (session) => (isWhollyPriced(session) ? '' : '≥') + formatUsd(session.subscriptionUsd ?? 0),
};

const MEASURES: Measure[] = [
  {
    label: 'Cost',
    amount: (session) => (isWhollyPriced(session) ? meteredUsd(session) : null),
    format: formatUsd,
    cell: (session) => figure(meteredFigure(session)),
  },
  EQUIVALENT,
  {
    label: 'Tokens',
    amount: (session) => (isWhollyCounted(session) ? totalTokens(session.usage) : null),
    format: formatTokens,
    cell: (session) => figure(tokensFigure(session)),
  },
  { label: 'Calls', amount: (session) => session.callCount, format: formatCount },
  { label: 'Tool calls', amount: (session) => session.toolCallCount, format: formatCount },
  { label: 'Duration', amount: lengthOfSession, format: formatDuration },
];

/** Less is better in every one of them. */
function deltaCell({ amount, format }: Measure, { first, second }: Comparison) {
  const [before, after] = [amount(first), amount(second)];
  if (before === null || after === null) {
    return html`<span class="unsure" title="One of the figures is only a lower bound"
      >unknown</span
    >`;
  }
  if (before === after) return html`<span class="muted">same</span>`;
  const [sign, tone] = after > before ? ['+', 'more'] : ['−', 'less'];
  const size = Math.abs(after - before);
  const percent = before === 0 ? 0 : Math.round((100 * size) / before);
  const share = html`<span class="from-medium">(${sign}${formatCount(percent)}%)</span>`;
  return html`<span class="delta ${tone}"
    >${sign}${format(size)} ${percent ? share : nothing}</span
  >`;
}

export function deltaTable(comparison: Comparison): TemplateResult {
  const { first, second } = comparison;
  const onSubscription = first.subscriptionUsd ?? second.subscriptionUsd;
  const measures = MEASURES.filter((measure) => measure !== EQUIVALENT || onSubscription);
  const cell = (measure: Measure, session: Session) => {
    const amount = measure.amount(session);
    return measure.cell?.(session) ?? (amount === null ? NO_FIGURE : measure.format(amount));
  };
  const row = (measure: Measure) =>
    html`<tr>
      <th scope="row">${measure.label}</th>
      <td>${cell(measure, first)}</td>
      <td>${cell(measure, second)}</td>
      <td>${deltaCell(measure, comparison)}</td>
    </tr>`;
  return html`<table class="deltas" aria-label="Totals">
    <thead>
      <tr>
        <td></td>
        <th>A</th>
        <th>B</th>
        <th>Change</th>
      </tr>
    </thead>
    <tbody>
      ${measures.map(row)}
    </tbody>
  </table>`;
}
