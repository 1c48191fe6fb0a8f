import { html, nothing, type TemplateResult } from 'lit';
import { amountFigure, rankOf } from '../../../../src/model/amount';
import { formatDuration } from '../../../../src/model/format';
import {
  MISS_CAUSES,
  type Finding,
  type Findings,
  type MissCause,
} from '../../../../src/model/profile';
import { link } from '../../../controls';
import type { Services } from '../../../core/services';
import { dotted, figure } from '../../../ui/figures';
import { notice } from '../../../ui/states';
import type { SessionView } from '../view';

export function priceOf(
  finding: Pick<Finding, 'money' | 'lostMs' | 'costUsd' | 'subscriptionUsd' | 'estimatedUsd'>,
) {
  const { money, lostMs } = finding;
  if (money === null) return nothing;
  const dollars = amountFigure(finding);
  const time = lostMs === null ? 'amount unknown' : `${formatDuration(lostMs)} lost`;
  if (dollars.text === '' || (lostMs !== null && rankOf(finding) === 0)) return time;
  return html`<strong>${figure(dollars)}</strong> ${money === 'lost' ? 'lost' : 'might be saved'}`;
}

export function findingTotals({ lost, savable }: Pick<Findings, 'lost' | 'savable'>) {
  return dotted([
    rankOf(lost) > 0 && priceOf({ ...lost, money: 'lost', lostMs: null }),
    rankOf(savable) > 0 && priceOf({ ...savable, money: 'savable', lostMs: null }),
  ]);
}

export function diffLink({ diff }: Finding, services: Services) {
  if (!diff) return nothing;
  const { beforeCallId, afterCallId } = diff;
  return link('Show diff', () =>
    services.act({ type: 'diff-requests', beforeCallId, afterCallId }),
  );
}

export function missesOf(findings: Findings | undefined): Finding[] {
  return findings?.findings.filter(({ kind }) => kind === 'cache-miss') ?? [];
}

export function missAt({ findings }: SessionView, callId: string): Finding | undefined {
  return missesOf(findings.value).find(({ callIds }) => callIds.includes(callId));
}

export function missHeadline(miss: Finding): string {
  return ['Cache missed', amountFigure(miss).text].filter(Boolean).join(': ');
}

/** The note at the top of a call's summary. */
export function missNote(
  view: SessionView,
  callId: string,
  services: Services,
): TemplateResult | typeof nothing {
  const miss = missAt(view, callId);
  if (!miss) return nothing;
  const [, ...reasons] = miss.evidence;
  return notice(
    'warning',
    html`<strong>${missHeadline(miss)}</strong> (${MISS_CAUSES[miss.cause as MissCause]})
      ${reasons.map((reason) => html`<br />${reason}`)}
      ${miss.diff ? html`<br />` : nothing}${diffLink(miss, services)}`,
  );
}
