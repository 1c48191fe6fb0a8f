import { KIB, MIB, MINUTE, type EpochMs, type Ms } from '../model/units';
import type { Run } from '../util/runs';
import type { ParsedOnce } from './assemble';
import { ownCopy } from './own-copy';
import type { PiecesRecord } from './records';
import { readAt, type Location } from './scan';
import { WorkingSet, type Member } from './working-set';

// One working set serves every journal of the thread, and counts each piece as bytes and as parsed.
// A live journal's next call will need its pieces again, so it may take more room than a past one.
const LIVE_BYTES = 192 * MIB;
const PAST_BYTES = 40 * MIB;
const LIVE_TIME: Ms = 5 * MINUTE;
const PIECE_OVERHEAD_BYTES = KIB / 2;

/** The pieces of one record. */
interface PieceGroup extends Run, Member {
  location: Location;
  /** Null while they are not in memory. */
  pieces: ParsedOnce[] | null;
}

const loaded = new WorkingSet<PieceGroup>((group) => (group.pieces = null));

/** The pieces in the bytes of a record. */
export function piecesIn({ sizes }: PiecesRecord, bytes: Buffer): Buffer[] {
  let end = 0;
  return sizes.map((size) => bytes.subarray(end, (end += size)));
}

/** Finds the pieces of one journal by their numbers. */
export class PieceTable {
  /** The start of its latest call. */
  lastCallAt: EpochMs | null = null;
  private readonly groups: PieceGroup[] = [];
  private readonly lost: Run[] = [];
  private end = 0;

  constructor(private readonly path: string) {}

  add(record: PiecesRecord, content: Buffer, location: Location): void {
    const { first: start, sizes } = record;
    const end = start + sizes.length;
    if (start < this.end) {
      // Two writers gave out the same numbers, so there is no telling which piece a call means.
      this.lost.push({ start, end });
    } else {
      if (start > this.end) this.lost.push({ start: this.end, end: start });
      const bytes = 2 * content.length + sizes.length * PIECE_OVERHEAD_BYTES;
      const group = {
        start,
        end,
        location,
        bytes,
        usedIn: null,
        pieces: heldPieces(record, content),
      };
      this.groups.push(group);
      loaded.use(group, this.room);
    }
    this.end = Math.max(this.end, end);
  }

  has(runs: readonly Run[]): boolean {
    return runs.every(
      ({ start, end }) =>
        end <= this.end && !this.lost.some((lost) => start < lost.end && lost.start < end),
    );
  }

  /** The pieces in order, or null where one is lost. */
  get(runs: readonly Run[]): ParsedOnce[] | null {
    const { room } = this;
    const found: ParsedOnce[] = [];
    for (const run of runs) {
      for (let number = run.start; number < run.end;) {
        const group = this.groupOf(number);
        const pieces = group && (group.pieces ??= this.load(group));
        if (!group || !pieces) return null;
        loaded.use(group, room);
        for (const end = Math.min(run.end, group.end); number < end; number++) {
          const piece = pieces[number - group.start];
          if (!piece) return null;
          found.push(piece);
        }
      }
    }
    return found;
  }

  release(): void {
    for (const group of this.groups) loaded.drop(group);
  }

  private get room(): number {
    const isPast = this.lastCallAt !== null && Date.now() - this.lastCallAt > LIVE_TIME;
    return isPast ? PAST_BYTES : LIVE_BYTES;
  }

  private groupOf(number: number): PieceGroup | undefined {
    let low = 0;
    let high = this.groups.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const group = this.groups[middle];
      if (!group || number < group.start) high = middle;
      else if (number >= group.end) low = middle + 1;
      else return group;
    }
    return undefined;
  }

  private load({ location }: PieceGroup): ParsedOnce[] | null {
    const entry = readAt(this.path, location);
    return entry?.record.type === 'pieces' ? heldPieces(entry.record, entry.bytes) : null;
  }
}

function heldPieces(record: PiecesRecord, content: Buffer): ParsedOnce[] {
  // A small decompressed buffer is a view of a much larger one, which the cache must not hold.
  const own = content.buffer.byteLength > 2 * content.length ? ownCopy(content) : content;
  return piecesIn(record, own).map((bytes) => ({ bytes }));
}
