// A Bloom filter over every run of three and of four bytes in a journal's text. A search skips the
// journals that lack any run of its phrase, so one that finds nothing reads next to no text.

const SEGMENT_BYTES = 2 ** 16;
const SMALLEST_SEGMENT_BYTES = 64;
/** With two bits a run, this share of set bits lets 9% of absent runs through. */
const FULL_SHARE = 0.3;

/** The dot that İ leaves behind in lower case, and the white space beyond ASCII. */
const IGNORED = /[\u0307\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]/g;
const SPACE = 0x20;

/** Covers both ways that searches ignore case, and maps each character by itself. */
function bytesOf(text: string): Buffer {
  return Buffer.from(text.toLowerCase().toUpperCase().replace(IGNORED, ''));
}

/** Calls `visit` with two bit positions for each run. White space is skipped, so a phrase may span lines. */
function forEachRun(bytes: Uint8Array, visit: (position: number) => void): void {
  const visitBoth = (run: number, seed: number) => {
    const mixed = Math.imul(run ^ seed ^ (run >>> 15), 0x9e3779b1);
    visit(mixed >>> 13);
    visit(Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b) >>> 13);
  };
  let [run, length] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte <= SPACE) continue;
    run = (run << 8) | byte;
    length++;
    if (length >= 3) visitBoth(run & 0xffffff, 0x5bd1e995);
    if (length >= 4) visitBoth(run, 0);
  }
}

/** False only where none of the filter's texts holds the phrase, in any letter case. */
export function mayHold(segments: readonly Uint8Array[], phrase: string): boolean {
  const positions: number[] = [];
  forEachRun(bytesOf(phrase), (position) => positions.push(position));
  return segments.some((bits) => {
    return positions.every((at) => (bits[(at >>> 3) % bits.length] ?? 0) & (1 << (at & 7)));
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
    let added = 0;
    forEachRun(bytesOf(text), (position) => {
      const byte = bits[position >>> 3] ?? 0;
      added += ((byte >>> (position & 7)) & 1) ^ 1;
      bits[position >>> 3] = byte | (1 << (position & 7));
    });
    this.setBits += added;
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
