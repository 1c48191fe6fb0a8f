import { hash } from 'node:crypto';
import { HTTPException } from 'hono/http-exception';
import { LRUCache } from 'lru-cache';
import { WORKSPACE } from '../../history/analytics/selection';
import { listOf, sql, type Sql } from '../../history/index/database';
import { ROW_STAMP } from '../../history/index/live-sessions';
import { NotFoundError, requireSession, type History } from '../../history/queries/history';
import type { Store } from '../../history/store';
import { formatCount } from '../../model/format';
import { DAY, MINUTE, type EpochMs, type Ms } from '../../model/units';
import { digestOf } from '../../profile/digest';
import { DIGEST_VERSION, type Digest } from '../../profile/digest/digest';
import { yieldIfDue } from '../../util/yield';
import { DigestFiles, fileNameOf, type Edition } from './digest-files';
import type { MeasuredSessions } from './measured-sessions';
import type { Scope } from './scope';

const KEPT_CALLS = 60_000;
/** Long enough for one visit to a page, after which the memory is given back. */
const KEPT_FOR: Ms = 5 * MINUTE;
/** A session that was active more recently may grow, and its digest is not worth storing. */
const SETTLED_AFTER: Ms = 5 * MINUTE;
/** A month, and the weeks before it with which its set-up is compared. */
const PREPARED_SPAN: Ms = 45 * DAY;
/** All the digests of a period are in memory at once. */
const MOST_CALLS = 200_000;
const MARK_LENGTH = 16;

interface Wanted extends Edition {
  lastActiveAt: EpochMs;
  callCount: number;
}

/** The digests of sessions: from memory, else from disk, else made from their facts. */
export class Digests {
  private readonly history: History;
  private readonly files: DigestFiles;
  private readonly kept = new LRUCache<string, { mark: string; digest: Digest }>({
    maxSize: KEPT_CALLS,
    sizeCalculation: ({ digest }) => digest.calls.length + 1,
    ttl: KEPT_FOR,
    ttlAutopurge: true,
  });

  constructor(
    { history, dataDir, edits }: Store,
    private readonly sessions: MeasuredSessions,
  ) {
    this.history = history;
    this.files = new DigestFiles(dataDir);
    edits.beforeDeleting((sessionIds) => this.forget(sessionIds));
  }

  async of(alias: string): Promise<Digest> {
    const { id } = requireSession(this.history, alias);
    const [wanted] = this.select(sql`sessions.id = ${id}`);
    if (!wanted) throw new NotFoundError(`There is no session with the id "${alias}".`);
    return this.load(wanted);
  }

  /** Oldest first. A session that reaches into the period comes whole. */
  async within(scope: Scope, signal?: AbortSignal): Promise<Digest[]> {
    const { workspace, client = null, from } = scope;
    const to = Math.min(scope.to, Number.MAX_SAFE_INTEGER);
    const sessions = this.select(sql`
      listed AND lastActiveAt >= ${from} AND startedAt < ${to}
      AND (${workspace} IS NULL OR ${WORKSPACE} = ${workspace})
      AND (${client} IS NULL OR client = ${client})`);
    if (sessions.reduce((sum, { callCount }) => sum + callCount, 0) > MOST_CALLS) {
      const message = `This covers more than ${formatCount(MOST_CALLS)} calls. Choose a shorter period or one workspace.`;
      throw new HTTPException(400, { message });
    }
    const digests: Digest[] = [];
    for (const wanted of sessions) {
      await yieldIfDue(signal);
      try {
        digests.push(await this.load(wanted));
      } catch (error) {
        // It was deleted meanwhile.
        if (!(error instanceof NotFoundError)) throw error;
      }
    }
    return digests;
  }

  private select(condition: Sql): Wanted[] {
    const stamp = `${DIGEST_VERSION} ${ROW_STAMP} ${this.history.context().pricer.fingerprint}`;
    const rows = this.history.db.lists(sql`
      SELECT id, lastActiveAt, callCount, costUsd,
        (SELECT sum(indexedBytes) FROM journals WHERE sessionId = sessions.id)
      FROM sessions WHERE ${condition} ORDER BY startedAt`);
    return rows.map((row) => ({
      id: String(row[0]),
      lastActiveAt: Number(row[1]),
      callCount: Number(row[2]),
      mark: hash('sha1', `${stamp} ${row.join()}`).slice(0, MARK_LENGTH),
    }));
  }

  private async load(wanted: Wanted): Promise<Digest> {
    const { id, mark } = wanted;
    const known = this.kept.get(id);
    if (known?.mark === mark) return known.digest;
    const digest = this.files.read(wanted) ?? (await this.make(wanted));
    this.kept.set(id, { mark, digest });
    return digest;
  }

  private async make(wanted: Wanted): Promise<Digest> {
    const measured = await this.sessions.measure(wanted.id);
    const digest = digestOf(requireSession(this.history, wanted.id), measured);
    if (Date.now() - wanted.lastActiveAt > SETTLED_AFTER) this.files.write(wanted, digest);
    return digest;
  }

  /** Stores recent digests ahead of need, and removes those that no longer hold. */
  async prepare(signal: AbortSignal): Promise<void> {
    const now = Date.now();
    const stored = this.files.list();
    const storedIds = listOf(stored.map(({ id }) => id));
    const editions = this.select(sql`
      listed AND (lastActiveAt >= ${now - PREPARED_SPAN} OR id IN ${storedIds})`);
    const current = new Set(editions.map(fileNameOf));
    const present = new Set(stored.map(fileNameOf));
    for (const edition of stored) if (!current.has(fileNameOf(edition))) this.files.remove(edition);

    for (const wanted of editions.reverse()) {
      const age = now - wanted.lastActiveAt;
      if (present.has(fileNameOf(wanted)) || age <= SETTLED_AFTER || age > PREPARED_SPAN) continue;
      await yieldIfDue();
      signal.throwIfAborted();
      await this.make(wanted);
    }
  }

  private forget(sessionIds: string[] | 'all'): void {
    const doomed = new Set(sessionIds === 'all' ? [] : sessionIds);
    for (const edition of this.files.list()) {
      if (sessionIds === 'all' || doomed.has(edition.id)) this.files.remove(edition);
    }
    this.kept.clear();
  }
}
