import { CLIENTS } from '../../clients';
import { isAlive, type PresenceQuery, type Sighting } from '../../clients/presence';
import { PRESENCE_READERS } from '../../clients/presence-readers';
import type { Annotation } from '../../journal/records';
import type { Logger } from '../../model/logger';
import type { Presence, PresenceSources } from '../../model/presence';
import { firstWords } from '../../model/text';
import type { AgentHomes } from '../../model/transcript-choice';
import { SECOND, type EpochMs, type Ms } from '../../model/units';
import { IDLE_MS } from '../../trace/fold';
import { isInTurn } from '../../trace/state';
import { messageOf } from '../../util/errors';
import { isSameJson } from '../../util/json';
import { listOf, sql, type Database } from '../index/database';
import type { Indexer } from '../index/indexer';
import type { LiveSessions } from '../index/live-sessions';
import { sessions as sessionRows, type SessionRow } from '../index/schema';
import type { Edits } from '../upkeep/edits';
import { PathWatch } from './path-watch';

/** A client changes its files in bursts. */
const SETTLING: Ms = 80;
const PROCESS_POLL_INTERVAL: Ms = SECOND;

export interface FollowerParts {
  db: Database;
  sessions: LiveSessions;
  indexer: Indexer;
  edits: Edits;
  logger: Logger;
}

/** A recent session of a known agent. */
interface Followed extends Pick<PresenceQuery, 'hasLongWindow'> {
  identity: string | null;
  keepsText: boolean;
  /** The home in which its client was found. */
  homes: AgentHomes | null;
  sighting: Sighting | null;
  /** The last title and stop that went into its journal. */
  title: string | null;
  stoppedAt: EpochMs | null;
}

function isSilent({ lastActiveAt }: SessionRow): boolean {
  return Date.now() - Date.parse(lastActiveAt) >= IDLE_MS;
}

/**
 * Follows what live agents publish of their recorded sessions. The trace takes it from memory, and
 * what must outlive the agent goes into the journal: its title, a stopped turn and its end.
 */
export class PresenceFollower {
  private sources: PresenceSources = { homes: [], launches: {} };
  private readonly followed = new Map<string, Followed>();
  private readonly due = new Set<string>();
  private readonly watch = new PathWatch((path) => this.pathChanged(path));
  private pass: Promise<void> = Promise.resolve();
  private settling: NodeJS.Timeout | null = null;
  private poll: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(private readonly parts: FollowerParts) {}

  configure(sources: PresenceSources): void {
    const added = Object.keys(sources.launches).filter((id) => !(id in this.sources.launches));
    this.sources = sources;
    const open = sql`SELECT id FROM sessions
      WHERE status IN ('running', 'waiting') OR originId IN ${listOf(added)}`;
    for (const id of this.parts.db.texts(open)) this.notice(id);
  }

  /** To be called whenever a session's rows have changed. */
  notice(sessionId: string): void {
    if (this.isClosed || this.sources.homes.length === 0) return;
    this.due.add(sessionId);
    this.settling ??= setTimeout(() => {
      this.pass = this.pass.then(() => this.lookAtDue());
    }, SETTLING);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    if (this.settling) clearTimeout(this.settling);
    await this.pass;
    clearTimeout(this.poll);
    this.watch.set(new Set());
  }

  private pathChanged(path: string): void {
    for (const [id, { sighting }] of this.followed) {
      if (sighting?.paths.includes(path)) this.notice(id);
    }
  }

  private async lookAtDue(): Promise<void> {
    const ids = [...this.due];
    this.due.clear();
    this.settling = null;
    for (const id of ids) {
      await this.lookAt(id).catch((error: unknown) => {
        this.parts.logger.warn(`An agent's state could not be followed: ${messageOf(error)}`);
      });
    }
    const all = [...this.followed.values()];
    this.watch.set(new Set(all.flatMap(({ sighting }) => sighting?.paths ?? [])));
    this.watchProcesses();
  }

  /** Only in mid-turn, so that an idle agent costs nothing. */
  private watchProcesses(): void {
    clearTimeout(this.poll);
    let isAnyInTurn = false;
    for (const [id, { sighting }] of this.followed) {
      if (sighting?.pid === undefined || !isInTurn(sighting.presence)) continue;
      if (isAlive(sighting.pid)) isAnyInTurn = true;
      else this.notice(id);
    }
    if (isAnyInTurn) this.poll = setTimeout(() => this.watchProcesses(), PROCESS_POLL_INTERVAL);
  }

  private async lookAt(id: string): Promise<void> {
    const [row] = sessionRows.select(this.parts.db, sql`WHERE id = ${id}`);
    const followed = row && (this.followed.get(id) ?? (await this.begin(row)));
    if (!row || !followed) {
      this.forget(id);
      return;
    }

    const presence = this.read(row, followed);
    await this.keepTitle(id, followed, presence?.title ?? null);
    if (presence?.activity === 'ended' && row.status !== 'ok') await this.end(row);
    if (presence?.activity === 'idle') await this.keepStop(row, followed, presence.since);

    const hasExited = this.parts.sessions.exitedOrigins.has(row.originId ?? '');
    const isOver = hasExited || presence?.activity === 'ended';
    if (isOver || (isSilent(row) && !isInTurn(presence))) this.forget(id);
    else this.publish(id, presence);
  }

