export interface Word {
  start: number;
  end: number;
  negated: boolean;
  /** In lower case; null for free text. */
  key: string | null;
  value: string;
}

// Phones and word processors turn straight quotes into curly ones.
const QUOTES = /["“”]/g;
/** Pasted JSON is one word: an object or a list to its last bracket, or else a key with its value. */
const JSON_WORD =
  /[{[][\s{[]*"[^"]*"\s*[:,\]](?:.*[}\]]|.*)|"[^"]*": ?(?:"(?:[^"\\]|\\.)*"|[{[].*[}\]]|[^\s"]*),?/s;
const PLAIN_WORD = /(?:["“”][^"“”]*["“”]?|[^\s"“”]+)+/;
const WORD = new RegExp(`${JSON_WORD.source}|${PLAIN_WORD.source}`, 'gs');
const PHRASE = /^["“”][^"“”]*["“”]?$/;
// Two letters at least and no slash after, so that C:\dir and https://host stay text.
const KEY = /^([a-z]{2,}):(?!\/\/)/i;

/** Cuts a query at the spaces outside quotes. An unclosed quote runs to the end. */
export function splitWords(query: string): Word[] {
  return [...query.matchAll(WORD)].map(({ 0: raw, index: start }) => {
    const negated = /^-[^-]/.test(raw);
    const term = negated ? raw.slice(1) : raw;
    const key = KEY.exec(term)?.[1] ?? null;
    const value = key === null ? term : term.slice(key.length + 1);
    return {
      start,
      end: start + raw.length,
      negated,
      key: key?.toLowerCase() ?? null,
      // Quotes inside free text are part of it, as in `log("done")`.
      value: key === null && !PHRASE.test(value) ? value : value.replace(QUOTES, ''),
    };
  });
}

/** A term that matches `value` under `key`, quoted where it needs to be. */
export function writeTerm(key: string, value: string): string {
  const plain = value.replace(QUOTES, '');
  return /\s/.test(plain) ? `${key}:"${plain}"` : `${key}:${plain}`;
}
