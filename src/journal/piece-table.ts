import { KIB, MIB, MINUTE, type EpochMs, type Ms } from '../model/units';
import type { Run } from '../util/runs';
import type { ParsedOnce } from './assemble';
import { ownCopy } from './own-copy';
import type { PiecesRecord } from './records';
import { readAt, type Location } from './scan';
import { WorkingSet, type Member } from './working-set';

// Two working sets serve every journal of the thread, and count each piece as bytes and as parsed.
// The next call of a live journal will need the pieces of its latest again. All others are kept
// apart and briefly, so that an export or a search neither fills memory nor pushes those out.
const LIVE_BYTES = 128 * MIB;
const PASSING_BYTES = 40 * MIB;
/** A few requests that are larger still would take the room of all others. */
const LARGEST_LIVE_REQUEST_BYTES = 16 * MIB;
const LIVE_TIME: Ms = 5 * MINUTE;
const PIECE_OVERHEAD_BYTES = KIB / 2;

/** The pieces of one record. */
interface PieceGroup extends Run, Member {
  location: Location;
  /** Null while they are not in memory. */
  pieces: ParsedOnce[] | null;
  isLive: boolean;
}

function unload(group: PieceGroup): void {
  group.pieces = null;
  group.isLive = false;
}

const live = new WorkingSet(unload);
const passing = new WorkingSet(unload);

/** A group that is live stays so for as long as it is used. */
function hold(group: PieceGroup, pieces: ParsedOnce[], isLive: boolean): void {
  if (isLive && !group.isLive) passing.drop(group);
  group.isLive ||= isLive;
  group.pieces = pieces;
  if (group.isLive) live.use(group, LIVE_BYTES);
  else passing.use(group, PASSING_BYTES);
}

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
      const group = { start, end, location, bytes, usedIn: null, pieces: null, isLive: false };
      this.groups.push(group);
      hold(group, heldPieces(record, content), false);
    }
    this.end = Math.max(this.end, end);
  }

  has(runs: readonly Run[]): boolean {
    return runs.every(
      ({ start, end }) =>
        end <= this.end && !this.lost.some((lost) => start < lost.end && lost.start < end),
    );
  }

  /** The pieces of a call in order, or null where one is lost. */
  get(
    runs: readonly Run[],
    call: { startedAt: EpochMs; requestBytes: number },
  ): ParsedOnce[] | null {
    const isLatest = call.startedAt >= Math.max(this.lastCallAt ?? 0, Date.now() - LIVE_TIME);
    const isLive = isLatest && call.requestBytes <= LARGEST_LIVE_REQUEST_BYTES;
    const found: ParsedOnce[] = [];
    for (const run of runs) {
      for (let number = run.start; number < run.end;) {
        const group = this.groupOf(number);
        const pieces = group && (group.pieces ?? this.load(group));
        if (!group || !pieces) return null;
        hold(group, pieces, isLive);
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
    for (const group of this.groups) (group.isLive ? live : passing).drop(group);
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
