// A line is known by its key: two characters for each word and operator in it. Space, quotes and
// the punctuation that formatters add or remove are left out, so the keys of a line that was
// wrapped join up to the key that it had. No text can be read back from a key.

const TOKEN = /[\p{L}\p{N}\p{M}_$]+|[^\s,;:.()'"`\\]/gu;
const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const OPERATORS = '{}[]<>=+-*/%&|!?^~#@';
const OPERATOR_MARK = '#';

export const TOKEN_LENGTH = 2;

/** The key of a line such as `);`, which holds no token and yet is not blank. */
export const PUNCTUATION = '.';

export function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export function keyOf(line: string): string {
  const tokens = line.match(TOKEN);
  if (tokens) return tokens.map(codeOf).join('');
  return line.trim() === '' ? '' : PUNCTUATION;
}

export function keysOf(text: string): string[] {
  return linesOf(text).map(keyOf);
}

export function hasTokens(key: string): boolean {
  return key.length >= TOKEN_LENGTH;
}

export function holdsTokens(key: string, part: string): boolean {
  for (let at = key.indexOf(part); at >= 0; at = key.indexOf(part, at + 1)) {
    if (at % TOKEN_LENGTH === 0) return true;
  }
  return false;
}

/** Words tell one line from another far better than operators do. */
export function wordsIn(key: string): number {
  let words = 0;
  for (let at = 0; at + 1 < key.length; at += TOKEN_LENGTH) {
    if (key[at] !== OPERATOR_MARK) words++;
  }
  return words;
}

/** FNV-1a, folded to twelve bits. */
function codeOf(token: string): string {
  const operator = token.length === 1 ? OPERATORS.indexOf(token) : -1;
  if (operator >= 0) return OPERATOR_MARK + DIGITS.charAt(operator);
  let hash = 0x811c9dc5;
  for (let at = 0; at < token.length; at++) {
    hash = Math.imul(hash ^ token.charCodeAt(at), 0x01000193);
  }
  hash ^= (hash >>> 12) ^ (hash >>> 24);
  return DIGITS.charAt(hash & 63) + DIGITS.charAt((hash >>> 6) & 63);
}
