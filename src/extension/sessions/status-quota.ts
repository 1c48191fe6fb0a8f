import { amountFigure } from '../../model/amount';
import { formatDuration, formatShare, formatTokens } from '../../model/format';
import {
  forecastOf,
  forecastText,
  isCurrent,
  quotaText,
  timeLeft,
  type Quota,
  type QuotaLimit,
} from '../../model/quota';
import type { Session } from '../../model/trace';
import type { EpochMs } from '../../model/units';

const MAX_LINES = 8;

/** The windows of the subscription that a session draws on. */
function windowsOf({ limits }: Quota, { id }: Session): QuotaLimit[] {
  return limits.filter(({ shares }) => shares.some(({ sessionId }) => sessionId === id));
}

/** "5h 42% · 7d 18%", or nothing for a session that is not on a subscription. */
export function quotaFigures(quota: Quota, session: Session, now: EpochMs): string[] {
  const accounts = new Set(windowsOf(quota, session).map(({ account }) => account));
  const fullest = new Map<string, number>();
  for (const limit of quota.limits) {
    if (!accounts.has(limit.account) || !isCurrent(limit, now)) continue;
    const label = limit.windowMs === null ? 'quota' : formatDuration(limit.windowMs);
    fullest.set(label, Math.max(fullest.get(label) ?? 0, limit.used));
  }
  return [...fullest].map(([label, used]) => `${label} ${formatShare(used)}`);
}

/** A key's limits refill within a minute, so of those only the followed session's are told. */
export function quotaLines(
  { limits }: Quota,
  session: Session | undefined,
  now: EpochMs,
): string[] {
  return limits
    .filter(({ billing, sessionId }) => billing === 'subscription' || sessionId === session?.id)
    .slice(0, MAX_LINES)
    .flatMap((limit) => {
      const share = isCurrent(limit, now)
        ? limit.shares.find((it) => it.sessionId === session?.id)?.share
        : 0;
      const own = share ? `; this session about ${formatShare(share)}` : '';
      const forecast = forecastOf(limit, now);
      const line = `${limit.account} ${limit.name}: ${quotaText(limit, now)}${own}`;
      return forecast ? [line, forecastText(forecast)] : line;
    });
}

export function cacheLines(
  { caches }: Quota,
  session: Session | undefined,
  now: EpochMs,
): string[] {
  const cache = caches.find(({ sessionId }) => sessionId === session?.id);
  if (!cache || Date.parse(cache.expiresAt) <= now) return [];
  const price = amountFigure(cache).text;
  const lapse = price && `; letting it lapse costs ${price}`;
  return [
    `Cache of ${formatTokens(cache.tokens)} tokens expires in ${timeLeft(cache.expiresAt, now)}${lapse}`,
  ];
}
