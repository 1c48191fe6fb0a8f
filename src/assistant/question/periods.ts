import { HOUR, MINUTE } from '../../model/units';
import { calendarUnit, daysFrom, hoursOf, monthsFrom, rolling, weekdayOf } from './calendar';
import type { Span, Unit } from './calendar';
import { COUNT, countOf } from './words';

/** A time that a question names. Either end may be infinite. */
export interface Period extends Span {
  /** The words that named it. */
  phrase: string;
}

type Parts = Partial<Record<string, string>>;
/** Null for a time that does not exist. */
type ReadTime = (parts: Parts, now: Date) => Span | null;

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');
const UNITS: Unit[] = ['day', 'week', 'month', 'quarter', 'year'];
const HOURS_OF_PART = new Map([
  ['morning', [0, 12]],
  ['afternoon', [12, 18]],
  ['evening', [18, 24]],
  ['night', [18, 30]],
]);

const wholeOrShort = (names: string[]) =>
  names.flatMap((name) => [name, name.slice(0, 3)]).join('|');
const MONTH = `(?<month>${wholeOrShort(MONTHS)}|sept)`;
const WEEKDAY = `(?<weekday>${wholeOrShort(WEEKDAYS)})`;
const DAYS = '(?<day>\\d\\d?)(?:st|nd|rd|th)?(?: ?(?:-|to) ?(?<lastDay>\\d\\d?)(?:st|nd|rd|th)?)?';
const YEAR = '(?: (?<year>20\\d\\d))?';
const UNIT = `(?<unit>${UNITS.join('|')})s?`;
const PART = `(?<part>${[...HOURS_OF_PART.keys()].join('|')})`;
const CLOCK = '(?<hour>\\d\\d?)(?=:| ?[ap]m)(?::(?<minute>[0-5]\\d))?(?: ?(?<half>[ap]m))?';

function unitOf({ unit = '' }: Parts): Unit {
  return UNITS.find((name) => name.startsWith(unit)) ?? 'day';
}

function monthOf({ month = '' }: Parts): number {
  return /^\d/.test(month) ? Number(month) - 1 : MONTHS.findIndex((name) => name.startsWith(month));
}

function dayBack(back: number, { part = '' }: Parts, now: Date): Span {
  const [from = 0, to = 24] = HOURS_OF_PART.get(part) ?? [];
  return hoursOf(calendarUnit('day', back, now), from, to);
}

/** With no year, the latest that has begun. */
function latest({ year }: Parts, now: Date, inYear: (year: number) => Span): Span {
  if (year) return inYear(Number(year));
  const present = inYear(now.getFullYear());
  return present.start <= now.getTime() ? present : inYear(now.getFullYear() - 1);
}

const dates: ReadTime = (parts, now) => {
  const [month, day] = [monthOf(parts), Number(parts.day)];
  const count = Number(parts.lastDay ?? day) - day + 1;
  const span = latest(parts, now, (year) => daysFrom(year, month, day, count));
  // Date rolls 30 February over into March.
  const exists = [span.start, span.end - 1].every((time) => new Date(time).getMonth() === month);
  return exists && count > 0 ? span : null;
};

const weekday: ReadTime = (parts, now) => {
  const ahead = WEEKDAYS.findIndex((name) => name.startsWith(parts.weekday ?? '')) - weekdayOf(now);
  const isLastWeeks = ahead > 0 || parts.lastWeek || (ahead === 0 && parts.last);
  return dayBack((isLastWeeks ? 7 : 0) - ahead, parts, now);
};

const weekend: ReadTime = ({ last }, now) => {
  const sinceSaturday = (weekdayOf(now) + 2) % 7;
  const back = sinceSaturday + (last && sinceSaturday < 2 ? 7 : 0);
  return daysFrom(now.getFullYear(), now.getMonth(), now.getDate() - back, 2);
};

/** A moment, with no length. With no day, it is the latest that has passed. */
const clock: ReadTime = ({ hour = '12', minute = '0', half, on }, now) => {
  if (Number(hour) > (half ? 12 : 23)) return null;
  const whole = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  const hours = whole + Number(minute) / 60;
  const onDay = (back: number) => hoursOf(calendarUnit('day', back, now), hours, hours);
  const isYesterday = on ? on === 'yesterday' : onDay(0).start > now.getTime();
  return onDay(isYesterday ? 1 : 0);
};

const month: ReadTime = (parts, now) =>
  latest(parts, now, (year) => monthsFrom(year, monthOf(parts)));
const quarter: ReadTime = (parts, now) =>
  latest(parts, now, (year) => monthsFrom(year, 3 * Number(parts.quarter) - 3, 3));
