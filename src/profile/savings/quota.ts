import type { QuotaLimit } from '../../model/quota';
import type { Saving } from '../../model/savings';
import { DAY, type Ms } from '../../model/units';
import { itemAt, type Digest } from '../digest/digest';

export const WEEK: Ms = 7 * DAY;
/** Readings come in whole percents, so a smaller rise says little of what a dollar takes. */
const LEAST_RISE = 0.05;

/** The part of a weekly limit that these sessions took for each dollar's worth of calls. */
function sharePerUsd({ shares, resetsAt }: QuotaLimit, digests: readonly Digest[]): number | null {
  if (resetsAt === null) return null;
  const from = Date.parse(resetsAt) - WEEK;
  const rises = new Map(shares.map(({ sessionId, share }) => [sessionId, share]));
  let [rise, usd] = [0, 0];
  for (const { sessionId, calls, tariffs } of digests.filter((it) => rises.has(it.sessionId))) {
    rise += rises.get(sessionId) ?? 0;
    for (const call of calls) {
      if (call.at >= from && itemAt(tariffs, call.tariff).dollars === 'subscription')
        usd += call.usd;
    }
  }
  return rise >= LEAST_RISE && usd > 0 ? rise / usd : null;
}

/** It takes a plan to count calls in proportion to their API prices, which no provider promises. */
export function weeklyQuotaOf(
  { saved, client }: Pick<Saving, 'saved' | 'client'>,
  days: number,
  limits: readonly QuotaLimit[],
  digests: readonly Digest[],
): number | null {
  if (saved.subscriptionUsd === null) return null;
  const own = digests.filter((digest) => digest.client === client);
  const rate = limits
    .filter(({ name }) => name === 'weekly')
    .map((limit) => sharePerUsd(limit, own))
    .find((found) => found !== null);
  return rate === undefined ? null : rate * saved.subscriptionUsd * (WEEK / (days * DAY));
}
