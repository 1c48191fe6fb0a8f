// A password is known by its name in a .env file, and has none when the model repeats it.

import { guess, looksRandom, type Finder, type SecretShape } from './shape';

const MIN_LENGTH = 8;
const MIN_LENGTH_OF_LETTERS = 12;
const MAX_LENGTH = 1024;
/** Words, perhaps with numbers, as in the name of a model or a package. */
const SLUG = /^[a-z]+([-_.][a-z\d]+)+$/i;
/** Less of a secret than this tells nothing of it. */
const SHORTEST_START = 4;
const CUT_WORD = /(?<!\S)\S+(?=…)/g;

/** The secrets that would not be found again without their surroundings. */
export function namedSecretsAmong(shapes: readonly SecretShape[]): string[] {
  return shapes
    .filter(({ sure, value }) => !sure && isDistinctive(value))
    .map(({ value }) => structuredClone(value));
}

/** Masking `postgres` wherever it stands would hide more than a weak password. */
function isDistinctive(value: string): boolean {
  if (value.length < MIN_LENGTH || value.length > MAX_LENGTH) return false;
  if (SLUG.test(value)) return looksRandom(value) || /[a-z]\d+[a-z]/i.test(value);
  return value.length >= MIN_LENGTH_OF_LETTERS || !/^([a-z]+|\d+)$/i.test(value);
}

export function finderOf(secrets: readonly string[]): Finder {
  if (secrets.length === 0) return () => [];
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  const escaped = longestFirst.map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = new RegExp(escaped.join('|'), 'g');
  return (text) => [
    ...[...text.matchAll(pattern)].map((at) => guess('secret value', at[0], at.index)),
    ...(text.includes('…') ? cutOff(text, secrets) : []),
  ];
}

/** A title or a label may end inside a secret. */
function* cutOff(text: string, secrets: readonly string[]): Iterable<SecretShape> {
  for (const { 0: word, index } of text.matchAll(CUT_WORD)) {
    for (let at = 0; at <= word.length - SHORTEST_START; at++) {
      const start = word.slice(at);
      if (!secrets.some((secret) => secret.startsWith(start))) continue;
      yield guess('secret value', start, index + at);
      break;
    }
  }
}