const upToNow: ReadTime = (parts, now) => rolling(countOf(parts.count ?? '1'), unitOf(parts), now);
const hoursUpToNow: ReadTime = ({ count = '1', unit }, now) => ({
  start: now.getTime() - countOf(count) * (unit?.startsWith('h') ? HOUR : MINUTE),
  end: Infinity,
});
const unitsAgo: ReadTime = (parts, now) =>
  calendarUnit(unitOf(parts), countOf(parts.count ?? '1'), now);

function time(pattern: string, read: ReadTime) {
  return { pattern: new RegExp(`^(?:the )?(?:${pattern})$`), read };
}

/** The first that fits the whole phrase reads it. */
const TIMES = [
  time('today', (parts, now) => dayBack(0, parts, now)),
  time(`this ${PART}`, (parts, now) => dayBack(0, parts, now)),
  time(`yesterday(?: ${PART})?`, (parts, now) => dayBack(1, parts, now)),
  time('(?:last |over)(?<part>night)', (parts, now) => dayBack(1, parts, now)),
  time('day before yesterday', (parts, now) => dayBack(2, parts, now)),
  time(`(?:this |(?<last>last ))?${WEEKDAY}(?: ${PART})?(?<lastWeek> last week)?`, weekday),
  time('(?:this |(?<last>last ))?weekend', weekend),
  time(`this ${UNIT}`, (parts, now) => calendarUnit(unitOf(parts), 0, now)),
  time(`${UNIT} to date`, (parts, now) => calendarUnit(unitOf(parts), 0, now)),
  time(`(?:past|the last) ${UNIT}`, upToNow),
  time(`(?:past|last) (?<unit>hour)`, hoursUpToNow),
  time(`(?:last|previous) ${UNIT}`, unitsAgo),
  time(`(?:a|(?<count>${COUNT})) ${UNIT} ago`, unitsAgo),
  time(`(?:last |past )?(?<count>${COUNT}) ${UNIT}`, upToNow),
  time(`(?:last |past )?(?<count>${COUNT})(?<unit>[dw])`, upToNow),
  time(`(?:last |past )?(?<count>${COUNT}) ?(?<unit>h|hours?|min(?:ute)?s?)`, hoursUpToNow),
  time(`(?:${CLOCK}|noon)(?: (?<on>today|yesterday))?`, clock),
  time(`${MONTH} ${DAYS}${YEAR}`, dates),
  time(`${DAYS} (?:of )?${MONTH}${YEAR}`, dates),
  time('(?<year>20\\d\\d)-(?<month>\\d\\d)-(?<day>\\d\\d)', dates),
  time('(?<year>20\\d\\d)-(?<month>0[1-9]|1[0-2])', month),
  time(`${MONTH}${YEAR}`, month),
  time(`q(?<quarter>[1-4])${YEAR}`, quarter),
  time('(?<year>20\\d\\d)', ({ year }) => monthsFrom(Number(year), 0, 12)),
];

/** "From March" is left out: it may mean March, or since March. */
const WITHIN = /^(?:(?:in|on|for|during|over|within|of|from(?= today| yesterday| last| this)) )?/;
const OPEN_ENDED = /^(since|after|before|until) (.+)$/;
const RANGE = /^(?:from )?(.+) (?:to|until|through|-) (.+)$|^between (.+) and (.+)$/;

function readTime(phrase: string, now: Date): Span | null {
  for (const { pattern, read } of TIMES) {
    const match = pattern.exec(phrase);
    if (match) return read(match.groups ?? {}, now);
  }
  return null;
}

function readOpenEnded(phrase: string, now: Date): Span | null {
  const [, word, rest = ''] = OPEN_ENDED.exec(phrase) ?? [];
  const span = readTime(rest, now);
  if (!span) return null;
  if (word === 'since') return { start: span.start, end: Infinity };
  if (word === 'after') return { start: span.end, end: Infinity };
  return { start: -Infinity, end: word === 'before' ? span.start : span.end };
}

function readRange(phrase: string, now: Date): Span | null {
  const [from = '', to = ''] = RANGE.exec(phrase)?.slice(1).filter(Boolean) ?? [];
  const [first, last] = [readTime(from, now), readTime(to, now)];
  if (!first || !last) return null;
  if (first.start < last.end) return { start: first.start, end: last.end };
  // Asked on a Tuesday, "Monday to Friday" is last week's. "Today to yesterday" is no range.
  const earlier = /today|yesterday|this|last|ago/.test(from)
    ? null
    : readTime(from, new Date(last.start));
  return earlier && { start: earlier.start, end: last.end };
}

/** The period that a whole phrase names, in the words that `normalise` gives. */
export function readPeriod(phrase: string, now: Date): Period | null {
  const bare = phrase.replace(WITHIN, '');
  const span = readTime(bare, now) ?? readOpenEnded(bare, now) ?? readRange(bare, now);
  return span && span.start < span.end ? { ...span, phrase: phrase.replace(/^of /, '') } : null;
}
