// Finds secrets in plain text and in JSON source. The rules in `secrets/` read plain text, so JSON is
// searched string by string without its escapes, and still parses once it is masked.

import { matchesIn } from '../../util/matches';
import { TERMINAL_COLOUR, withoutColours } from '../../util/terminal-codes';
import { cutKeys, issuedKeys, maskKeyLines, PRIVATE_KEY, privateKeys } from './issued';
import { jsonStrings, sourceOffsets, type JsonString } from './json-strings';
import { assignedSecrets, fieldSecret } from './named';
import { phrasedSecrets } from './phrases';
import type { Finder, SecretShape } from './shape';

const FINDERS: Finder[] = [privateKeys, issuedKeys, cutKeys, assignedSecrets, phrasedSecrets];
/** No rule matches less: `pw=1234`. */
const SHORTEST_TEXT = 6;
const SHORTEST_MEDIA = 4096;
const DATA_URL = /^data:[\w/+.-]{1,128};base64,/;

/** The secrets in a text, in order and without overlap. `more` are further rules. */
export function findSecretShapes(text: string, more: readonly Finder[] = []): SecretShape[] {
  if (text.length < SHORTEST_TEXT || isMedia(text)) return [];
  const strings = text.includes('"') ? jsonStrings(text) : null;
  if (!strings) return findInText(text, more);
  return strings.flatMap((string, index) => {
    const found = findInField(nameOf(strings, index), string.text, more);
    const inSource = sourceOffsets(text, string);
    return found.map((shape) => ({
      ...shape,
      start: inSource(shape.start),
      end: inSource(shape.end),
    }));
  });
}

/** A terminal's colours may stand between a name and its value, or in the middle of either. */
function findInText(text: string, more: readonly Finder[]): SecretShape[] {
  const plain = withoutColours(text);
  const colours = plain.length === text.length ? [] : matchesIn(text, TERMINAL_COLOUR);
  const shapes = merged([...FINDERS, ...more].flatMap((find) => [...find(plain)]));
  let [passed, shift] = [0, 0];
  function inText(offset: number): number {
    for (let next; (next = colours[passed]) && next.index <= offset + shift; passed++) {
      shift += next[0].length;
    }
    return offset + shift;
  }
  return shapes.map((shape) => ({
    ...shape,
    start: inText(shape.start),
    end: inText(shape.end - 1) + 1,
  }));
}

/** The secrets in the value of a field, which may be one by its name alone. */
function findInField(name: string, value: string, more: readonly Finder[] = []) {
  const found = findSecretShapes(value, more);
  const named = fieldSecret(name, value);
  return named ? merged([named, ...found]) : found;
}

/** The text with stars for its secrets. `lengthOf` says how many stand for one. */
export function maskSecretShapes(
  text: string,
  shapes = findSecretShapes(text),
  lengthOf = (secret: string) => secret.length,
): string {
  let masked = '';
  let at = 0;
  for (const { kind, start, end } of shapes) {
    const secret = text.slice(start, end);
    masked += text.slice(at, start);
    masked += kind === PRIVATE_KEY ? maskKeyLines(secret) : '*'.repeat(lengthOf(secret));
    at = end;
  }
  return masked + text.slice(at);
}

/** In order, with those that overlap made one. */
export function merged(shapes: SecretShape[]): SecretShape[] {
  const apart: SecretShape[] = [];
  for (const shape of shapes.sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (!last || last.end <= shape.start) {
      apart.push(shape);
    } else {
      // `token=ghp_...` is one secret, and its issuer says more than its name.
      const better = shape.prefix && !last.prefix && last.kind !== PRIVATE_KEY ? shape : last;
      const start = better.start - better.prefix.length <= last.start ? better.start : last.start;
      apart[apart.length - 1] = { ...better, start, end: Math.max(last.end, shape.end) };
    }
  }
  return apart;
}

/** An image is long to search, and a chance match would spoil it. */
function isMedia(text: string): boolean {
  return text.length >= SHORTEST_MEDIA && !/[^A-Za-z\d+/=]|=[^=]/.test(text.replace(DATA_URL, ''));
}

/** In `{"name": "DB_PASSWORD", "value": "…"}`, the value goes by the name beside it. */
function nameOf(strings: JsonString[], index: number): string {
  const { name = '' } = strings[index] ?? {};
  const label = strings[index - 2];
  return /^value$/i.test(name) && label && /^(name|key)$/i.test(label.name) ? label.text : name;
}
