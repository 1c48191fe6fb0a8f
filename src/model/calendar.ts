import { DAY, toTimestamp, type EpochMs, type Timestamp } from './units';

/** A date with no time or zone, as `2026-03-01`. */
export type Day = string;

/** A run of days, both ends included. */
export interface Days {
  first: Day;
  last: Day;
}

/** The present, as someone in one time zone has it. */
export interface Calendar {
  now: EpochMs;
  today: Day;
  /** Reads `2026-03-01T10:00` in that zone, unless it has an offset. NaN if it is no time. */
  timeOf(text: string): EpochMs;
}

export const PERIOD_NAMES = [
  'today',
  'yesterday',
  'this-week',
  'last-week',
  'this-month',
  'last-month',
] as const;

export function localZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

export function localCalendar(now: EpochMs = Date.now()): Calendar {
  const date = new Date(now);
  const today = dayAt(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate()));
  return { now, today, timeOf: (text) => Date.parse(text) };
}

// Days are counted in UTC, where each has 24 hours.

function dayAt(utcTime: EpochMs): Day {
  return toTimestamp(utcTime).replace(/T.*/, '');
}

export function addDays(day: Day, count: number): Day {
  return dayAt(Date.parse(day) + count * DAY);
}

export function countDays({ first, last }: Days): number {
  return (Date.parse(last) - Date.parse(first)) / DAY + 1;
}

export function isDay(text: string): boolean {
  // Date rolls 30 February over into March.
  return /^\d{4}-\d\d-\d\d$/.test(text) && !isNaN(Date.parse(text)) && addDays(text, 0) === text;
}

function weekOf(day: Day): Days {
  const sinceMonday = (new Date(day).getUTCDay() + 6) % 7;
  return { first: addDays(day, -sinceMonday), last: addDays(day, 6 - sinceMonday) };
}

function monthOf(day: Day): Days {
  const date = new Date(day);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return { first: dayAt(Date.UTC(year, month, 1)), last: dayAt(Date.UTC(year, month + 1, 0)) };
}

/** The days of a date or one of `PERIOD_NAMES`, or else null. A week begins on Monday. */
export function daysNamed(name: string, today: Day): Days | null {
  switch (name) {
    case 'today':
      return { first: today, last: today };
    case 'yesterday':
      return daysNamed('today', addDays(today, -1));
    case 'this-week':
      return weekOf(today);
    case 'last-week':
      return weekOf(addDays(today, -7));
    case 'this-month':
      return monthOf(today);
    case 'last-month':
      return monthOf(addDays(monthOf(today).first, -1));
    default:
      return isDay(name) ? { first: name, last: name } : null;
  }
}

/** `until` is the first moment that is left out. */
export function boundsOfDays(
  { first, last }: Days,
  calendar: Calendar,
): { since: Timestamp; until: Timestamp } {
  const startOf = (day: Day) => toTimestamp(calendar.timeOf(`${day}T00:00`));
  return { since: startOf(first), until: startOf(addDays(last, 1)) };
}
