import { html, nothing } from 'lit';
import { COST_CAUSES, type Comparison, type CostCauses } from '../../../src/model/comparison';
import { formatUsd } from '../../../src/model/format';
import type { Usd } from '../../../src/model/units';
import { section } from '../../figures/figures-page';

/** Less than this is not worth a sign. */
const LEAST_USD = 0.00005;

function change(usd: Usd) {
  if (Math.abs(usd) < LEAST_USD) return html`<span class="muted">none</span>`;
  const [sign, tone] = usd > 0 ? ['+', 'more'] : ['−', 'less'];
  return html`<span class="delta ${tone}">${sign}${formatUsd(Math.abs(usd))}</span>`;
}

export function causesSection({ causes, setup, first, second }: Comparison) {
  if (!causes) return nothing;
  const rows = (Object.keys(COST_CAUSES) as (keyof CostCauses)[]).map((cause) => {
    const isUnknown = cause === 'setup' && !setup && Math.abs(causes.setup) < LEAST_USD;
    return html`<tr>
      <th scope="row">${COST_CAUSES[cause]}</th>
      <td>${isUnknown ? html`<span class="muted">not recorded</span>` : change(causes[cause])}</td>
    </tr>`;
  });
  const isEquivalent = first.subscriptionUsd ?? second.subscriptionUsd;
  const isPartial =
    first.partialCalls + second.partialCalls + first.unknownUsageCalls + second.unknownUsageCalls >
    0;
  const covered = isPartial ? ' They cover only the usage that was reported.' : '';
  return section(
    `Why the cost differs${isEquivalent ? ', at API prices' : ''}`,
    html`<table class="deltas causes" aria-label="Causes">
        <tbody>
          ${rows}
        </tbody>
      </table>
      <p class="prose muted">
        The parts are estimates that add up to the change from A to B.${covered}
      </p>`,
  );
}