  private async begin(row: SessionRow): Promise<Followed | null> {
    const { sessions } = this.parts;
    const isAgent = CLIENTS.some(({ name }) => name === row.client);
    const mayLive = !isSilent(row) || (row.originId ?? '') in this.sources.launches;
    if (!isAgent || !mayLive || !row.listed) return null;

    const session = await sessions.open(row.id);
    // Its row may be the last engine's, and say that it waits when it no longer does.
    if (row.attention) void this.parts.indexer.update([row.id]);
    if (session.trace.hasEnded) return null;
    const main = session.trace.calls.filter(({ subagent }) => subagent === null);
    const facts = main.findLast(({ call }) => call.kind === 'step')?.facts;
    await this.endEarlierOfLaunch(row);
    if (!facts) return null;
    const { client } = sessions.notesOf(session);
    const followed: Followed = {
      identity: facts.request.identity,
      keepsText: facts.hasText,
      hasLongWindow: facts.context?.hasLongWindow ?? false,
      homes: null,
      sighting: null,
      title: client?.title ?? null,
      stoppedAt: client?.stops.at(-1)?.at ?? null,
    };
    this.followed.set(row.id, followed);
    return followed;
  }

  private read({ client, model, originId }: SessionRow, followed: Followed): Presence | null {
    const reader = PRESENCE_READERS.find((each) => each.client === client);
    const { identity, hasLongWindow } = followed;
    // It comes from a header, and becomes part of a path.
    if (!reader || identity === null || !/^[\w-]+$/.test(identity)) return null;

    const { compaction } = this.sources.launches[originId ?? ''] ?? {};
    const previous = followed.homes && followed.sighting;
    const paths: string[] = [];
    for (const homes of followed.homes ? [followed.homes] : this.sources.homes) {
      const sighting = reader.read({ identity, homes, model, hasLongWindow, compaction, previous });
      if (sighting.presence) {
        Object.assign(followed, { homes, sighting });
        return sighting.presence;
      }
      paths.push(...sighting.paths);
    }
    followed.sighting = { presence: null, paths };
    return null;
  }

  private publish(id: string, presence: Presence | null): void {
    const { presences } = this.parts.sessions;
    if (isSameJson(presence, presences.get(id) ?? null)) return;
    if (presence) presences.set(id, presence);
    else presences.delete(id);
    void this.parts.indexer.update([id]);
  }

  private forget(id: string): void {
    this.followed.delete(id);
    this.publish(id, null);
  }

  private async keepTitle(id: string, followed: Followed, title: string | null): Promise<void> {
    const words = title && firstWords(title);
    if (!words || words === followed.title || !followed.keepsText) return;
    followed.title = words;
    await this.annotate(id, { type: 'title', title: words, fromClient: true, at: Date.now() });
  }

  /** An agent that falls idle with a tool open was stopped, and its next call may never come. */
  private async keepStop(row: SessionRow, followed: Followed, at: EpochMs): Promise<void> {
    const open = sql`SELECT 1 FROM toolCalls JOIN calls ON calls.id = callId
      WHERE toolCalls.sessionId = ${row.id} AND toolCalls.status = 'running'
        AND calls.startedAt <= ${at} LIMIT 1`;
    if (at === followed.stoppedAt || row.status !== 'running' || !this.parts.db.number(open))
      return;
    followed.stoppedAt = at;
    const declined = row.attention?.toolCallId ?? undefined;
    await this.annotate(row.id, { type: 'stop', declined, at });
  }

  private end({ id, lastActiveAt }: SessionRow): Promise<void> {
    return this.annotate(id, { type: 'end', at: Math.max(Date.now(), Date.parse(lastActiveAt)) });
  }

  /** One process of an agent shows one session, so the user has left those before this one. */
  private async endEarlierOfLaunch({ client, originId, startedAt }: SessionRow): Promise<void> {
    const isAnnounced = PRESENCE_READERS.find((each) => each.client === client)?.announcesEnd;
    if (isAnnounced || originId === null || !(originId in this.sources.launches)) return;
    const earlier = sessionRows.select(
      this.parts.db,
      sql`WHERE status IN ('running', 'waiting') AND NOT hasOpenCall AND originId = ${originId}
        AND client = ${client} AND lastActiveAt < ${Date.parse(startedAt)}`,
    );
    for (const row of earlier) await this.end(row);
  }

  /** On a full disk the live state is still shown. */
  private async annotate(id: string, annotation: Annotation): Promise<void> {
    await this.parts.edits.annotate(id, [annotation]).catch((error: unknown) => {
      this.parts.logger.warn(`An agent's state was not saved: ${messageOf(error)}`);
    });
  }
}
