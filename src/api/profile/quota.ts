import { listOf, sql, type Sql } from '../../history/index/database';
import { limitReadings, sessions, type SessionRow } from '../../history/index/schema';
import type { History } from '../../history/queries/history';
import { QUOTA_DAYS, type LiveCache, type Quota } from '../../model/quota';
import { HOUR, type EpochMs } from '../../model/units';
import { limitsOf, type QuotaReading } from '../../profile/quota/limits';
import { liveCacheOf } from '../../profile/quota/live-cache';
import { IDLE_MS } from '../../trace/fold';
import { DeletedReadings } from './deleted-readings';

/** How far back the profile routes look. */
export const MAX_DAYS = QUOTA_DAYS;
const MAX_LIVE_CACHES = 10;

/** An agent that has exited is over, and one that is only idle may have an hour's cache. */
function mayResume({ status, lastActiveAt }: SessionRow): boolean {
  const idleMs = Date.now() - Date.parse(lastActiveAt);
  return idleMs < HOUR && (status !== 'ok' || idleMs >= IDLE_MS);
}

/** The limits that responses have reported, and the caches that are still alive. */
export class Quotas {
  private readonly deleted: DeletedReadings;

  constructor(
    private readonly history: History,
    dataDir: string,
  ) {
    this.deleted = new DeletedReadings(dataDir);
  }

  /** To be called before sessions are deleted. */
  noteDeletion(sessionIds: string[] | 'all'): void {
    if (sessionIds === 'all') this.deleted.clear();
    else this.deleted.add(this.readings(sql`sessionId IN ${listOf(sessionIds)}`));
  }

  async since(start: EpochMs, signal: AbortSignal): Promise<Quota> {
    const recent = sessions.select(
      this.history.db,
      sql`WHERE listed AND lastActiveAt >= ${start} ORDER BY lastActiveAt DESC`,
    );
    const titles = new Map(recent.map(({ id, title }) => [id, title]));
    const stored = this.readings(sql`sessionId IN ${listOf(titles.keys())}`);
    // The deleted come last, so that a session that was imported again takes its own rises back.
    const readings = [...stored, ...this.deleted.all()].filter(({ at }) => at >= start);

    const caches: LiveCache[] = [];
    for (const session of recent.filter(mayResume).slice(0, MAX_LIVE_CACHES)) {
      signal.throwIfAborted();
      const cache = await this.cacheOf(session);
      if (cache && Date.parse(cache.expiresAt) > Date.now()) caches.push(cache);
    }
    return { limits: limitsOf(readings, (id) => titles.get(id) ?? ''), caches };
  }

  private readings(condition: Sql): QuotaReading[] {
    const rows = limitReadings.select(this.history.db, sql`WHERE ${condition} ORDER BY startedAt`);
    return rows.flatMap(({ sessionId, readings }) => readings.map((it) => ({ ...it, sessionId })));
  }

  private async cacheOf({ id }: SessionRow): Promise<LiveCache | null> {
    const { calls } = (await this.history.sessions.open(id)).trace;
    const stepAt = calls.findLastIndex(({ call, subagent }) => {
      return call.kind === 'step' && call.contextTokens !== null && subagent === null;
    });
    const step = calls[stepAt];
    if (!step) return null;
    const later = calls.slice(stepAt + 1).map(({ call }) => call);
    const ofAgent = later.filter(({ agentId }) => agentId === step.call.agentId);
    return liveCacheOf(step, this.history.context().pricer, ofAgent);
  }
}
