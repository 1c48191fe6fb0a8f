import { resolve } from 'node:path';
import { TRANSCRIPT_SOURCES } from '../clients/transcripts';
import type { TranscriptSource } from '../clients/transcripts/source';
import { nothingSkipped, type Skipped, type TranscriptImport } from '../model/transcript';
import type { TranscriptPolicy, TranscriptStatus } from '../model/transcript-choice';
import { MINUTE, SECOND, type EpochMs, type Ms } from '../model/units';
import { messageOf } from '../util/errors';
import { yieldIfDue } from '../util/yield';
import { admitter } from './admit';
import { Folder } from './folder';
import { transcriptsAt } from './import';
import { emptyTally, Intake, type Pass, type Sink } from './intake';
import type { Ledger } from './ledger';
import { numberOf } from './number-file';
import { fileUnder, type Transcript } from './transcript';

/** A client writes several rows for one step. */
const SETTLING: Ms = 100;
const PROGRESS_INTERVAL: Ms = SECOND / 4;
const SAVE_INTERVAL: Ms = 2 * SECOND;
const RETRY_INTERVAL: Ms = MINUTE;

export interface FollowerStatus extends Omit<TranscriptStatus, 'mode'> {
  /** Transcripts that are being read, or wait for it. */
  pending: number;
  problem: string | null;
}

export interface FollowerParts {
  ledger: Ledger;
  sink: Sink;
  /** Puts the journals on disk, and then the ledger. */
  save: () => Promise<void>;
  onStatus: (status: FollowerStatus) => void;
}

/** The time from which a changed transcript may hold a call that the policy admits. */
function readsFrom({ mode, spans }: TranscriptPolicy): EpochMs {
  const missed = spans.filter(({ kind }) => kind === 'missed').map(({ from }) => from);
  return mode === 'ask' ? Math.min(...missed) : -Infinity;
}

function keyOf({ mode, spans }: TranscriptPolicy): number {
  return numberOf(JSON.stringify(mode === 'ask' && spans.filter(({ kind }) => kind === 'missed')));
}

/** Finds the agents' transcripts, reads the newest first, and follows those that change. */
export class TranscriptFollower {
  private readonly intake: Intake;
  private readonly known = new Map<string, Transcript>();
  private readonly folders = new Map<string, Folder>();
  /** What changes is read beside the backlog, so that it never waits for a long history. */
  private readonly changed = new Set<Transcript>();
  private readonly work = new Set<Promise<void>>();
  private policy: TranscriptPolicy | null = null;
  private pass: Pass | null = null;
  private abort = new AbortController();
  private backlogSize = 0;
  private isCounted = false;
  private isFollowing = false;
  private problem: string | null = null;
  private reportedAt = 0;
  private saving: NodeJS.Timeout | undefined;
  private retry: NodeJS.Timeout | undefined;

  constructor(private readonly parts: FollowerParts) {
    this.intake = new Intake(parts.ledger, parts.sink);
  }

  configure(policy: TranscriptPolicy): void {
    this.policy = policy;
    this.abort.abort();
    this.abort = new AbortController();
    clearTimeout(this.retry);
    const { signal } = this.abort;
    const earlier = Promise.all(this.work);
    const admit = admitter(policy);
    this.pass = { admit, policyKey: keyOf(policy), unread: new Set(), signal, tally: emptyTally() };
    const { pass } = this;
    this.start(async () => {
      await earlier;
      if (!signal.aborted) await this.catchUp(policy, pass);
    });
  }

  /** The user asked for these, so the mode does not keep them out. */
  async import(path: string): Promise<TranscriptImport> {
    const { mode = 'on', figuresOnly = [], spans = [] } = this.policy ?? {};
    const policy = {
      mode: mode === 'figures' ? mode : 'on',
      figuresOnly,
      spans,
      homes: [],
    } as const;
    const unread = new Set(await transcriptsAt(path));
    const tally = { ...emptyTally(), transcripts: unread.size };
    const { signal } = new AbortController();
    const admit = admitter({ ...policy, homes: [] });
    const transcripts = [...unread];
    for (const transcript of unread) {
      await this.intake.read(transcript, { admit, policyKey: 1, unread, signal, tally });
    }
    await this.intake.settled();
    await this.parts.save();
    return { ...tally, journalIds: [...tally.journalIds], skipped: skippedIn(transcripts) };
  }

  close(): void {
    this.abort.abort();
    this.pass = null;
    clearTimeout(this.retry);
    for (const folder of this.folders.values()) folder.close();
    clearTimeout(this.saving);
  }

  private async catchUp(policy: TranscriptPolicy, pass: Pass): Promise<void> {
    this.problem = null;
    await this.search(policy);
    const newestFirst = [...this.known.values()];
    for (const transcript of newestFirst) await this.look(transcript);
    this.isCounted = policy.mode !== 'off';
    newestFirst.sort((first, second) => second.modifiedAt - first.modifiedAt);
    for (const transcript of newestFirst) {
      if (this.isDue(transcript, pass)) pass.unread.add(transcript);
      await yieldIfDue();
    }
    this.backlogSize = pass.unread.size;
    this.report();
    this.follow();
    for (const transcript of pass.unread) {
      if (pass.signal.aborted) return;
      if (!this.intake.isBusy(transcript)) await this.read(transcript, pass);
    }
    await this.intake.settled();
    this.backlogSize = 0;
  }

