import { LRUCache } from 'lru-cache';
import { streamEvents } from '../../dialects';
import { asObject, tryParseJson, type JsonObject } from '../../model/json';
import type { LiveCache, Quota } from '../../model/quota';
import { DAY, HOUR, type EpochMs } from '../../model/units';
import { limitsOf } from '../../profile/quota/limits';
import { liveCacheOf } from '../../profile/quota/live-cache';
import { quotaReadingsOf, type QuotaReading } from '../../profile/quota/readings';
import { breathe } from '../../store/index/breath';
import { listOf, sql } from '../../store/index/database';
import { responseOf } from '../../store/index/parse-call';
import { calls, sessions, type SessionRow } from '../../store/index/schema';
import type { StoredCall } from '../../store/journal/reader';
import { Bodies, type History } from '../../store/queries/history';
import { IDLE_MS } from '../../trace/build';
import { DeletedReadings } from './deleted-readings';
import { sourceOf } from './measured-sessions';

/** How far back the profile routes look. */
export const MAX_DAYS = 31;
const CODEX_EVENT = 'codex.rate_limits';
const KEPT_READINGS = 100_000;
const MAX_LIVE_CACHES = 10;

interface Kept extends Pick<SessionRow, 'revision' | 'baseRevision'> {
  byCall: Map<string, QuotaReading[]>;
}

/** An agent that has exited is over, and one that is only idle may have an hour's cache. */
function mayResume({ status, lastActiveAt }: SessionRow): boolean {
  const idleMs = Date.now() - Date.parse(lastActiveAt);
  return idleMs < HOUR && (status !== 'ok' || idleMs >= IDLE_MS);
}

function codexEventsOf(call: StoredCall): JsonObject[] {
  const response =
    call.subscription && call.request.provider === 'openai' ? responseOf(call) : null;
  return (response ? streamEvents(response) : [])
    .filter(({ data }) => data.includes(CODEX_EVENT))
    .map(({ data }) => asObject(tryParseJson(data)) ?? {})
    .filter(({ type }) => type === CODEX_EVENT);
}

/** Reads limits from the journals' response headers, each call once. */
export class Quotas {
  private readonly kept = new LRUCache<string, Kept>({
    maxSize: KEPT_READINGS,
    sizeCalculation: ({ byCall }) =>
      [...byCall.values()].reduce((sum, { length }) => sum + length + 1, 1),
  });

  private readonly deleted: DeletedReadings;

  constructor(
    private readonly history: History,
    dataDir: string,
  ) {
    this.deleted = new DeletedReadings(dataDir);
  }

  /** To be called before sessions are deleted, while their journals can still be read. */
  async noteDeletion(sessionIds: string[] | 'all'): Promise<void> {
    if (sessionIds === 'all') {
      this.deleted.clear();
      return;
    }
    const doomed = sessions.select(
      this.history.db,
      sql`WHERE id IN ${listOf(sessionIds)} AND lastActiveAt >= ${Date.now() - MAX_DAYS * DAY}`,
    );
    const readings: QuotaReading[][] = [];
    for (const session of doomed) readings.push(await this.readingsOf(session));
    this.deleted.add(readings.flat());
  }

  async since(start: EpochMs, signal: AbortSignal): Promise<Quota> {
    const recent = sessions.select(
      this.history.db,
      sql`WHERE listed AND lastActiveAt >= ${start} ORDER BY lastActiveAt DESC`,
    );
    const readings: QuotaReading[][] = [];
    for (const session of recent) readings.push(await this.readingsOf(session, signal));
    const titles = new Map(recent.map(({ id, title }) => [id, title]));

    const caches: LiveCache[] = [];
    for (const session of recent.filter(mayResume).slice(0, MAX_LIVE_CACHES)) {
      const cache = await this.cacheOf(session);
      if (cache && Date.parse(cache.expiresAt) > Date.now()) caches.push(cache);
    }
    // Last, so that a session that was imported again takes its own rises back.
    readings.push(this.deleted.all());
    const inRange = readings.flat().filter(({ at }) => at >= start);
    return { limits: limitsOf(inRange, (id) => titles.get(id) ?? ''), caches };
  }

  private async readingsOf({ id, revision, baseRevision }: SessionRow, signal?: AbortSignal) {
    const known = this.kept.get(id);
    const isSound = known?.baseRevision === baseRevision;
    const byCall = new Map(isSound ? known.byCall : []);
    if (known?.revision === revision) return [...byCall.values()].flat();

    const bodies = new Bodies(this.history);
    const changed = sql`WHERE sessionId = ${id} AND revision > ${isSound ? known.revision : 0}`;
    for (const row of calls.select(this.history.db, changed)) {
      const stored = await bodies.stored(row);
      byCall.set(
        row.id,
        quotaReadingsOf(row, stored.response?.headers ?? [], codexEventsOf(stored)),
      );
      await breathe(signal);
    }
    this.kept.set(id, { revision, baseRevision, byCall });
    return [...byCall.values()].flat();
  }

  private async cacheOf({ id }: SessionRow): Promise<LiveCache | null> {
    const { history } = this;
    const [step] = calls.select(
      history.db,
      sql`WHERE sessionId = ${id} AND kind = 'step' AND contextTokens IS NOT NULL
        AND agentId IN (SELECT id FROM agents WHERE sessionId = ${id} AND parentId IS NULL)
        ORDER BY startedAt DESC, rowid DESC LIMIT 1`,
    );
    if (!step) return null;
    const later = calls.select(
      history.db,
      sql`WHERE sessionId = ${id} AND agentId = ${step.agentId} AND startedAt > ${Date.parse(step.startedAt)} ORDER BY startedAt`,
    );
    const source = await sourceOf(history, new Bodies(history), step);
    return liveCacheOf(step, source, history.context().pricer, later);
  }
}
