import { KIB, type EpochMs } from '../model/units';
import type { HeaderList } from '../model/wire';
import { PieceTable } from './piece-table';
import { RebuiltCall } from './rebuilt-call';
import type { Annotation, Entry } from './records';
import { scan, type Location } from './scan';
import { JournalCall, remember, type StoredCall } from './stored-call';

export type { Annotation } from './records';
export { IncompleteBodyError, type StoredCall } from './stored-call';

/** A larger part of a reply is read again when it is asked for, so that a backlog holds few bytes. */
const LARGEST_KEPT_BYTES = 128 * KIB;

/** Follows one journal as it grows. It holds no file open between calls. */
export class JournalReader {
  /** Bytes consumed. A torn last record is left for later. */
  offset = 0;
  readonly annotations: Annotation[] = [];
  /** The call that each record changed, for those who follow the journal at their own pace. */
  readonly changes: StoredCall[] = [];
  /** Damage, in words for the user. */
  readonly gaps: string[] = [];

  private readonly byId = new Map<string, JournalCall>();
  private readonly table: PieceTable;
  private damage: { start: number; end: number } | null = null;
  private readonly lastHeaders = { request: [] as HeaderList, response: [] as HeaderList };

  constructor(private readonly path: string) {
    this.table = new PieceTable(path);
  }

  get lastCallAt(): EpochMs | null {
    return this.table.lastCallAt;
  }

  /** In order of arrival. Each object is updated in place. */
  get calls(): ReadonlyMap<string, StoredCall> {
    return this.byId;
  }

  /** Reads whole records until about `maxBytes` are consumed. A missing file reads as empty. */
  readMore(maxBytes = Infinity): { changed: StoredCall[]; more: boolean } {
    const [start, known] = [this.offset, this.changes.length];
    const changed = () => [...new Set(this.changes.slice(known))];
    for (const stretch of scan(this.path, start)) {
      if (this.offset > start && this.offset - start >= maxBytes) {
        return { changed: changed(), more: true };
      }
      if (stretch.entry) {
        const call = this.take(stretch.entry, stretch.location);
        if (call) this.changes.push(call);
      } else {
        this.noteDamage(stretch.end);
      }
      this.offset = stretch.end;
    }
    return { changed: changed(), more: false };
  }

  /** Lets go of its pieces in the shared cache. They are read again if they are asked for. */
  release(): void {
    this.table.release();
  }

  /** Returns the call that the record changed. */
  private take(entry: Entry, location: Location): StoredCall | undefined {
    const { record, bytes } = entry;
    switch (record.type) {
      case 'pieces':
        this.table.add(record, bytes, location);
        return undefined;
      case 'call': {
        const known = this.byId.get(record.id);
        const { transcript } = record.request;
        const knownRevision = known?.request.transcript?.revision ?? Infinity;
        if (known && (transcript?.revision ?? 0) <= knownRevision) return undefined;
        record.request.headers = this.share('request', record.request.headers);
        const call = transcript
          ? new RebuiltCall(record, bytes.length, location, this.path, this.table)
          : new JournalCall(record, location, this.path, this.table);
        if (known) this.replace(known, call);
        this.byId.set(call.id, call);
        this.table.lastCallAt = call.startedAt;
        remember(location, entry);
        return call;
      }
      case 'response': {
        if (record.head) record.head.headers = this.share('response', record.head.headers);
        const call = this.byId.get(record.id);
        call?.addPart(record, bytes.length, location);
        if (bytes.length <= LARGEST_KEPT_BYTES) remember(location, entry);
        return call;
      }
      case 'title':
      case 'pin':
      case 'stop':
      case 'tool-end':
      case 'end':
        this.annotations.push(record);
        return undefined;
      case 'unknown':
        return undefined;
    }
  }

  private replace(old: StoredCall, call: StoredCall): void {
    for (const [at, changed] of this.changes.entries())
      if (changed === old) this.changes[at] = call;
  }

  /** Most headers repeat from call to call, and would otherwise be most of a reader's memory. */
  private share(side: 'request' | 'response', headers: HeaderList): HeaderList {
    const last = this.lastHeaders[side];
    this.lastHeaders[side] = headers.map((header, index) => {
      const before = last[index];
      return before?.[0] === header[0] && before[1] === header[1] ? before : header;
    });
    return this.lastHeaders[side];
  }

  private noteDamage(end: number): void {
    if (this.damage?.end === this.offset) {
      this.damage.end = end;
      this.gaps.pop();
    } else {
      this.damage = { start: this.offset, end };
    }
    this.gaps.push(
      `The journal is damaged between bytes ${this.damage.start} and ${end}. ` +
        'What was stored there is missing.',
    );
  }
}
