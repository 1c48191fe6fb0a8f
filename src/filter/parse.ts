import { localCalendar, boundsOfDays, daysNamed, isDay, type Calendar } from '../model/calendar';
import { DAY, HOUR, MINUTE, SECOND, type EpochMs, type Ms } from '../model/units';
import {
  FILTER_KEYS,
  FILTER_WORDS,
  FilterError,
  isFilterKey,
  type Comparison,
  type Condition,
  type Filter,
  type FilterKey,
} from './terms';
import { splitWords, type Word } from './words';

export const MAX_FILTER_LENGTH = 2000;
export const MAX_FILTER_TERMS = 50;

const COST = /^(>=|<=|>|<|=)?\$?(\d+\.?\d*|\.\d+)$/;
const HTTP_STATUS = /^[1-5](\d\d|xx)$/;

/** Throws a FilterError that names the first bad term. */
export function parseFilter(query: string, calendar = localCalendar()): Filter {
  if (query.length > MAX_FILTER_LENGTH) {
    const message = `A filter may have ${MAX_FILTER_LENGTH} characters at most.`;
    throw new FilterError(message, MAX_FILTER_LENGTH, query.length);
  }
  const words = splitWords(query).filter((word) => word.key !== null || word.value !== '');
  if (words.length > MAX_FILTER_TERMS) {
    throw new FilterError(`A filter may have ${MAX_FILTER_TERMS} terms at most.`, 0, query.length);
  }
  const terms = words.map((word) => ({ ...readWord(word, calendar), negated: word.negated }));
  const ofTools = terms.flatMap((term) => (term.key === 'tool' && !term.negated ? term.text : []));
  if (ofTools.length === 0) return terms;
  return terms.map((term) =>
    term.key === 'is' || term.key === 'text' ? { ...term, ofTools } : term,
  );
}

function readWord({ key, value, start, end }: Word, calendar: Calendar): Condition {
  if (key === null) return { key: 'text', text: value.toLowerCase().replace(/\s+/g, ' ') };
  if (!isFilterKey(key)) {
    // A pasted "Error: not found" is text, not a misspelt key.
    if (value === '') return { key: 'text', text: `${key}:` };
    const keys = Object.keys(FILTER_KEYS).join(', ');
    const message = `"${key}:" is not a filter. Use one of ${keys}, or put the text in quotes.`;
    throw new FilterError(message, start, end);
  }
  const condition = value === '' ? null : readValue(key, value.toLowerCase(), calendar);
  if (condition) return condition;
  const given = value === '' ? '' : `, not "${value}"`;
  throw new FilterError(`${key}: takes ${FILTER_KEYS[key]}${given}.`, start, end);
}

function readValue(key: FilterKey, value: string, calendar: Calendar): Condition | null {
  switch (key) {
    case 'billing':
    case 'is':
      if (key === 'is' && value === 'pinned') return { key: 'pinned' };
      return isOneOf(FILTER_WORDS[key], value) ? { key, word: value } : null;
    case 'status':
      return readStatus(value);
    case 'cost':
      return readCost(value);
    case 'since':
    case 'until': {
      const time = parseTime(value, key, calendar);
      return time === null ? null : { key, time };
    }
    default:
      return { key, text: value };
  }
}

function readStatus(value: string): Condition | null {
  if (isOneOf(FILTER_WORDS.status, value)) return { key: 'state', word: value };
  if (!HTTP_STATUS.test(value)) return null;
  const from = Number(value.replace('xx', '00'));
  return { key: 'http-status', from, to: Number(value.replace('xx', '99')) };
}

function readCost(value: string): Condition | null {
  const [, comparison = '>=', amount] = COST.exec(value) ?? [];
  if (amount === undefined) return null;
  return { key: 'cost', comparison: comparison as Comparison, usd: Number(amount) };
}

function isOneOf(words: readonly string[], value: string): boolean {
  return words.includes(value);
}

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
