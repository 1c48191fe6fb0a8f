import { NO_AMOUNT } from '../../model/amount';
import type { LiveCache } from '../../model/quota';
import type { Call } from '../../model/trace';
import { HOUR, toTimestamp } from '../../model/units';
import type { Pricer } from '../../pricing';
import type { CallRows } from '../../trace/call-rows';
import { amountOf } from '../bands';
import { meterOfCall } from '../fold';

/**
 * What a step left in the cache, where the provider says how long it lives. `later` are the calls
 * of its agent since then: one that reads the same prefix starts the lifetime again.
 */
export function liveCacheOf(
  { call: step, facts }: CallRows,
  pricer: Pricer,
  later: Call[],
): LiveCache | null {
  const meter = meterOfCall(step, facts, pricer);
  const terms = facts.context?.terms;
  if (!meter || !terms?.ttlMs) return null;
  const tokens = meter.pass.usage.cacheRead + meter.pass.usage.cacheWrite;
  if (tokens === 0 || later.some(({ kind }) => kind === 'compaction')) return null;

  const lastUse = later.findLast(({ usage }) => (usage?.cacheRead ?? 0) >= tokens) ?? step;
  const { cacheRead, cacheWrite, cacheWrite1h } = meter.rates;
  const rewrite = terms.ttlMs === HOUR ? cacheWrite1h : cacheWrite;
  return {
    sessionId: step.sessionId,
    expiresAt: toTimestamp(Date.parse(lastUse.startedAt) + terms.ttlMs),
    tokens,
    ...(meter.hasListedRates ? amountOf(step, tokens * (rewrite - cacheRead)) : NO_AMOUNT),
  };
}
