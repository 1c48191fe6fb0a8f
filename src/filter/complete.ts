import type { FilterValues } from '../model/api';
import { PERIOD_NAMES } from '../model/calendar';
import { FILTER_KEYS, FILTER_WORDS } from './terms';
import { splitWords, writeTerm } from './words';

const MAX_COMPLETIONS = 20;
const EXAMPLES: FilterValues = {
  cost: ['>0.01', '>0.10', '>1'],
  since: ['1h', '2d', '1w', ...PERIOD_NAMES],
  until: ['1h', '1w', ...PERIOD_NAMES],
};

export interface Completion {
  label: string;
  hint: string;
  /** The whole query, and the caret's place in it, once this is accepted. */
  query: string;
  caret: number;
}

/** Keys or values for the term at the caret. `observed` holds the values seen in history. */
export function completeFilter(query: string, caret: number, observed: FilterValues): Completion[] {
  const word = splitWords(query).find(({ start, end }) => start <= caret && caret <= end);
  const typed = word?.value.toLowerCase() ?? '';
  const before = query.slice(0, word?.start ?? caret) + (word?.negated ? '-' : '');
  const after = query.slice(word?.end ?? caret);

  const completion = (label: string, hint: string): Completion => {
    return { label, hint, query: before + label + after, caret: before.length + label.length };
  };

  const key = word?.key;
  if (!key) {
    const keys = Object.entries(FILTER_KEYS).filter(([name]) => name.startsWith(typed));
    return keys.map(([name, hint]) => completion(`${name}:`, hint));
  }
  const values = [FILTER_WORDS, EXAMPLES, observed].flatMap((source) => valuesOf(source, key));
  return [...new Set(values)]
    .filter((value) => value.toLowerCase().includes(typed) && value.toLowerCase() !== typed)
    .slice(0, MAX_COMPLETIONS)
    .map((value) => completion(writeTerm(key, value), ''));
}

function valuesOf(source: Record<string, readonly string[]>, key: string): readonly string[] {
  return Object.hasOwn(source, key) ? (source[key] ?? []) : [];
}
