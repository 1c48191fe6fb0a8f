import type { Selection } from '../model/analytics';
import type { Session } from '../model/trace';
import { baseName } from '../model/format';
import { MINUTE, type Timestamp, toTimestamp } from '../model/units';
import type { Period } from './question/periods';
import type { NameKey } from './question/qualifiers';
import { dotted, quoted } from './section';

/** The calls that one part of an answer covers. */
export interface Scope {
  selection: Selection;
  label: string;
  /** Set where it is one session. */
  session?: Session;
}

/** Analytics counts in these steps, and the label must give the times that were counted. */
const SLOT = 15 * MINUTE;
const DATE = { year: 'numeric', month: 'short', day: 'numeric' } as const;
const DATE_AND_TIME = {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
} as const;

export const ALL_HISTORY: Scope = { selection: {}, label: 'All history' };

function isMidnight(time: number): boolean {
  return new Date(time).setHours(0, 0, 0, 0) === time;
}

function datesOf(start: number, end: number): string {
  const isWholeDays = [start, end].filter(Number.isFinite).every(isMidnight);
  const dates = new Intl.DateTimeFormat(undefined, isWholeDays ? DATE : DATE_AND_TIME);
  const last = isWholeDays ? end - 1 : end;
  if (end === Infinity) return `from ${dates.format(start)}`;
  return start === -Infinity ? `to ${dates.format(last)}` : dates.formatRange(start, last);
}

export function periodScope(period: Period): Scope {
  const start = Math.floor(period.start / SLOT) * SLOT;
  const end = Math.ceil(period.end / SLOT) * SLOT;
  const bound = (time: number) => (Number.isFinite(time) ? toTimestamp(time) : undefined);
  const phrase = period.phrase.replace(/^./, (first) => first.toUpperCase());
  return {
    selection: { since: bound(start), until: bound(end) },
    label: `${phrase} (${datesOf(start, end)})`,
  };
}

export function sessionScope(session: Session, within = ALL_HISTORY): Scope {
  const label = dotted(quoted(session.title), within !== ALL_HISTORY && within.label);
  return { selection: { ...within.selection, session: session.id }, label, session };
}

/** One scope for each name, since a selection takes only one. */
export function narrowed(scopes: Scope[], key: NameKey, names: string[]): Scope[] {
  // Two workspaces may have one folder name.
  const nameOf = key === 'workspace' && names.length === 1 ? baseName : String;
  return scopes.flatMap((scope) =>
    names.map((name) => ({
      ...scope,
      selection: { ...scope.selection, [key]: name },
      label: dotted(nameOf(name), scope.label),
    })),
  );
}

export function isWithin({ selection: { since, until } }: Scope, time: Timestamp): boolean {
  const at = Date.parse(time);
  return (!since || Date.parse(since) <= at) && (!until || at < Date.parse(until));
}
