import { LRUCache } from 'lru-cache';
import { KIB, MIB, type EpochMs } from '../model/units';
import type { Arrival, CallEnd, RequestHead, ResponseHead, WireCall } from '../model/wire';
import type { Json } from '../util/json';
import { decodeRuns } from '../util/runs';
import { assembleJson, joinPieces, type ParsedOnce } from './assemble';
import type { PieceTable } from './piece-table';
import type { CallRecord, Entry, ResponseRecord } from './records';
import { readAt, type Location } from './scan';

/** A call in a journal. Its bodies stay on disk until they are asked for. */
export interface StoredCall extends WireCall {
  /** Byte for byte. Throws IncompleteBodyError where a piece is lost. */
  requestBody(): Buffer;
  /** The same bytes, as pieces that other calls share. Null where one is lost. */
  requestPieces(): readonly ParsedOnce[] | null;
  /** What went upstream, which is the request's body unless a rule changed it. */
  forwardedBody(): Buffer;
  /** Shares its values with other calls, so never change it. Undefined: not JSON, or incomplete. */
  requestJson(): Json | undefined;
  /** As far as it is stored without a hole. */
  responseBody(): Buffer;
  arrivals(): Arrival[];
  /** Lets go of its records in memory. They are read again if they are asked for. */
  release(): void;
}

const REQUEST_LOST = 'Part of the request body was lost to damage in the journal.';
const RESPONSE_LOST = 'Part of the response was lost to damage in the journal.';

export const UNFINISHED = 'The call had not ended when it was exported.';
export const NOT_IN_HAR = {
  request: 'The HAR file holds no readable request body.',
  response: 'The HAR file holds no readable response body.',
};

export class IncompleteBodyError extends Error {
  override name = 'IncompleteBodyError';

  constructor() {
    super(REQUEST_LOST);
  }
}

/** Records just read are about to be asked for, and those of a live stream again and again. */
const recent = new LRUCache<Location, Entry>({ maxSize: 8 * MIB });
/** The least that zlib allocates for its output. */
const ENTRY_OVERHEAD_BYTES = 16 * KIB;

export function remember(location: Location, entry: Entry): void {
  const { record, bytes } = entry;
  const numbers = record.type === 'call' ? record.body.runs.length : 0;
  recent.set(location, entry, { size: bytes.length + 8 * numbers + ENTRY_OVERHEAD_BYTES });
}

export function recall(path: string, location: Location): Entry | null {
  const known = recent.get(location);
  if (known) return known;
  const entry = readAt(path, location);
  if (entry) remember(location, entry);
  return entry;
}

export class JournalCall implements StoredCall {
  readonly id: string;
  readonly startedAt: EpochMs;
  readonly run: string;
  readonly request: RequestHead;
  readonly subscription: boolean;
  readonly requestBytes: number;
  readonly gaps: string[];
  response: ResponseHead | null = null;
  end: CallEnd | null = null;
  responseBytes = 0;

  readonly #path: string;
  readonly #table: PieceTable;
  /** Null where the request body is lost. */
  readonly #location: Location | null;
  readonly #parts: Location[] = [];

  constructor(record: CallRecord, location: Location, path: string, table: PieceTable) {
    this.id = record.id;
    this.startedAt = record.startedAt;
    this.run = record.run;
    this.request = record.request;
    this.subscription = record.subscription;
    this.requestBytes = record.body.bytes;
    this.gaps = [...(record.gaps ?? [])];
    this.#path = path;
    this.#table = table;
    this.#location = table.has(decodeRuns(record.body.runs)) ? location : null;
    if (!this.#location) this.#note(REQUEST_LOST);
  }

  addPart(record: ResponseRecord, size: number, location: Location): void {
    // A second ending is from a later import, which had the rest of the response.
    if (this.end && record.end) this.#forget(UNFINISHED, NOT_IN_HAR.response);
    this.response = record.head ?? this.response;
    this.end = record.end ?? this.end;
    for (const gap of record.gaps ?? []) this.#note(gap);
    if (record.part === this.#parts.length) {
      this.#parts.push(location);
      this.responseBytes += size;
    } else if (record.part > this.#parts.length) {
      this.#note(RESPONSE_LOST);
    }
  }

  requestBody(): Buffer {
    const pieces = this.#pieces();
    if (!pieces) throw new IncompleteBodyError();
    return joinPieces(pieces);
  }

  requestPieces(): readonly ParsedOnce[] | null {
    return this.#pieces();
  }

  forwardedBody(): Buffer {
    const pieces = this.#pieces((record) => record.forwardedBody ?? record.body);
    if (!pieces) throw new IncompleteBodyError();
    return joinPieces(pieces);
  }

  requestJson(): Json | undefined {
    const pieces = this.#pieces();
    return pieces ? assembleJson(pieces) : undefined;
  }

  responseBody(): Buffer {
    return Buffer.concat(this.#response().map(({ bytes }) => bytes));
  }

  arrivals(): Arrival[] {
    const parts = this.#response();
    const stored = parts.reduce((sum, { bytes }) => sum + bytes.length, 0);
    const arrivals: Arrival[] = [];
    let arrived = 0;
    for (const { record } of parts) {
      for (const [index, size] of record.sizes.entries()) {
        // Masking holds bytes back, so a live call has arrivals for more than is stored.
        if (arrived >= stored) return arrivals;
        arrived += size;
        arrivals.push({ bytes: Math.min(arrived, stored), atMs: record.times[index] ?? 0 });
      }
    }
    return arrivals;
  }

  release(): void {
    if (this.#location) recent.delete(this.#location);
    for (const location of this.#parts) recent.delete(location);
  }

  #pieces(bodyOf = (record: CallRecord) => record.body): ParsedOnce[] | null {
    const record = this.#location && recall(this.#path, this.#location)?.record;
    const body = record?.type === 'call' ? bodyOf(record) : null;
    const pieces = body && this.#table.get(decodeRuns(body.runs), this);
    const size = pieces?.reduce((sum, { bytes }) => sum + bytes.length, 0);
    if (body && size === body.bytes) return pieces;
    this.#note(REQUEST_LOST);
    return null;
  }

  #response(): { record: ResponseRecord; bytes: Buffer }[] {
    const parts = [];
    for (const location of this.#parts) {
      const entry = recall(this.#path, location);
      if (entry?.record.type !== 'response') {
        this.#note(RESPONSE_LOST);
        break;
      }
      parts.push({ record: entry.record, bytes: entry.bytes });
    }
    return parts;
  }

  #forget(...filled: string[]): void {
    this.gaps.splice(0, Infinity, ...this.gaps.filter((gap) => !filled.includes(gap)));
  }

  #note(gap: string): void {
    if (!this.gaps.includes(gap)) this.gaps.push(gap);
  }
}
