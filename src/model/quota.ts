import type { Amount } from './amount';
import { formatDuration, formatShare, formatTokens, formatWhen } from './format';
import { HOUR, MINUTE, type EpochMs, type Ms, type Timestamp, type Tokens } from './units';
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
  /** The rest of `used`: chats, other machines, deleted sessions, and calls that were not recorded. */
  unrecorded: number;
  /** The part of the allowance that goes in an hour, of late. Null where that is not known. */
  pace: number | null;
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

/** Where a window is heading: to 100% at some time, or to some share at its reset. */
export interface Forecast {
  runsOut: boolean;
  at: EpochMs;
  used: number;
}

/** After this long without a call, the user is not going at any pace. */
const PACE_LIFE: Ms = 15 * MINUTE;

export function forecastOf(
  { at, used, pace, resetsAt }: QuotaLimit,
  now: EpochMs,
): Forecast | null {
  const readAt = Date.parse(at);
  if (!pace || resetsAt === null || used >= 1 || now - readAt > PACE_LIFE) return null;
  const fullAt = readAt + ((1 - used) / pace) * HOUR;
  const end = Math.min(fullAt, Date.parse(resetsAt));
  if (end <= now) return null;
  return { runsOut: end === fullAt, at: end, used: used + (pace * (end - readAt)) / HOUR };
}

export function forecastText({ runsOut, at, used }: Forecast): string {
  return runsOut
    ? `At this pace it runs out at ${formatWhen(at)}.`
    : `At this pace it reaches ${formatShare(used)} by its reset.`;
}

/** Whole percentages of these shares that add up to the rounded percentage of their sum. */
export function wholePercents(shares: number[]): number[] {
  const percents = shares.map((share) => Math.floor(100 * share));
  const total = Math.round(100 * shares.reduce((sum, share) => sum + share, 0));
  const spare = total - percents.reduce((sum, percent) => sum + percent, 0);
  const restOf = (at: number) => (100 * (shares[at] ?? 0)) % 1;
  const raised = [...shares.keys()].sort((a, b) => restOf(b) - restOf(a)).slice(0, spare);
  return percents.map((percent, at) => percent + Number(raised.includes(at)));
}

/** How far back readings of limits are kept at hand. */
export const QUOTA_DAYS = 31;
