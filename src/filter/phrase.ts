// What a term of free text matches. The engine, exported pages and the marks on a page share it.

const JSON_START = /^(?:[{[][\s{[]*)?"[^"]*"\s*[:,\]]/;
const JSON_PUNCTUATION = /[{}[\]:,]/;
/** A string that is no key. */
const JSON_VALUE = /"((?:[^"\\]|\\.)*)"(\s*:)?/g;
/** Markdown's marks for bold and code, which words copied from a reply have lost. */
const EMPHASIS = '[*`]{0,3}';
const CLOSING_PUNCTUATION = /[.,:;!?)]/;
const DOT_ABOVE = '\u0307';

/** Pasted JSON, whose layout may differ from that of the text that holds it. */
export function isJsonPhrase(phrase: string): boolean {
  return JSON_START.test(phrase);
}

function sourceOf(character: string, isJson: boolean): string {
  if (character === ' ') return isJson ? '\\s*' : `${EMPHASIS}\\s+${EMPHASIS}`;
  // İ is the one letter whose lower case is two characters, which a regular expression cannot pair.
  if (character === 'i') return `[iİ]${DOT_ABOVE}?`;
  const escaped = character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  if (isJson) return JSON_PUNCTUATION.test(character) ? `\\s*${escaped}\\s*` : escaped;
  if (character === '(') return escaped + EMPHASIS;
  return CLOSING_PUNCTUATION.test(character) ? EMPHASIS + escaped : escaped;
}

/** Ignores letter case, and takes any white space for a space, so a phrase may span lines. */
export function patternOf(phrase: string): RegExp {
  const isJson = isJsonPhrase(phrase);
  const plain = phrase.toLowerCase().replaceAll(`i${DOT_ABOVE}`, 'i').replace(/\s+/g, ' ');
  const characters = Array.from(isJson ? plain.replace(/ ?([{}[\]:,]) ?/g, '$1') : plain);
  const source = characters.map((character) => sourceOf(character, isJson)).join('');
  // Optional space at an end would only be marked, and twice in a row would only be slow.
  return new RegExp(source.replace(/^\\s\*|\\s\*$|\\s\*(?=\\s\*)/g, ''), 'iu');
}

/** The parts of a phrase that any text which matches it must hold, white space aside. */
export function certainParts(phrase: string): string[] {
  if (!isJsonPhrase(phrase)) return [phrase];
  // Of a tool's input only the values are indexed, and without their escapes.
  const values = [...phrase.matchAll(JSON_VALUE)].filter(([, , colon]) => colon === undefined);
  return values.flatMap(([, value = '']) => value.split(/\\(?:u[\da-f]{4}|.)/i));
}
