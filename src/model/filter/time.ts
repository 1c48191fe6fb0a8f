import { boundsOfDays, daysNamed, isDay, type Calendar } from '../calendar';
import { DAY, HOUR, MINUTE, SECOND, type EpochMs, type Ms } from '../units';

const AGE_UNITS: Record<string, Ms> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const AGE = /^(\d+(?:\.\d+)?)([smhdw])$/;

/**
 * The moment that an age, a period or an RFC 3339 time names, in lower case, or null. A day, week
 * or month counts from its start for `since` and to its end for `until`.
 */
export function parseTime(value: string, key: 'since' | 'until', calendar: Calendar) {
  const [, amount, unit = ''] = AGE.exec(value) ?? [];
  const unitMs = AGE_UNITS[unit];
  if (unitMs) return calendar.now - Number(amount) * unitMs;

  const days = daysNamed(value, calendar.today);
  if (!days) return parseMoment(value.toUpperCase(), calendar);
  const { since, until } = boundsOfDays(days, calendar);
  return key === 'since' ? Date.parse(since) : Date.parse(until) - 1;
}

function parseMoment(text: string, calendar: Calendar): EpochMs | null {
  const [day = '', clock] = text.split('T');
  const time = isDay(day) && clock ? calendar.timeOf(text) : NaN;
  return Number.isNaN(time) ? null : time;
}
