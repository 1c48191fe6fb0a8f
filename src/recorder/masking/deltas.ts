import type { Span } from '../../secrets/shapes/shape';
import type { Secrets } from './secrets';

/** The fields that carry a few tokens of generated text an event, in every dialect. */
const DELTA =
  /"(text|thinking|partial_json|content|arguments|reasoning|reasoning_content|delta)": ?"((?:[^"\\\n]|\\.){1,4096})"/g;

interface Delta {
  field: string;
  text: string;
  start: number;
}

/**
 * A model that repeats a key streams it a few characters an event, so the key is nowhere in the
 * bytes, yet whole in the reply. This searches the text that the deltas add up to.
 */
export class DeltaSearch {
  /** For each field, the end of the text that is already stored. */
  private readonly stored = new Map<string, string>();

  constructor(private readonly secrets: Secrets) {}

  /** The secrets in `bytes`, and where one starts that the next delta may finish. */
  search(bytes: Buffer): { spans: Span[]; unfinishedAt: number | null } {
    const deltas = deltasIn(bytes);
    const spans: Span[] = [];
    let unfinishedAt = null;
    for (const [field, ofField] of byField(deltas)) {
      const before = this.stored.get(field) ?? '';
      const text = Buffer.from(before + textOf(ofField), 'latin1');
      const place = ({ start, end }: Span) =>
        spansInBytes(ofField, start - before.length, end - before.length);
      for (const found of this.secrets.find(text)) spans.push(...place(found));
      if (field === deltas.at(-1)?.field) {
        const start = text.length - this.secrets.unfinishedLength(text);
        unfinishedAt = place({ start, end: text.length })[0]?.start ?? null;
      }
    }
    return { spans, unfinishedAt };
  }

  /** Takes note of bytes that later searches will not be given. */
  passed(bytes: Buffer): void {
    for (const [field, deltas] of byField(deltasIn(bytes))) {
      const text = (this.stored.get(field) ?? '') + textOf(deltas);
      this.stored.set(field, text.slice(Math.max(0, text.length - this.secrets.longest)));
    }
  }
}

function deltasIn(bytes: Buffer): Delta[] {
  return Array.from(bytes.toString('latin1').matchAll(DELTA), (match) => {
    const [whole, field = '', text = ''] = match;
    return { field, text, start: match.index + whole.length - text.length - 1 };
  });
}

function byField(deltas: readonly Delta[]): Map<string, Delta[]> {
  const fields = new Map<string, Delta[]>();
  for (const delta of deltas) {
    const known = fields.get(delta.field);
    if (known) known.push(delta);
    else fields.set(delta.field, [delta]);
  }
  return fields;
}

function textOf(deltas: readonly Delta[]): string {
  return deltas.map(({ text }) => text).join('');
}

/** Where the characters from `start` to `end` of the deltas' joined text stand in the bytes. */
function spansInBytes(deltas: readonly Delta[], start: number, end: number): Span[] {
  const spans: Span[] = [];
  let offset = 0;
  for (const delta of deltas) {
    if (offset >= end) break;
    const from = Math.max(start - offset, 0);
    const to = Math.min(end - offset, delta.text.length);
    if (from < to) spans.push({ start: delta.start + from, end: delta.start + to });
    offset += delta.text.length;
  }
  return spans;
}
