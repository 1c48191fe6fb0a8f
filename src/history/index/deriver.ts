import type { CallFacts } from '../../facts/facts';
import type { EngineEvent } from '../../model/api';
import { sql } from './database';
import type { JournalFacts } from './journal-facts';
import type { Links, Move } from './links';
import {
  ROW_STAMP,
  type LiveSession,
  type LiveSessionParts,
  type LiveSessions,
} from './live-sessions';
import { reprice } from './reprice';
import { deleteSessionRows } from './session-writer';
import { sessionsWithTwinsOf } from './twins';

/** Past this, one event for the session says as much as an event for each call. */
const MAX_CALL_EVENTS = 100;

/** Brings the index's rows in line with journals. Its methods must not overlap. */
export class Deriver {
  readonly links: Links;

  constructor(
    private readonly parts: LiveSessionParts,
    readonly sessions: LiveSessions,
    private readonly emit: (event: EngineEvent) => void,
  ) {
    this.links = parts.links;
  }

  async index(journalId: string): Promise<void> {
    const sessionId = this.links.journal(journalId)?.sessionId;
    try {
      const session = sessionId === undefined ? null : await this.sessions.open(sessionId);
      const journal = session?.journals.get(journalId);
      await (session && journal ? this.follow(session, journal) : this.takeIn(journalId));
    } catch (error) {
      // What is in memory may be half read, or ahead of the rows.
      this.sessions.drop(this.links.journal(journalId)?.sessionId ?? journalId, { save: false });
      throw error;
    }
  }

  reprice(sessionIds: string[]): void {
    const { parts, sessions } = this;
    parts.db.transaction(() => {
      for (const sessionId of reprice(parts, sessionIds, sessions.context.pricer)) {
        this.emit({ type: 'session', sessionId });
      }
    });
  }

  /** Removes a session from the index, with the facts of its journals. */
  forget(sessionId: string): void {
    const journalIds = this.links.journalIdsOf(sessionId);
    this.sessions.drop(sessionId, { save: false });
    this.links.remove(journalIds);
    for (const id of journalIds) {
      this.parts.openJournals.forget(id);
      this.parts.files.remove(id);
    }
    this.removeRows(sessionId, null);
  }

  /** Removes the facts of all journals but these. */
  removeStrayFacts(journalIds: ReadonlySet<string>): void {
    const { files } = this.parts;
    for (const { id } of files.list()) if (!journalIds.has(id)) files.remove(id);
  }

  /** Reads a journal that the index does not have yet, and adds it to its session. */
  private async takeIn(journalId: string): Promise<void> {
    const { sessions, links } = this;
    const journal = await sessions.caughtUp(sessions.stored(journalId));
    const { calls } = journal;
    const wasPlaced = links.journal(journalId) !== undefined;
    const moves = links.place(journalId, calls);
    const sessionId = links.journal(journalId)?.sessionId;
    if (sessionId === undefined) return;
    if (wasPlaced) await this.merge(moves);

    const session = await sessions.open(sessionId);
    session.journals.set(journalId, journal);
    this.write(session, journal, calls);
    await this.merge(links.adoptFollowers(journalId));
    await this.countOnce(session, calls);
  }

  private async follow(session: LiveSession, journal: JournalFacts): Promise<void> {
    const { links } = this;
    const changed = await journal.readOn(this.parts.openJournals);
    if (!changed) {
      this.sessions.drop(session.id, { save: false });
      await this.deriveAgain(session.id);
      return;
    }
    // Loading a session with outdated rows has already read on.
    const mayLink = session.writer.isOutdated ? journal.calls : changed;
    this.write(session, journal, changed);
    await this.merge(links.place(journal.id, mayLink));
    if (mayLink.some(({ request }) => request.identity === null)) {
      await this.merge(links.adoptFollowers(journal.id));
    }
    await this.countOnce(session, mayLink);
  }

  /** Sees to the twins that these calls have made, whichever of a pair came first. */
  private async countOnce({ id, twins }: LiveSession, calls: CallFacts[]): Promise<void> {
    const { links, sessions } = this;
    const stale = new Set(sessionsWithTwinsOf(this.parts.db, id, calls));
    if (twins.isStale) stale.add(id);
    const joins = twins.joins.splice(0);
    for (const staleId of stale) {
      if (links.journal(staleId)?.sessionId !== staleId) continue;
      sessions.drop(staleId, { save: true });
      await this.deriveAgain(staleId);
      joins.push(...(await sessions.open(staleId)).twins.joins.splice(0));
    }
    await this.merge(joins.flatMap((join) => links.join(join.journalId, join.wireJournalId)));
  }

  private async merge(moves: Move[]): Promise<void> {
    const sessionIds = new Set(moves.flatMap(({ from, to }) => [from, to]));
    for (const id of sessionIds) this.sessions.drop(id, { save: true });
    for (const id of sessionIds) {
      const mergedInto = this.links.journal(id)?.sessionId ?? null;
      if (mergedInto === id) await this.deriveAgain(id);
      else this.removeRows(id, mergedInto);
    }
  }

  private async deriveAgain(sessionId: string): Promise<void> {
    this.parts.db.run(sql`UPDATE journals SET stamp = NULL WHERE sessionId = ${sessionId}`);
    this.write(await this.sessions.open(sessionId), null, []);
  }

  private removeRows(sessionId: string, mergedInto: string | null): void {
    deleteSessionRows(this.parts.db, sessionId);
    this.emit({ type: 'session-removed', sessionId, mergedInto });
  }

  private write(session: LiveSession, grown: JournalFacts | null, changed: CallFacts[]): void {
    const { sessions } = this;
    const { id: sessionId, trace, writer } = session;
    const counted = session.twins.counted(changed);
    trace.add(counted);
    const changes = trace.takeChanges(sessions.notesOf(session));
    // A session whose calls are all counted elsewhere has no rows, but its journals are indexed.
    if (!changes && [...session.journals.values()].every(({ calls }) => calls.length === 0)) {
      this.forget(sessionId);
      return;
    }
    const journals = grown && !writer.isOutdated ? [grown] : [...session.journals.values()];
    const prices = sessions.context.pricer.fingerprint;
    this.parts.db.transaction(() => {
      if (changes) writer.write(changes);
      else this.removeRows(sessionId, null);
      for (const { id, state, lastAt } of journals) {
        this.parts.db.run(sql`
          UPDATE journals SET indexedBytes = ${state.readBytes}, lastAt = ${lastAt},
            stamp = ${ROW_STAMP}, prices = ${prices} WHERE id = ${id}`);
      }
    });
    sessions.keep(session);

    if (!changes) return;
    const announced = counted.length > MAX_CALL_EVENTS ? [] : counted;
    for (const { id } of announced) this.emit({ type: 'call', sessionId, callId: id });
    if (announced.length === 0) this.emit({ type: 'session', sessionId });
  }
}
