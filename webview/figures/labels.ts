import { NONE, type GroupKey, type Selection, type TimeStep } from '../../src/model/analytics';
import { baseName } from '../../src/model/format';
import type { Timestamp } from '../../src/model/units';

const times = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(undefined, options);
const DAY = times({ month: 'short', day: 'numeric' });
const DATE = times({ dateStyle: 'medium' });
const DATE_AND_TIME = times({ month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });
const CLOCK = times({ timeStyle: 'short' });
const MONTH = times({ month: 'short', year: 'numeric' });

const NAMELESS = {
  workspace: 'No workspace',
  repository: 'No repository',
  worktree: 'No worktree',
  branch: 'No branch',
  model: 'Unnamed model',
  subagent: 'Main agents',
};

export function nameOf(dimension: keyof Selection, key: string): string {
  if (key === NONE && dimension in NAMELESS) return NAMELESS[dimension as keyof typeof NAMELESS];
  return ['workspace', 'repository', 'worktree'].includes(dimension) ? baseName(key) : key;
}

export function startsDay(time: Timestamp): boolean {
  const date = new Date(time);
  return new Date(date.getTime() - 1).getDate() !== date.getDate();
}

/** A span of time, as days where it is made of whole ones. */
export function spanLabel(since: Timestamp, until: Timestamp): string {
  const [start, end] = [Date.parse(since), Date.parse(until)];
  // A link can hold anything.
  if (!(start < end)) return `${since} – ${until}`;
  const isWholeDays = startsDay(since) && startsDay(until);
  return isWholeDays ? DATE.formatRange(start, end - 1) : DATE_AND_TIME.formatRange(start, end);
}

export function stepLabel({ key, until }: GroupKey): string {
  return spanLabel(key, until ?? key);
}

export function axisLabel({ key }: GroupKey, step: TimeStep): string {
  if (step === 'month') return MONTH.format(new Date(key));
  return (step === 'hour' && !startsDay(key) ? CLOCK : DAY).format(new Date(key));
}
