import { DAY, type EpochMs } from '../../model/units';

// All in local time, which is the user's: answers are computed where the question is typed.

/** From `start`, up to but not including `end`. */
export interface Span {
  start: EpochMs;
  end: EpochMs;
}

export type Unit = 'day' | 'week' | 'month' | 'quarter' | 'year';

const MONTHS_IN = { month: 1, quarter: 3, year: 12 };
const DAYS_IN = { day: 1, week: 7 };

export function daysFrom(year: number, month: number, day: number, count = 1): Span {
  const midnight = (date: number) => new Date(year, month, date).getTime();
  return { start: midnight(day), end: midnight(day + count) };
}

export function monthsFrom(year: number, month: number, count = 1): Span {
  const first = (index: number) => new Date(year, index, 1).getTime();
  return { start: first(month), end: first(month + count) };
}

/** Weeks start on Monday, which is 0. */
export function weekdayOf(date: Date): number {
  return (date.getDay() + 6) % 7;
}

/** The whole unit that lies `back` before the present one: 0 is today or this week. */
export function calendarUnit(unit: Unit, back: number, now: Date): Span {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  if (unit === 'day') return daysFrom(year, month, day - back);
  if (unit === 'week') return daysFrom(year, month, day - weekdayOf(now) - 7 * back, 7);
  const length = MONTHS_IN[unit];
  return monthsFrom(year, month - (month % length) - back * length, length);
}

/** The time that ends now. Two days or more are whole days, today included, as in Analytics. */
export function rolling(count: number, unit: Unit, now: Date): Span {
  const end = Infinity;
  if (unit === 'day' || unit === 'week') {
    const days = count * DAYS_IN[unit];
    if (days < 2) return { start: now.getTime() - days * DAY, end };
    return { start: calendarUnit('day', days - 1, now).start, end };
  }
  const month = now.getMonth() - count * MONTHS_IN[unit];
  const lastDay = new Date(now.getFullYear(), month + 1, 0).getDate();
  const day = Math.min(now.getDate(), lastDay) + 1;
  return { start: daysFrom(now.getFullYear(), month, day).start, end };
}

/** Hours by the clock, of the day that a span starts on. */
export function hoursOf(day: Span, from: number, to: number): Span {
  const at = (hours: number) => new Date(day.start).setHours(0, Math.round(hours * 60), 0, 0);
  return { start: at(from), end: at(to) };
}
