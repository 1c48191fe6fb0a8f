import { promptOf, replyOf } from '../../facts/parse';
import type { JournalReader, StoredCall } from '../../journal/reader';
import type { Prompt, Reply } from '../../model/message';
import type { FoldContext } from '../../trace/fold';
import { listOf, sql, type Database } from '../index/database';
import type { LiveSessions } from '../index/live-sessions';
import type { OpenJournals } from '../index/open-journals';
import { calls, sessions, type CallRow, type SessionRow } from '../index/schema';

/** What queries read: the index for rows, sessions for facts, and the journals for bodies. */
export interface History {
  db: Database;
  openJournals: OpenJournals;
  sessions: LiveSessions;
  context: () => FoldContext;
}

export class NotFoundError extends Error {}

/** Takes the id of a session, or of one that was merged into it. */
export function requireSession({ db }: History, id: string): SessionRow {
  const [row] = sessions.select(
    db,
    sql`WHERE id = (SELECT sessionId FROM journals WHERE journals.id = ${id})`,
  );
  if (!row) throw new NotFoundError(`There is no session with the id "${id}".`);
  return row;
}

export function findCall({ db }: History, id: string | null): CallRow | undefined {
  return calls.select(db, sql`WHERE id = ${id}`)[0];
}

export function requireCall(history: History, id: string): CallRow {
  const row = findCall(history, id);
  if (!row) throw new NotFoundError(`There is no call with the id "${id}".`);
  return row;
}

export function callsOf({ db }: History, sessionId: string): CallRow[] {
  return calls.select(db, sql`WHERE sessionId = ${sessionId} ORDER BY startedAt, rowid`);
}

/** Reads bodies for the length of one query, opening each journal once. */
export class Bodies {
  private readonly readers = new Map<string, JournalReader>();

  constructor(private readonly history: History) {}

  async stored({ id, journalId }: CallRow): Promise<StoredCall> {
    const reader = this.readers.get(journalId) ?? (await this.history.openJournals.open(journalId));
    this.readers.set(journalId, reader);
    const call = reader.calls.get(id);
    if (!call) throw new NotFoundError(`The journal no longer holds the call "${id}".`);
    return call;
  }

  async prompt(call: CallRow | undefined): Promise<Prompt | null> {
    return call ? promptOf(await this.stored(call)) : null;
  }

  async reply(call: CallRow): Promise<Reply | null> {
    return replyOf(await this.stored(call));
  }
}

/** The sessions that some journals are part of, oldest first. */
export function sessionIdsOf({ db }: History, journalIds: Iterable<string>): string[] {
  return db.texts(sql`
    SELECT sessionId FROM journals WHERE id IN ${listOf(journalIds)}
    GROUP BY sessionId ORDER BY min(firstAt)`);
}