  /** Keeps the folders that it has, unless one of them is to be treated otherwise. */
  private async search(policy: TranscriptPolicy): Promise<void> {
    const isWatched = readsFrom(policy) < Infinity;
    const wanted = new Map<string, [TranscriptSource, string]>();
    for (const source of policy.mode === 'off' ? [] : TRANSCRIPT_SOURCES) {
      for (const root of policy.homes.flatMap((homes) => source.foldersOf(homes))) {
        wanted.set(`${isWatched} ${source.command} ${resolve(root)}`, [source, resolve(root)]);
      }
    }
    if ([...this.folders.keys()].some((key) => !wanted.has(key))) {
      for (const folder of this.folders.values()) folder.close();
      this.folders.clear();
      this.known.clear();
      this.changed.clear();
    }
    for (const [key, [source, root]] of wanted) {
      if (this.folders.has(key)) continue;
      const onFile = (file: string, isChange: boolean) => {
        const transcript = fileUnder(this.known, source, file);
        if (!transcript || !isChange) return;
        this.changed.add(transcript);
        this.follow();
      };
      const folder = new Folder({ root, depth: source.depth, isWatched, onFile });
      this.folders.set(key, folder);
      await folder.search();
    }
  }

  private follow(): void {
    const { pass } = this;
    if (this.isFollowing || !pass || this.changed.size === 0) return;
    this.isFollowing = true;
    this.start(async () => {
      try {
        await new Promise((done) => setTimeout(done, SETTLING));
        await this.readChanged(pass);
      } finally {
        this.isFollowing = false;
      }
      if (!pass.signal.aborted) this.follow();
    });
  }

  private async readChanged(pass: Pass): Promise<void> {
    const due: Transcript[] = [];
    for (const transcript of [...this.changed]) {
      if (this.intake.isBusy(transcript)) continue;
      this.changed.delete(transcript);
      await this.look(transcript);
      if (this.isDue(transcript, pass)) due.push(transcript);
    }
    for (const transcript of due) pass.unread.add(transcript);
    for (const transcript of due) {
      if (pass.signal.aborted) return;
      if (pass.unread.has(transcript) && !this.intake.isBusy(transcript)) {
        await this.read(transcript, pass);
      }
    }
    if (this.changed.size === 0) await this.intake.settled();
  }

  private async look(transcript: Transcript): Promise<void> {
    const { state, path, source } = transcript;
    transcript.look();
    if (transcript.files.size === 0) this.known.delete(path);
    if (transcript.state === state) return;
    try {
      transcript.sessionCount = transcript.size && ((await source.countSessions?.(path)) ?? 1);
    } catch {
      // Reading it will count it as unreadable.
    }
    await yieldIfDue();
  }

  private isDue(transcript: Transcript, { policyKey }: Pass): boolean {
    const { size, modifiedAt } = transcript;
    if (!this.policy || size === 0 || modifiedAt < readsFrom(this.policy)) return false;
    return !this.intake.isRead(transcript, policyKey);
  }

  private async read(transcript: Transcript, pass: Pass): Promise<void> {
    await this.intake.read(transcript, pass);
    pass.tally.journalIds.clear();
    this.saving ??= setTimeout(() => {
      this.saving = undefined;
      void this.parts.save();
    }, SAVE_INTERVAL);
    if (performance.now() - this.reportedAt > PROGRESS_INTERVAL) this.report();
  }

  private start(task: () => Promise<void>): void {
    const running = task()
      .catch((error: unknown) => this.fail(error))
      .finally(() => {
        this.work.delete(running);
        this.report();
      });
    this.work.add(running);
    this.report();
  }

  /** The transcripts are still there, so nothing is lost by waiting. */
  private fail(error: unknown): void {
    this.problem = `Transcripts cannot be stored for now: ${messageOf(error)}.`;
    this.abort.abort();
    this.backlogSize = 0;
    const { policy } = this;
    if (!policy || !this.pass) return;
    this.pass = null;
    this.retry = setTimeout(() => this.configure(policy), RETRY_INTERVAL);
  }

  private report(): void {
    this.reportedAt = performance.now();
    const transcripts = [...this.known.values()];
    const unread = this.pass?.unread.size ?? 0;
    const total = this.backlogSize;
    this.parts.onStatus({
      pending: this.work.size === 0 ? 0 : Math.max(1, unread),
      found: this.isCounted ? transcripts.reduce((sum, it) => sum + it.sessionCount, 0) : null,
      reading: total === 0 ? null : { done: Math.max(0, total - unread - 1), total },
      skipped: skippedIn(transcripts),
      problem: this.problem,
    });
  }
}

function skippedIn(transcripts: Transcript[]): Skipped {
  const sum = nothingSkipped();
  for (const { skipped } of transcripts) {
    sum.brokenLines += skipped.brokenLines;
    sum.unknownRows += skipped.unknownRows;
    sum.unreadableFiles += skipped.unreadableFiles;
  }
  return sum;
}
