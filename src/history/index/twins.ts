import type { CallFacts } from '../../facts/facts';
import { isAlike, replyKeyOf, wireRecordOf, type WireRecord } from '../../facts/twins';
import { MINUTE, type EpochMs, type Ms } from '../../model/units';
import { sql, type Database } from './database';
import { copies } from './schema';

/** Twins start within this time of each other, whatever retries came between. */
const REACH: Ms = 10 * MINUTE;

interface Candidate extends WireRecord {
  /** Its journal has no identity, so only a twin can show which session it is of. */
  isAnonymous: boolean;
  /** Null where it is of this session. */
  otherClient: string | null;
}

/** A transcript's journal and a wire journal that have proved to be one session. */
export interface Join {
  journalId: string;
  wireJournalId: string;
}

function isRead({ source }: CallFacts): boolean {
  return source === 'transcript';
}

/** The stretches of time in which the twins of these calls can have started. */
function stretchesOf(calls: CallFacts[]): [from: EpochMs, to: EpochMs][] {
  const stretches: [EpochMs, EpochMs][] = [];
  for (const { startedAt, endedAt } of calls.toSorted((a, b) => a.startedAt - b.startedAt)) {
    const last = stretches.at(-1);
    if (last && startedAt - REACH <= last[1]) last[1] = Math.max(last[1], endedAt + REACH);
    else stretches.push([startedAt - REACH, endedAt + REACH]);
  }
  return stretches;
}

/** Keeps out of one session's trace each call of a transcript that the wire has too. */
export class Twins {
  /** Found, and not yet made. */
  readonly joins: Join[] = [];
  /** A call that is in the trace has got a twin, so the session must be derived again. */
  isStale = false;
  /** By the id of a call that is kept out, the wire's. */
  private readonly wireIds = new Map<string, string>();
  /** By the id of a wire call, what its twin continues. */
  private readonly twinContinues = new Map<string, string | null>();
  private readonly given = new Set<string>();
  private hasAnonymous = false;

  constructor(
    private readonly db: Database,
    private readonly sessionId: string,
    private readonly callsOfSession: () => CallFacts[],
  ) {}

  /** The facts that count, each continuing a call that does. */
  counted(changed: CallFacts[]): CallFacts[] {
    const unpaired = changed.filter((facts) => isRead(facts) && !this.wireIds.has(facts.id));
    if (unpaired.length > 0) this.pair(unpaired);
    for (const { id } of unpaired) if (!this.wireIds.has(id)) this.given.add(id);
    if (this.wireIds.size === 0) return changed;
    return changed.filter(({ id }) => !this.wireIds.has(id)).map((facts) => this.relinked(facts));
  }

  private pair(calls: CallFacts[]): void {
    const { db } = this;
    const journalIds = new Set(calls.map(({ journalId }) => journalId));
    for (const id of journalIds) {
      for (const { callId, wireId } of copies.select(db, sql`WHERE journalId = ${id}`)) {
        this.wireIds.set(callId, wireId);
      }
    }
    const stretches = stretchesOf(calls);
    const candidates = stretches.flatMap(([from, to]) => this.elsewhere(from, to));
    const [from, to] = [stretches[0]?.[0] ?? 0, stretches.at(-1)?.[1] ?? 0];
    for (const facts of this.callsOfSession()) {
      if (isRead(facts) || facts.startedAt < from || facts.startedAt > to) continue;
      const isAnonymous = facts.request.identity === null;
      candidates.push({ ...wireRecordOf(facts), isAnonymous, otherClient: null });
    }
    if (candidates.length === 0) return;

    const byReply = new Map(candidates.map((wire) => [wire.replyKey, wire]));
    for (const read of calls) {
      const key = replyKeyOf(read.replyId);
      const twin = key === null ? this.likeliest(read, candidates) : byReply.get(key);
      if (twin) this.note(read, twin);
    }
  }

