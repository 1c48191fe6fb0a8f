import { join } from 'node:path';
import type { TranscriptCall } from '../clients/transcripts/source';
import { twinKeyOf } from '../facts/twins';
import { parseReply, routeOf } from '../dialects';
import { journalIdOf } from '../journal/files';
import { nothingSkipped, type Skipped } from '../model/transcript';
import type { EpochMs } from '../model/units';
import { NumberFile, numberOf } from './number-file';

/** A call's entry is its owner times this, plus its revision. */
const REVISIONS = 2 ** 32;
const OWNERS = 2 ** 20;
const SKIPS = Object.keys(nothingSkipped()) as (keyof Skipped)[];

/** What is remembered of a transcript that was read to its end. */
export interface Bookmark {
  /** Stands for the sizes and times of its files. */
  state: number;
  /** Stands for the policy that kept some of its calls out; 0 where none were. */
  refusedBy: number;
  skipped: Skipped;
}

/**
 * Remembers which transcripts were read, which calls were taken, and which sessions the user
 * deleted. It outlives the journals, so that nothing is taken twice or comes back.
 */
export class Ledger {
  private readonly file: NumberFile;

  constructor(dataDir: string) {
    this.file = new NumberFile(join(dataDir, 'transcripts.ledger'));
  }

  bookmarkOf(transcript: string): Bookmark {
    const field = (name: string) => this.file.get(`${name} ${transcript}`) ?? 0;
    const skipped = nothingSkipped();
    for (const name of SKIPS) skipped[name] = field(name);
    return { state: field('state'), refusedBy: field('refusedBy'), skipped };
  }

  setBookmark(transcript: string, { state, refusedBy, skipped }: Bookmark): void {
    for (const [name, value] of Object.entries({ ...skipped, refusedBy, state })) {
      this.file.set(`${name} ${transcript}`, value);
    }
  }

  has({ key }: TranscriptCall): boolean {
    return this.file.get(`call ${key}`) !== undefined;
  }

  /** True for a new call, and for more of one that the same agent made. A copy is neither. */
  isNews(call: TranscriptCall, revision: number): boolean {
    const entry = this.file.get(`call ${call.key}`);
    if (entry === undefined) return true;
    return Math.floor(entry / REVISIONS) === ownerOf(call) && revision > entry % REVISIONS;
  }

  take(call: TranscriptCall, revision: number): void {
    this.file.set(`call ${call.key}`, ownerOf(call) * REVISIONS + revision);
  }

  /** True the first time that it is asked about a name. */
  takeOnce(name: string): boolean {
    const isNew = this.file.get(`once ${name}`) === undefined;
    this.file.set(`once ${name}`, 1);
    return isNew;
  }

  /** `twinKeys` name the wire calls of a journal that no identity ties to a transcript. */
  noteDeletion(journalId: string, twinKeys: string[], at: EpochMs): void {
    for (const name of [journalId, ...twinKeys]) this.file.set(`deleted ${name}`, at);
    if (twinKeys.length > 0) this.file.set('has deleted twins', 1);
  }

  /** A session that goes on after it was deleted keeps its later calls, as on the wire. */
  wasDeleted(call: TranscriptCall): boolean {
    const { identity, parentIdentity } = call.note;
    const names = [identity, parentIdentity ?? identity].map(journalIdOf);
    if (this.file.get('has deleted twins')) names.push(...twinKeysOf(call));
    return names.some((name) => call.startedAt <= (this.file.get(`deleted ${name}`) ?? -1));
  }

  /** `after` is for the journals to reach the disk, since the ledger says that they have. */
  save(after?: Promise<void>): Promise<void> {
    return this.file.save(after);
  }
}

function ownerOf({ note }: TranscriptCall): number {
  return numberOf(`${note.identity} ${note.reading.agentKey ?? ''}`) % OWNERS;
}

function twinKeysOf({ url, reply }: TranscriptCall): string[] {
  const route = routeOf('POST', url);
  if (!route) return [];
  const body = Buffer.from(JSON.stringify(reply));
  const read = parseReply(route.dialect, { status: 200, body, arrivals: [], transport: 'http' });
  const key = twinKeyOf(read.id, read.metering?.usage ?? null);
  return key === null ? [] : [key];
}
