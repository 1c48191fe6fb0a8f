import { hash } from 'node:crypto';
import { appendFileSync, statSync } from 'node:fs';
import { KIB } from '../model/units';
import type { Arrival, CallEnd, ResponseHead, WireCall } from '../model/wire';
import { decodeRuns, encodeRuns } from '../util/runs';
import { PRIVATE_FILE } from './files';
import { piecesIn } from './piece-table';
import { encodeRecord, type Annotation, type CallRecord } from './records';
import { scan } from './scan';
import { splitBody } from './split';

/** New pieces share a record up to this size, which bounds what one damaged byte can cost. */
const PIECES_RECORD_BYTES = 256 * KIB;

export interface Piece {
  readonly bytes: Buffer;
  readonly digest: string;
}

export function digestOf(bytes: Buffer): string {
  return hash('sha256', bytes, 'base64');
}

export type CallStart = Pick<
  WireCall,
  'id' | 'startedAt' | 'run' | 'request' | 'subscription' | 'gaps'
>;

export interface ResponsePart {
  /** Counts from 0 for each call. */
  part: number;
  head: ResponseHead | null;
  bytes: Uint8Array;
  /** How many bytes each arrival added, and when. */
  sizes: number[];
  times: number[];
  end: CallEnd | null;
  gaps: string[];
}

export interface Bodies {
  request: Buffer;
  response: Buffer;
  arrivals: readonly Arrival[];
}

/**
 * Adds records to one journal. They reach the file, in one write, on `flush`. It stores what it is
 * given, so masking comes first. It holds no file open, and catches up where the file has changed.
 */
export class JournalWriter {
  private readonly numbers = new Map<string, number>();
  private nextNumber = 0;
  /** The size of the file that `numbers` describes, or null where they cannot be trusted. */
  private size: number | null = null;
  private frames: Buffer[] = [];

  constructor(readonly path: string) {}

  get pieceCount(): number {
    return this.numbers.size;
  }

  /** Adds a call whose bodies are all at hand. */
  addWholeCall(call: CallStart & Pick<WireCall, 'response' | 'end'>, bodies: Bodies): void {
    const { request, response, arrivals } = bodies;
    this.addCall(
      call,
      splitBody(request).map((bytes) => ({ bytes, digest: digestOf(bytes) })),
    );
    this.addResponse(call.id, wholeResponse(call, response, arrivals));
  }

  addCall(call: CallStart, pieces: readonly Piece[], forwarded?: readonly Piece[]): void {
    this.catchUp();
    const { id, startedAt, run, request, subscription } = call;
    const bodies = { body: this.body(pieces), forwardedBody: forwarded && this.body(forwarded) };
    const gaps = unlessEmpty(call.gaps);
    this.frames.push(
      encodeRecord({ type: 'call', id, startedAt, run, request, subscription, ...bodies, gaps }),
    );
  }

  /** Adds a call that was read from a transcript. */
  addRebuiltCall(
    call: CallStart,
    pieces: readonly Piece[],
    reply: Uint8Array,
    repliedMs: number,
  ): void {
    this.catchUp();
    const { id, startedAt, run, request, subscription } = call;
    const body = this.body(pieces);
    this.frames.push(
      encodeRecord({ type: 'call', id, startedAt, run, request, subscription, body, repliedMs }, [
        reply,
      ]),
    );
  }

  addResponse(id: string, { part, head, bytes, sizes, times, end, gaps }: ResponsePart): void {
    const optional = { head: head ?? undefined, end: end ?? undefined, gaps: unlessEmpty(gaps) };
    this.frames.push(
      encodeRecord({ type: 'response', id, part, sizes, times, ...optional }, [bytes]),
    );
  }

  addAnnotation(annotation: Annotation): void {
    this.frames.push(encodeRecord(annotation));
  }

  /** Where this throws, what was added since the last flush is lost and the writer stays usable. */
  flush(): void {
    if (this.frames.length === 0) return;
    const bytes = Buffer.concat(this.frames);
    const sizeBefore = this.size;
    this.frames = [];
    this.size = null;
    appendFileSync(this.path, bytes, { mode: PRIVATE_FILE });
    if (sizeBefore !== null) this.size = sizeBefore + bytes.length;
  }

  private body(pieces: readonly Piece[]): CallRecord['body'] {
    const bytes = pieces.reduce((sum, piece) => sum + piece.bytes.length, 0);
    return { bytes, runs: encodeRuns(this.store(pieces)) };
  }

  /** The numbers of the pieces. Those that the journal lacks are added to it. */
  private store(pieces: readonly Piece[]): number[] {
    let fresh: Buffer[] = [];
    let freshBytes = 0;
    const addRecord = () => {
      const sizes = fresh.map((bytes) => bytes.length);
      const first = this.nextNumber - fresh.length;
      this.frames.push(encodeRecord({ type: 'pieces', first, sizes }, fresh));
      fresh = [];
      freshBytes = 0;
    };
    const numbers = pieces.map(({ bytes, digest }) => {
      const known = this.numbers.get(digest);
      if (known !== undefined) return known;
      if (freshBytes > 0 && freshBytes + bytes.length > PIECES_RECORD_BYTES) addRecord();
      fresh.push(bytes);
      freshBytes += bytes.length;
      this.numbers.set(digest, this.nextNumber);
      return this.nextNumber++;
    });
    if (fresh.length > 0) addRecord();
    return numbers;
  }

  /** Learns the pieces in the file, unless it is just as this writer left it. */
  private catchUp(): void {
    if (this.size !== null && this.frames.length > 0) return;
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    if (size === this.size) return;
    this.numbers.clear();
    this.nextNumber = 0;
    if (size > 0) this.learnPieces(size);
    this.size = size;
  }

  private learnPieces(size: number): void {
    let intactBytes = 0;
    for (const stretch of scan(this.path, 0)) {
      if (!stretch.entry) continue;
      intactBytes += stretch.location.size;
      const { record, bytes } = stretch.entry;
      if (record.type === 'pieces') {
        // A reader trusts no number that was given out twice.
        if (record.first < this.nextNumber) this.numbers.clear();
        else this.learn(piecesIn(record, bytes), record.first);
        this.reserve(record.first + record.sizes.length);
      } else if (record.type === 'call') {
        const bodies = [record.body.runs, record.forwardedBody?.runs ?? []];
        for (const run of bodies.flatMap(decodeRuns)) this.reserve(run.end);
      }
    }
    // Numbers that only the lost bytes knew of must not come back with another meaning.
    if (intactBytes < size) this.nextNumber += size;
  }

  private learn(pieces: Buffer[], first: number): void {
    for (const [index, piece] of pieces.entries()) this.numbers.set(digestOf(piece), first + index);
  }

  private reserve(end: number): void {
    this.nextNumber = Math.max(this.nextNumber, end);
  }
}

/** A response that is all at hand, as one part. */
export function wholeResponse(
  { response, end }: Pick<WireCall, 'response' | 'end'>,
  bytes: Buffer,
  arrivals: readonly Arrival[],
): ResponsePart {
  const sizes = arrivals.map((arrival, index) => arrival.bytes - (arrivals[index - 1]?.bytes ?? 0));
  const times = arrivals.map(({ atMs }) => atMs);
  return { part: 0, head: response, bytes, sizes, times, end, gaps: [] };
}

function unlessEmpty(gaps: string[]): string[] | undefined {
  return gaps.length > 0 ? gaps : undefined;
}
