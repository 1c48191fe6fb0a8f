import { setTimeout as sleep } from 'node:timers/promises';
import type { JournalFile } from '../../journal/files';
import type { Status } from '../../model/api';
import type { Logger } from '../../model/logger';
import { QUOTA_DAYS } from '../../model/quota';
import { DAY, type Ms } from '../../model/units';
import { IDLE_MS, type FoldContext } from '../../trace/fold';
import { isInTurn } from '../../trace/state';
import { messageOf } from '../../util/errors';
import { yieldIfDue } from '../../util/yield';
import { listOf, sql, type Database } from './database';
import type { Deriver } from './deriver';
import { ROW_STAMP } from './live-sessions';
import { mispricedSessionIds } from './reprice';
import { journals } from './schema';
import type { Snapshots } from './snapshots';

/** While calls keep coming, it rests as long as it worked, up to this, and so works in batches. */
const LONGEST_REST: Ms = 25;

const REPRICED_AT_ONCE = 25;

export interface IndexProgress {
  indexing: Status['indexing'];
  problems: string[];
}

export interface IndexerParts {
  journalFiles: () => JournalFile[];
  db: Database;
  deriver: Deriver;
  snapshots: Snapshots;
  logger: Logger;
  onProgress: () => void;
}

/** Decides what is indexed when. All writes to the index pass through its one queue. */
export class Indexer {
  /** Journals that could not be indexed, with the reason. */
  private readonly failures = new Map<string, string>();
  private queue: Promise<unknown> = Promise.resolve();
  private grown = new Set<string>();
  private nextPass: Promise<void> | null = null;
  private backlog: JournalFile[] = [];
  private backlogTotal = 0;
  /** The sessions of the backlog that need only new prices. */
  private mispriced: string[] = [];
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: IndexerParts) {}

  get progress(): IndexProgress {
    const total = this.backlogTotal;
    const [cause] = this.failures.values();
    const problem = `${this.failures.size} stored journal(s) could not be read into history`;
    return {
      indexing: total === 0 ? null : { done: total - this.backlog.length, total },
      problems: cause === undefined ? [] : [`${problem}: ${cause}`],
    };
  }

  /** Runs work once all that was queued before it is done. */
  enqueue<Result>(work: () => Promise<Result> | Result): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** Resolves when what these journals hold now can be queried. */
  update(journalIds: Iterable<string>): Promise<void> {
    for (const id of journalIds) this.grown.add(id);
    this.nextPass ??= this.enqueue(() => this.pass());
    return this.nextPass;
  }

  /** Indexes again what depends on prices or on the recorder's run. */
  reconfigure(context: Partial<FoldContext>): Promise<void> {
    return this.enqueue(() => {
      const { sessions } = this.parts.deriver;
      sessions.context = { ...sessions.context, ...context };
      this.catchUp();
    });
  }

  launchEnded(originId: string): Promise<void> {
    const { db, deriver } = this.parts;
    deriver.sessions.exitedOrigins.add(originId);
    return this.update(db.texts(sql`SELECT id FROM sessions WHERE originId = ${originId}`));
  }

  /** Queues every journal that the index does not match, behind live traffic, newest first. */
  catchUp(): void {
    const { db, journalFiles, deriver } = this.parts;
    const files = new Map(journalFiles().map((file) => [file.id, file]));
    for (const { id, sessionId, indexedBytes } of journals.select(db, sql``)) {
      if ((files.get(id)?.size ?? -1) < indexedBytes) deriver.forget(sessionId);
    }
    deriver.removeStrayFacts(new Set(files.keys()));
    db.run(sql`DELETE FROM limitReadings WHERE startedAt < ${Date.now() - QUOTA_DAYS * DAY}`);
    // Calls that were open may have been interrupted since.
    db.run(sql`
      UPDATE journals SET stamp = NULL
      WHERE sessionId IN (SELECT id FROM sessions WHERE hasOpenCall)`);

    const wasWorking = this.backlogTotal > 0;
    this.backlog = [...files.values()].filter((file) => this.isBehind(file));
    this.backlog.sort((first, second) => first.modifiedAt - second.modifiedAt);
    this.mispriced = mispricedSessionIds(db, deriver.sessions.context.pricer);
    this.backlogTotal = this.backlog.length + (wasWorking ? 1 : 0);
    if (!wasWorking) void this.enqueue(() => this.workOffBacklog());
    this.parts.onProgress();
  }

  /** Leaves the backlog to the next start, and waits for live traffic. */
  async stop(): Promise<void> {
    this.backlog = [];
    this.mispriced = [];
    await this.enqueue(() => clearTimeout(this.idleTimer));
  }

  private isBehind({ id, size }: JournalFile): boolean {
    const { deriver } = this.parts;
    const row = deriver.links.journal(id);
    const { fingerprint } = deriver.sessions.context.pricer;
    return row?.stamp !== ROW_STAMP || row.prices !== fingerprint || row.indexedBytes < size;
  }

  private async workOffBacklog(): Promise<void> {
    if (this.mispriced.length > 0) this.reprice(this.mispriced.splice(-REPRICED_AT_ONCE));
    else await this.indexNextBehind();
    await yieldIfDue();
    if (this.backlog.length > 0) {
      void this.enqueue(() => this.workOffBacklog());
    } else {
      this.backlogTotal = 0;
      this.watchForIdle();
    }
    this.parts.onProgress();
  }

  private async indexNextBehind(): Promise<void> {
    let file = this.backlog.pop();
    while (file && !this.isBehind(file)) file = this.backlog.pop();
    if (file) await this.index(file.id);
  }

  /** What it fails at stays behind, and is derived again. */
  private reprice(sessionIds: string[]): void {
    const { deriver, snapshots, logger } = this.parts;
    try {
      deriver.reprice(sessionIds);
      snapshots.noteChange();
    } catch (error) {
      logger.error(`Sessions could not be repriced: ${messageOf(error)}`);
    }
  }

  private async pass(): Promise<void> {
    const started = performance.now();
    const journalIds = this.grown;
    this.grown = new Set();
    this.nextPass = null;
    for (const id of journalIds) await this.index(id);
    this.watchForIdle();
    if (this.grown.size === 0) return;
    await sleep(Math.min(performance.now() - started, LONGEST_REST));
  }

  private async index(journalId: string): Promise<void> {
    const { deriver, snapshots, logger, onProgress } = this.parts;
    try {
      await deriver.index(journalId);
      if (this.failures.delete(journalId)) onProgress();
      snapshots.noteChange();
    } catch (error) {
      logger.error(`Journal ${journalId} could not be indexed: ${messageOf(error)}`);
      this.failures.set(journalId, messageOf(error));
      onProgress();
    }
  }

  /** A session ends by falling silent, which no journal announces. */
  private watchForIdle(): void {
    clearTimeout(this.idleTimer);
    const { presences } = this.parts.deriver.sessions;
    const inTurn = [...presences.keys()].filter((id) => isInTurn(presences.get(id)));
    const open = this.parts.db.lists(sql`
      SELECT id, lastActiveAt FROM sessions WHERE status IN ('running', 'waiting') AND NOT hasOpenCall
        AND id NOT IN ${listOf(inTurn)}
      ORDER BY lastActiveAt LIMIT ${this.failures.size + 1}`);
    const [id, lastActiveAt] = open.find(([id]) => !this.failures.has(String(id))) ?? [];
    if (typeof id !== 'string') return;
    const wait = Math.min(Number(lastActiveAt) + IDLE_MS - Date.now(), IDLE_MS);
    this.idleTimer = setTimeout(() => void this.update([id]), Math.max(0, wait));
  }
}
