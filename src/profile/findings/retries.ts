import { labelOf } from '../../facts/labels';
import { sumAmounts, type Amount } from '../../model/amount';
import { formatDuration, plural } from '../../model/format';
import { MINUTE, type Ms } from '../../model/units';
import { groupBy } from '../../util/group-by';
import { bandsOf, costUpTo } from '../bands';
import type { Ledger } from '../ledger';
import type { MeasuredCall } from '../session';
import type { Detector, Draft } from './finding';

const TOO_MANY_REQUESTS = 429;
/** After a longer pause it is a person who tries again, and the time was not spent waiting. */
const LONGEST_BACKOFF: Ms = 10 * MINUTE;

interface Failure {
  failed: MeasuredCall;
  retry: MeasuredCall | undefined;
}

function promptUsd({ reading }: MeasuredCall): number {
  return reading.meter ? costUpTo(bandsOf(reading.meter), Infinity) : 0;
}

/** One of the two prompts had to be paid for, and it is the costlier that wrote the cache. */
function claim({ failed, retry }: Failure, ledger: Ledger): Amount[] {
  if (!failed.reading.meter || !retry) return [];
  const spare = retry.reading.meter && promptUsd(retry) < promptUsd(failed) ? retry : failed;
  return [ledger.claimOutput(failed), ledger.claimStretch(spare, 0, Infinity)];
}

/** Agents that wait side by side lose that time once. */
function timeLost(failures: Failure[]): Ms {
  let lostMs = 0;
  let countedUntil = 0;
  for (const { failed, retry } of failures) {
    const endedAt = failed.startedAt + (failed.call.durationMs ?? 0);
    const until = retry && retry.startedAt - endedAt <= LONGEST_BACKOFF ? retry.startedAt : endedAt;
    lostMs += Math.max(0, until - Math.max(failed.startedAt, countedUntil));
    countedUntil = Math.max(countedUntil, until);
  }
  return Math.round(lostMs);
}

function reasonOf({ failed: { call } }: Failure): string {
  const status = call.status !== null && call.status >= 400 ? `HTTP ${call.status}` : call.outcome;
  return call.error && call.error !== status ? `${status}: ${labelOf(call.error)}` : status;
}

export const retries: Detector = (session, ledger) => {
  const retryOf = new Map(session.calls.map((measured) => [measured.call.retryOf, measured]));
  const isLimited = ({ failed }: Failure) => failed.call.status === TOO_MANY_REQUESTS;
  const failures = session.calls
    .map((failed): Failure => ({ failed, retry: retryOf.get(failed.call.id) }))
    .filter((failure) => failure.retry !== undefined || isLimited(failure));

  const byCause = groupBy(failures, (failure) => (isLimited(failure) ? 'rate-limited' : 'failed'));
  return [...byCause].map(([cause, group]): Draft => {
    const lostMs = timeLost(group);
    const calls = plural(group.length, 'call');
    const reasons = [...groupBy(group, reasonOf)].slice(0, 5);
    return {
      kind: 'retries',
      key: cause,
      cause,
      money: 'lost',
      amount: sumAmounts(group.flatMap((failure) => claim(failure, ledger))),
      lostMs,
      title:
        cause === 'failed'
          ? `${calls} failed and had to be sent again`
          : `${calls} hit a rate limit`,
      evidence: [
        `${formatDuration(lostMs)} went on failed attempts and the waits after them.`,
        ...reasons.map(([reason, { length }]) => `${length} × ${reason}`),
      ],
      advice:
        cause === 'failed'
          ? "Check the provider's status page, and any proxy or gateway on the way."
          : 'Run fewer agents at once, or ask the provider for a higher limit.',
      calls: group.map(({ failed }) => failed),
    };
  });
};
