// The strings in JSON source, which may be a whole document, a piece of one or a stream of events.

import type { Span } from './shape';

/** A string between its quotes, as it is written. */
export interface JsonString extends Span {
  /** The field that it is the value of, or empty. */
  name: string;
  /** Without escapes. */
  text: string;
}

/** All that may stand between two strings. */
const STRUCTURE =
  /^(?:data:|(?:event|id|retry)?:[ \w./-]{0,80}$)|\[DONE\]|true|false|null|-?\d[\d.eE+-]{0,64}|[ \t]{1,256}|[\r\n{}[\],:]/my;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|([^]))/g;
const ESCAPED: Partial<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const AFTER_NAME = /[ \t]{0,8}:/y;

/** Null where the source is not JSON. The last string may have been cut short. */
export function jsonStrings(source: string): JsonString[] | null {
  const strings: JsonString[] = [];
  let name = '';
  for (let at = 0; at < source.length;) {
    if (source[at] !== '"') {
      STRUCTURE.lastIndex = at;
      if (!STRUCTURE.test(source)) return null;
      if (/[,[{]/.test(source.slice(at, STRUCTURE.lastIndex))) name = '';
      at = STRUCTURE.lastIndex;
      continue;
    }
    const [start, end] = [at + 1, closingQuote(source, at)];
    const written = source.slice(start, end);
    if (written.includes('\n')) return null;
    const text = unescaped(written);
    strings.push({ name, start, end, text });
    AFTER_NAME.lastIndex = at = end + 1;
    name = AFTER_NAME.test(source) ? text : '';
  }
  return strings;
}

/** Turns ascending offsets in a string's text into offsets in the source. */
export function sourceOffsets(source: string, { start, end, text }: JsonString) {
  if (end - start === text.length) return (offset: number) => start + offset;
  let [read, at] = [0, start];
  return (offset: number) => {
    for (; read < offset; read++) {
      const isUnicode = source[at] === '\\' && /^u[\da-f]{4}/i.test(source.slice(at + 1, at + 6));
      at += isUnicode ? 6 : source[at] === '\\' ? 2 : 1;
    }
    return Math.min(at, end);
  };
}

function closingQuote(source: string, opening: number): number {
  for (let at = source.indexOf('"', opening + 1); at !== -1; at = source.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (source[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return source.length;
}

/** Unlike `JSON.parse`, this takes a string that was cut inside an escape. */
function unescaped(written: string): string {
  return written.replace(ESCAPE, (_, code: string | undefined, letter: string) => {
    return code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPED[letter] ?? letter);
  });
}
