import { LRUCache } from 'lru-cache';
import { KIB, MIB } from '../../model/units';
import type { ParsedOnce } from './assemble';
import { ownCopy } from './own-copy';
import type { PiecesRecord } from './records';
import type { Run } from '../../model/runs';
import { readAt, type Location } from './scan';

/** Counts each piece twice, as bytes and parsed. One budget serves every journal of the thread. */
const CACHE_BYTES = 80 * MIB;
const PIECE_OVERHEAD_BYTES = KIB / 2;

/** The pieces of one record. */
interface Shelf extends Run {
  location: Location;
}

const loaded = new LRUCache<Shelf, ParsedOnce[]>({
  maxSize: CACHE_BYTES,
  sizeCalculation: (pieces) =>
    pieces.reduce((sum, { bytes }) => sum + 2 * bytes.length + PIECE_OVERHEAD_BYTES, 1),
});

/** The pieces in the bytes of a record. */
export function piecesIn({ sizes }: PiecesRecord, bytes: Buffer): Buffer[] {
  let end = 0;
  return sizes.map((size) => bytes.subarray(end, (end += size)));
}

/** Finds the pieces of one journal by their numbers. */
export class PieceTable {
  private readonly shelves: Shelf[] = [];
  private readonly lost: Run[] = [];
  private end = 0;

  constructor(private readonly path: string) {}

  add(record: PiecesRecord, bytes: Buffer, location: Location): void {
    const shelf = { start: record.first, end: record.first + record.sizes.length, location };
    if (shelf.start < this.end) {
      // Two writers gave out the same numbers, so there is no telling which piece a call means.
      this.lost.push(shelf);
    } else {
      if (shelf.start > this.end) this.lost.push({ start: this.end, end: shelf.start });
      this.shelves.push(shelf);
      shelve(shelf, record, bytes);
    }
    this.end = Math.max(this.end, shelf.end);
  }

  has(runs: readonly Run[]): boolean {
    return runs.every(
      ({ start, end }) =>
        end <= this.end && !this.lost.some((lost) => start < lost.end && lost.start < end),
    );
  }

  /** The pieces in order, or null where one is lost. */
  get(runs: readonly Run[]): ParsedOnce[] | null {
    const found: ParsedOnce[] = [];
    for (const run of runs) {
      for (let number = run.start; number < run.end;) {
        const shelf = this.shelfOf(number);
        const pieces = shelf && (loaded.get(shelf) ?? this.load(shelf));
        if (!shelf || !pieces) return null;
        for (const end = Math.min(run.end, shelf.end); number < end; number++) {
          const piece = pieces[number - shelf.start];
          if (!piece) return null;
          found.push(piece);
        }
      }
    }
    return found;
  }

  release(): void {
    for (const shelf of this.shelves) loaded.delete(shelf);
  }

  private shelfOf(number: number): Shelf | undefined {
    let low = 0;
    let high = this.shelves.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const shelf = this.shelves[middle];
      if (!shelf || number < shelf.start) high = middle;
      else if (number >= shelf.end) low = middle + 1;
      else return shelf;
    }
    return undefined;
  }

  private load(shelf: Shelf): ParsedOnce[] | undefined {
    const entry = readAt(this.path, shelf.location);
    return entry?.record.type === 'pieces' ? shelve(shelf, entry.record, entry.bytes) : undefined;
  }
}

function shelve(shelf: Shelf, record: PiecesRecord, content: Buffer): ParsedOnce[] {
  // A small decompressed buffer is a view of a much larger one, which the cache must not hold.
  const own = content.buffer.byteLength > 2 * content.length ? ownCopy(content) : content;
  const pieces = piecesIn(record, own).map((bytes) => ({ bytes }));
  loaded.set(shelf, pieces);
  return pieces;
}
