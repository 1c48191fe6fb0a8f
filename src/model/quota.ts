import type { Amount } from './amount';
import { formatDuration, formatShare, formatTokens, formatWhen } from './format';
import { MINUTE, type EpochMs, type Ms, type Timestamp, type Tokens } from './units';
import type { Billing } from './usage';

export interface QuotaPoint {
  at: Timestamp;
  /** From 0 to 1. */
  used: number;
  resetsAt: Timestamp | null;
}

export interface QuotaShare {
  sessionId: string;
  title: string;
  /** The part of the whole allowance that went while this session called: an approximation. */
  share: number;
}

/** A subscription's window, or one limit of an API key, as its latest reading left it. */
export interface QuotaLimit extends QuotaPoint {
  id: string;
  /** "Claude", "Codex", or a key's upstream and model. */
  account: string;
  /** "5-hour", "weekly", "input tokens". */
  name: string;
  billing: Billing;
  windowMs: Ms | null;
  /** What a key is allowed, in its own unit. */
  allowance: number | null;
  /** The session that took the latest reading. Null if it was deleted. */
  sessionId: string | null;
  history: QuotaPoint[];
  /** Of a subscription's current window, largest first. */
  shares: QuotaShare[];
}

/** What a session's main agent has in the cache. The amount is the price of letting it lapse. */
export interface LiveCache extends Amount {
  sessionId: string;
  expiresAt: Timestamp;
  tokens: Tokens;
}

/** `GET /api/quota?hours` */
export interface Quota {
  limits: QuotaLimit[];
  caches: LiveCache[];
}

/** A reading says nothing of the time after its reset. */
export function isCurrent({ resetsAt }: QuotaPoint, now: EpochMs): boolean {
  return resetsAt === null || Date.parse(resetsAt) > now;
}

/** To the minute, since what shows it is redrawn no more often than that. */
export function timeLeft(until: Timestamp, now: EpochMs): string {
  const minutes = Math.floor((Date.parse(until) - now) / MINUTE);
  return minutes < 1 ? 'under a minute' : formatDuration(minutes * MINUTE);
}

/** "42% used, resets in 2h 10m (4:00 PM)" */
export function quotaText(limit: QuotaLimit, now: EpochMs): string {
  const { used, allowance, resetsAt } = limit;
  const share = formatShare(used) + (allowance === null ? '' : ` of ${formatTokens(allowance)}`);
  if (resetsAt === null) return `${share} used at ${formatWhen(limit.at)}`;
  if (!isCurrent(limit, now))
    return `reset since its last reading (${share} at ${formatWhen(limit.at)})`;
  return `${share} used, resets in ${timeLeft(resetsAt, now)} (${formatWhen(resetsAt)})`;
}

/** How far back readings of limits are kept at hand. */
export const QUOTA_DAYS = 31;
