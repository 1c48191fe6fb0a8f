import { amountFigure, type Amount } from './amount';
import { costFigure, type Figure } from './figures';
import { formatShare, plural } from './format';
import type { CacheTtl, Change } from './subjects';
import type { Tokens } from './units';
import { NO_USAGE } from './usage';

/** What a setting of a client can do. Each client's module knows which setting that is. */
export type Fix =
  | { kind: 'mcp-server'; name: string }
  | { kind: 'skills'; names: string[] }
  /** `agent` is a subagent type, or `subagents` for all of them. */
  | { kind: 'subagent-model'; agent: string; model: string }
  | { kind: 'cache-lifetime'; agent: 'main' | 'subagents'; ttl: CacheTtl }
  | { kind: 'lock-file'; name: string }
  | { kind: 'output-cap'; tool: string; tokens: Tokens }
  | { kind: 'compaction'; tokens: Tokens };

/** Whom a file of settings affects. Each completes the sentence "It applies ...". */
export const REACHES = {
  local: 'only to you, in this project',
  user: 'to you, in all your projects',
  project: 'to everyone who shares this project',
} as const;
export type Reach = keyof typeof REACHES;

export interface Saving {
  /** The same for as long as the saving stands. */
  id: string;
  kind: Fix['kind'] | 'instructions';
  workspace: string;
  client: string;
  title: string;
  evidence: string[];
  /** What is given up for it, or how to do it where no setting can. */
  advice: string;
  /** What the recorded calls would have saved. */
  saved: Amount;
  /** The same, scaled to 30 days. */
  monthly: Amount;
  /** The part of a subscription's weekly limit that it frees, where readings can tell. */
  weeklyQuota: number | null;
  /** What was priced, as `GET /api/what-if` takes it. */
  changes: Change[];
  /** Null where no setting does it. */
  fix: Fix | null;
  /** Where the fix goes, and what it would put in an empty file. */
  edit: { file: string; reach: Reach; text: string } | null;
  /** The file to shorten. */
  path: string | null;
  /** A session that shows it. */
  sessionId: string;
}

/** `GET /api/savings?workspace`: largest first. No dollar is in two savings. */
export interface Savings {
  savings: Saving[];
  saved: Amount;
  monthly: Amount;
  /** What the same calls cost. */
  actual: Amount;
  /** The calls are taken as the work of so many days. */
  days: number;
  sessionCount: number;
  /** Left out, since a change is made in a folder and they name none. */
  folderlessSessions: number;
  callCount: number;
  /** Calls with no price or no usage, which no figure counts. */
  unpricedCalls: number;
  /** Calls whose cost is only a lower bound. */
  partialCalls: number;
}

/** A fix that the user asks to see. */
export type OfferedFix = Pick<Saving, 'id' | 'workspace' | 'client' | 'title'> & { fix: Fix };

/** A fix that the editor has made, and can undo. */
export type AcceptedFix = Pick<Saving, 'id' | 'workspace' | 'title'>;

export const MONTH_DAYS = 30;
/** A busy afternoon is not taken for every afternoon. */
const LEAST_DAYS = 7;
/** A change of the clocks adds no day. */
const SLACK_DAYS = 0.05;

/** The days that a history of this age is taken to stand for. */
export function daysCovered(ageInDays: number): number {
  return Math.max(LEAST_DAYS, Math.ceil(ageInDays - SLACK_DAYS));
}

export function perMonth({ costUsd, subscriptionUsd, estimatedUsd }: Amount, days: number): Amount {
  const scaled = (usd: number | null) => (usd === null ? null : (usd * MONTH_DAYS) / days);
  return {
    costUsd: scaled(costUsd),
    subscriptionUsd: scaled(subscriptionUsd),
    estimatedUsd: scaled(estimatedUsd),
  };
}

export function monthlyFigure(monthly: Amount): Figure {
  const figure = amountFigure(monthly);
  return { ...figure, text: `${figure.text} a month` };
}

export function actualFigure({ actual, unpricedCalls, partialCalls }: Savings): Figure {
  return costFigure({
    ...actual,
    usage: NO_USAGE,
    unpricedCalls,
    partialCalls,
    unknownUsageCalls: 0,
  });
}

/** One sentence, or none where no session is left out. */
export function folderlessNote({ folderlessSessions: count }: Savings): string[] {
  return count > 0
    ? [`${plural(count, 'session is', 'sessions are')} left out for naming no folder.`]
    : [];
}

export function quotaText({ weeklyQuota }: Saving): string | null {
  return weeklyQuota === null ? null : `about ${formatShare(weeklyQuota)} of your weekly limit`;
}

export function editText({ file, reach }: { file: string; reach: Reach }): string {
  return `The setting goes in ${file}, which applies ${REACHES[reach]}.`;
}

/** How the figures came about, in whole sentences. */
export function basisOf(found: Savings): string[] {
  const { days, sessionCount, callCount, unpricedCalls } = found;
  const calls = `${plural(callCount, 'call')} in ${plural(sessionCount, 'session')}`;
  const scaling = days === MONTH_DAYS ? '' : `, and scaled to ${MONTH_DAYS}`;
  return [
    [
      `The figures come from replaying ${calls}, taken as the work of ${days} days${scaling}.`,
      ...folderlessNote(found),
    ].join(' '),
    'They assume that the agent takes the same steps and gives the same replies.',
    'A dollar that two changes would both save is counted for only one of them.',
    ...(unpricedCalls > 0 ? [`They leave out ${plural(unpricedCalls, 'unpriced call')}.`] : []),
  ];
}
