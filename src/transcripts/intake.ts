import { dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import {
  RewrittenError,
  type TranscriptCall,
  type TranscriptMark,
  type TranscriptReader,
} from '../clients/transcripts/source';
import { journalIdOf } from '../journal/files';
import { nothingSkipped, type Skipped, type TranscriptImport } from '../model/transcript';
import { MINUTE, type Ms } from '../model/units';
import { yieldIfDue } from '../util/yield';
import type { Admission, Candidate } from './admit';
import type { Ledger } from './ledger';
import type { Transcript } from './transcript';

/** A transcript that changed this lately will change again, so its reader stays where it is. */
const LIVE_TIME: Ms = 30 * MINUTE;
const LIVE_READERS = 24;
const BATCH_CALLS = 200;
/** The longest that the recording of live calls waits for a batch. */
const TURN: Ms = 40;

export interface AdmittedCall {
  call: TranscriptCall;
  /** Its reply, as JSON. */
  reply: string;
  revision: number;
  keepsText: boolean;
}

/** Where what was read goes. */
export interface Sink {
  add(call: AdmittedCall): void;
  /** For a session that is stored. */
  mark(mark: TranscriptMark): void;
  /** Throws where the journals cannot be written. */
  flush(): void;
  /** Runs work that calls the methods above, when nothing else writes to the journals. */
  inTurn(work: () => void): Promise<void>;
  /** Resolves once all that was flushed can be queried. */
  indexed(): Promise<void>;
}

/** One pass over some transcripts under one policy. */
export interface Pass {
  admit: (candidate: Candidate) => Admission;
  /** Stands for all that may make the policy admit more. */
  policyKey: number;
  /** The transcripts that are still to be read. Reading one takes it out. */
  unread: Set<Transcript>;
  signal: AbortSignal;
  tally: Omit<TranscriptImport, 'journalIds'> & { journalIds: Set<string> };
}

export function emptyTally(): Pass['tally'] {
  const counts = { transcripts: 0, addedCalls: 0, knownCalls: 0, deletedCalls: 0, refusedCalls: 0 };
  return { ...counts, journalIds: new Set(), skipped: nothingSkipped() };
}

export class WriteError extends Error {}

interface Opened {
  reader: TranscriptReader;
  skipped: Skipped;
  policyKey: number;
  hasRefused: boolean;
}

/** Reads transcripts into the journals, taking each call once. */
export class Intake {
  private readonly live = new LRUCache<Transcript, Opened>({
    max: LIVE_READERS,
    ttl: LIVE_TIME,
    ttlAutopurge: true,
  });
  private readonly busy = new Set<Transcript>();
  private indexing: Promise<void>[] = [];

  constructor(
    private readonly ledger: Ledger,
    private readonly sink: Sink,
  ) {}

  isBusy(transcript: Transcript): boolean {
    return this.busy.has(transcript);
  }

  /** Whether all that this policy admits of it has been taken. */
  isRead(transcript: Transcript, policyKey: number): boolean {
    const { state, refusedBy, skipped } = this.ledger.bookmarkOf(transcript.path);
    transcript.skipped = skipped;
    return state === transcript.state && (refusedBy === 0 || refusedBy === policyKey);
  }

  /** A fault in a transcript costs only the rest of it. It throws where nothing can be written. */
  async read(transcript: Transcript, pass: Pass): Promise<void> {
    pass.unread.delete(transcript);
    this.busy.add(transcript);
    const { state } = transcript;
    const opened = this.open(transcript, pass.policyKey);
    try {
      await this.readOn(transcript, opened, pass);
      const refusedBy = opened.hasRefused ? pass.policyKey : 0;
      transcript.skipped = { ...opened.skipped };
      this.ledger.setBookmark(transcript.path, { state, refusedBy, skipped: opened.skipped });
      if (Date.now() - transcript.modifiedAt < LIVE_TIME) this.live.set(transcript, opened);
    } catch (error) {
      if (error instanceof WriteError) throw error;
      if (error instanceof RewrittenError) await this.read(transcript, pass);
      else if (!pass.signal.aborted) transcript.skipped = { ...opened.skipped, unreadableFiles: 1 };
    } finally {
      this.busy.delete(transcript);
    }
  }

  async settled(): Promise<void> {
    await Promise.all(this.indexing.splice(0));
  }

  private open(transcript: Transcript, policyKey: number): Opened {
    const known = this.live.get(transcript);
    this.live.delete(transcript);
    if (known && (!known.hasRefused || known.policyKey === policyKey)) return known;
    const skipped = nothingSkipped();
    const reader = transcript.source.open(transcript.path, skipped);
    return { reader, skipped, policyKey, hasRefused: false };
  }

  private async readOn(transcript: Transcript, opened: Opened, pass: Pass): Promise<void> {
    const { command } = transcript.source;
    const batch: AdmittedCall[] = [];
    let hasSoughtOriginals = false;
    try {
      for await (const call of opened.reader.readOn([...transcript.files])) {
        pass.signal.throwIfAborted();
        const { startedAt, endedAt, note } = call;
        const admission = pass.admit({ command, workspace: note.workspace, startedAt, endedAt });
        if (admission === 'no') {
          opened.hasRefused = true;
          pass.tally.refusedCalls++;
          continue;
        }
        const mayBeCopy = call.isCopy ?? endedAt < transcript.bornAt;
        if (mayBeCopy && !hasSoughtOriginals && !this.ledger.has(call)) {
          hasSoughtOriginals = true;
          await this.store(batch, pass);
          await this.readOriginals(transcript, call, pass);
        }
        const reply = JSON.stringify(call.reply);
        const revision = reply.length + JSON.stringify([note.limits, note.title]).length;
        batch.push({ call, reply, revision, keepsText: admission === 'all' });
        if (batch.length >= BATCH_CALLS) await this.store(batch, pass);
        await yieldIfDue();
      }
    } finally {
      await this.store(batch, pass);
    }
    const marks = (opened.reader.takeMarks?.() ?? []).filter(({ workspace, event }) => {
      const admission = pass.admit({ command, workspace, startedAt: event.at, endedAt: event.at });
      return admission === 'all' || (admission === 'figures' && event.type !== 'title');
    });
    if (marks.length > 0) await this.write(() => marks.forEach((mark) => this.sink.mark(mark)));
  }

  /** A fork or a resume copies earlier calls, which belong to the session that made them. */
  private async readOriginals(copy: Transcript, call: TranscriptCall, pass: Pass): Promise<void> {
    const folder = dirname(copy.path);
    const candidates = [...pass.unread].filter(({ path, modifiedAt, bornAt }) => {
      const isEarlier = bornAt < copy.bornAt || call.isCopy === true;
      return isEarlier && modifiedAt >= call.startedAt && dirname(path) === folder;
    });
    for (const candidate of candidates.sort((first, second) => first.bornAt - second.bornAt)) {
      if (this.ledger.has(call)) return;
      if (pass.unread.has(candidate) && !this.isBusy(candidate)) await this.read(candidate, pass);
    }
  }

  /** Empties the batch, in stretches that are short enough not to hold up the recording. */
  private async store(batch: AdmittedCall[], { tally, signal }: Pass): Promise<void> {
    const { ledger, sink } = this;
    while (batch.length > 0 && !signal.aborted) {
      const taken = new Map<string, AdmittedCall>();
      const add = () => {
        const until = performance.now() + TURN;
        for (let next; performance.now() < until && (next = batch.shift());) {
          const { call, revision } = next;
          // The ledger must know of the first record before it can judge a second.
          if (taken.has(call.key)) return void batch.unshift(next);
          const isNews = ledger.isNews(call, revision);
          const wasDeleted = ledger.wasDeleted(call);
          if (isNews && !wasDeleted) {
            sink.add(next);
            taken.set(call.key, next);
          } else {
            if (isNews) ledger.take(call, revision);
            tally[wasDeleted ? 'deletedCalls' : 'knownCalls']++;
          }
        }
      };
      await this.write(add, () => {
        for (const { call, revision } of taken.values()) {
          ledger.take(call, revision);
          tally.addedCalls++;
          tally.journalIds.add(journalIdOf(call.note.identity));
        }
      });
      if (taken.size > 0) await this.keepPace();
    }
    signal.throwIfAborted();
  }

  private async write(add: () => void, onWritten?: () => void): Promise<void> {
    await this.sink.inTurn(() => {
      add();
      this.sink.flush();
      onWritten?.();
    });
  }

  /** Stays a little ahead of the index, where live calls would otherwise queue behind history. */
  private async keepPace(): Promise<void> {
    if (this.indexing.push(this.sink.indexed()) > 4) await this.indexing.shift();
  }
}
