// A Bloom filter over every run of three and of four bytes in a journal's text. A search skips the
// journals that lack any run of its phrase, so one that finds nothing reads next to no text.

import { LRUCache } from 'lru-cache';

const REMEMBERED_PHRASES = 100;
const SEGMENT_BYTES = 2 ** 16;
const SMALLEST_SEGMENT_BYTES = 64;
/** With two bits a run, this share of set bits lets 9% of absent runs through. */
const FULL_SHARE = 0.3;

/** Markdown's marks, the dot that İ leaves behind in lower case, and the white space beyond ASCII. */
const IGNORED = /[\u0307*`\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]/g;
const SPACE = 0x20;

/** Covers both ways that searches ignore case, and maps each character by itself. */
function bytesOf(text: string): Buffer {
  return Buffer.from(text.toLowerCase().toUpperCase().replace(IGNORED, ''));
}

/** Sets two bits for a run, and gives how many of them were not set before. */
function addRun(bits: Uint8Array, run: number, seed: number): number {
  const mixed = Math.imul(run ^ seed ^ (run >>> 15), 0x9e3779b1);
  const again = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
  return setBit(bits, mixed >>> 13) + setBit(bits, again >>> 13);
}

function setBit(bits: Uint8Array, position: number): number {
  const byte = bits[position >>> 3] ?? 0;
  bits[position >>> 3] = byte | (1 << (position & 7));
  return ((byte >>> (position & 7)) & 1) ^ 1;
}

/** Gives how many bits it added. White space is skipped, so a phrase may span lines. */
function addRuns(bits: Uint8Array, text: string): number {
  const bytes = bytesOf(text);
  let run = 0;
  let length = 0;
  let added = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte <= SPACE) continue;
    run = (run << 8) | byte;
    length++;
    if (length >= 3) added += addRun(bits, run & 0xffffff, 0x5bd1e995);
    if (length >= 4) added += addRun(bits, run, 0);
  }
  return added;
}

/** The bytes of a segment that a phrase needs, with the bits that it needs in each. */
const needsOf = new LRUCache<string, [at: number, mask: number][]>({
  max: REMEMBERED_PHRASES,
  memoMethod(phrase) {
    const bits = new Uint8Array(SEGMENT_BYTES);
    addRuns(bits, phrase);
    return [...bits.entries()].filter(([, mask]) => mask !== 0);
  },
});

/** False only where none of the filter's texts holds the phrase, in any letter case. */
export function mayHold(segments: readonly Uint8Array[], phrase: string): boolean {
  const needs = needsOf.memo(phrase);
  return segments.some((bits) => {
    return needs.every(([at, mask]) => ((bits[at % bits.length] ?? 0) & mask) === mask);
  });
}

/** It grows by segments. A text lies in one of them, whole. */
export class TextFilter {
  private open: Uint8Array | null = null;
  private setBits = 0;

  constructor(private readonly closed: Uint8Array[] = []) {}

  get segments(): Uint8Array[] {
    return this.open ? [...this.closed, this.open] : this.closed;
  }

  add(text: string): void {
    const bits = (this.open ??= new Uint8Array(SEGMENT_BYTES));
    this.setBits += addRuns(bits, text);
    if (this.setBits < SEGMENT_BYTES * 8 * FULL_SHARE) return;
    this.closed.push(bits);
    this.open = null;
    this.setBits = 0;
  }

  /** The segments, with the last one folded over until it is no larger than it needs to be. */
  packed(): Uint8Array[] {
    if (!this.open) return this.closed;
    const neededBytes = Math.max(SMALLEST_SEGMENT_BYTES, this.setBits / 8 / FULL_SHARE);
    const folded = new Uint8Array(2 ** Math.ceil(Math.log2(neededBytes)));
    const { open } = this;
    for (let at = 0; at < open.length; at++) {
      const to = at & (folded.length - 1);
      folded[to] = (folded[to] ?? 0) | (open[at] ?? 0);
    }
    return [...this.closed, folded];
  }
}
