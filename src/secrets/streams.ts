// A model streams a key a few characters an event, so it is in no one event, but in their sum.

import { findSecretShapes, maskSecretShapes, merged } from './shapes';
import { jsonStrings, sourceOffsets, type JsonString } from './shapes/json-strings';
import type { Finder, SecretShape } from './shapes/shape';

/** How every format says which block, item or tool call an event adds to. */
const INDEX = /"\w{0,24}[iI]ndex": ?\d+/g;

interface Delta {
  string: JsonString;
  /** Where its text begins in the joined text. */
  offset: number;
  line: number;
}

interface Joined {
  text: string;
  deltas: Delta[];
}

/** The secrets in a response, whether they lie in one event or across several. */
export function findInStream(body: string, more: readonly Finder[]): SecretShape[] {
  const streamed = [...joinedFields(body)].flatMap((joined) => findAcross(body, joined, more));
  return merged([...findSecretShapes(body, more), ...streamed]);
}

/** Each part of a secret that an event carries, where it stands in the body. */
function findAcross(body: string, { text, deltas }: Joined, more: readonly Finder[]) {
  const shapes = deltas.length > 1 ? findSecretShapes(text, more) : [];
  if (shapes.length === 0) return [];
  const masked = maskSecretShapes(text, shapes);
  let current = 0;
  return deltas.flatMap(({ string, offset }) => {
    const inBody = sourceOffsets(body, string);
    const stars = masked.slice(offset, offset + string.text.length).matchAll(/\*+/g);
    return [...stars].flatMap(({ 0: { length }, index }) => {
      while ((shapes[current]?.end ?? Infinity) <= offset + index) current++;
      const shape = shapes[current];
      if (!shape || shape.start >= offset + index + length) return [];
      return { ...shape, kind: 'part of a key', start: inBody(index), end: inBody(index + length) };
    });
  });
}

/** What each field of each block adds up to. Events are read by line, so a broken one costs no other. */
function joinedFields(body: string): Iterable<Joined> {
  const fields = new Map<string, Joined>();
  for (const { 0: source, index: line } of body.matchAll(/[^\r\n]+/g)) {
    const block = source.match(INDEX)?.join() ?? '';
    for (const { name, text, start, end } of jsonStrings(source) ?? []) {
      if (name === '' || text === '') continue;
      const joined = fields.get(name + block) ?? { text: '', deltas: [] };
      fields.set(name + block, joined);
      // Two strings of one event are two texts.
      if (joined.deltas.at(-1)?.line === line) joined.text += '\n';
      const string = { name, text, start: line + start, end: line + end };
      joined.deltas.push({ string, offset: joined.text.length, line });
      joined.text += text;
    }
  }
  return fields.values();
}