  private likeliest(read: CallFacts, candidates: Candidate[]): Candidate | undefined {
    const hasCounts = read.charge.metering !== null;
    const mayBeOfSession = ({ otherClient, isAnonymous }: Candidate) =>
      otherClient === null || (hasCounts && isAnonymous && otherClient === read.request.client);
    return candidates.find((wire) => {
      const isFree = !hasCounts || !this.twinContinues.has(wire.id);
      return isFree && mayBeOfSession(wire) && isAlike(read, wire);
    });
  }

  private note({ id, journalId, request, charge }: CallFacts, wire: Candidate): void {
    this.wireIds.set(id, wire.id);
    if (charge.metering) this.twinContinues.set(wire.id, request.continues);
    this.isStale ||= this.given.has(id);
    this.hasAnonymous ||= wire.isAnonymous;
    if (wire.otherClient === null) return;
    if (wire.isAnonymous) this.joins.push({ journalId, wireJournalId: wire.journalId });
    else copies.put(this.db, { journalId, callId: id, wireId: wire.id });
  }

  private elsewhere(from: EpochMs, to: EpochMs): Candidate[] {
    const rows = this.db.lists(sql`
      SELECT calls.id, journalId, calls.startedAt, replyKey, peer IS NOT NULL, client,
        calls.input, calls.cacheRead, calls.cacheWrite, calls.output
      FROM calls CROSS JOIN journals ON journals.id = journalId
        CROSS JOIN sessions ON sessions.id = calls.sessionId
      WHERE calls.startedAt BETWEEN ${from} AND ${to} AND source = 'wire'
        AND journals.sessionId != ${this.sessionId}`);
    return rows.map(([id, journalId, startedAt, replyKey, isAnonymous, client, ...counts]) => {
      const [input = 0, cacheRead = 0, cacheWrite = 0, output = 0] = counts.map(Number);
      return {
        id: String(id),
        journalId: String(journalId),
        startedAt: Number(startedAt),
        replyKey: replyKey === null ? null : Number(replyKey),
        usage: counts[0] === null ? null : { input, cacheRead, cacheWrite, output },
        isAnonymous: isAnonymous === 1,
        otherClient: String(client),
      };
    });
  }

  /** Where the wire names no thread, the transcript's calls follow it in going by history alone. */
  private relinked(facts: CallFacts): CallFacts {
    const { request, id } = facts;
    const ofTwin = request.identity === null ? this.twinContinues.get(id) : null;
    const named = request.continues ?? ofTwin ?? null;
    const continues = this.wireIds.get(named ?? '') ?? named;
    if (this.hasAnonymous && isRead(facts)) {
      return { ...facts, request: { ...request, continues, identity: null, parentIdentity: null } };
    }
    return continues === request.continues
      ? facts
      : { ...facts, request: { ...request, continues } };
  }
}

/** The sessions that may already count, from a transcript, one of the calls that the wire now has. */
export function sessionsWithTwinsOf(db: Database, sessionId: string, calls: CallFacts[]): string[] {
  const wire = calls.filter((facts) => !isRead(facts));
  const isAnyNear = stretchesOf(wire).some(([from, to]) => {
    return db.number(sql`
      SELECT 1 FROM calls WHERE source = 'transcript' AND startedAt BETWEEN ${from} AND ${to} LIMIT 1`);
  });
  if (!isAnyNear) return [];
  return wire.flatMap(({ startedAt, endedAt, replyId, charge, outcome }) => {
    const usage = charge.metering?.usage;
    return db.texts(sql`
      SELECT DISTINCT sessionId FROM calls
      WHERE source = 'transcript' AND startedAt BETWEEN ${startedAt - REACH} AND ${endedAt + REACH}
        AND (replyKey = ${replyKeyOf(replyId)} OR replyKey IS NULL AND ${Number(outcome !== 'running')}
          AND (output = ${usage?.output ?? null} AND input = ${usage?.input ?? null}
            OR output IS NULL AND sessionId = ${sessionId}))`);
  });
}
