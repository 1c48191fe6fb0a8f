import { SAME_SESSION_GAP } from '../../clients/identity';
import type { CallFacts } from '../../facts/facts';
import { journalIdOf } from '../../journal/files';
import { listOf, sql, type Database } from './database';
import { journals, threadKeys, type JournalRow } from './schema';

/** Journals that went from one session to another. */
export interface Move {
  from: string;
  to: string;
}

/** Works out which journals make one session, in whatever order they are indexed. */
export class Links {
  constructor(private readonly db: Database) {}

  journal(id: string): JournalRow | undefined {
    return journals.select(this.db, sql`WHERE id = ${id}`)[0];
  }

  journalIdsOf(sessionId: string): string[] {
    return this.db.texts(sql`SELECT id FROM journals WHERE sessionId = ${sessionId}`);
  }

  journalsOf(sessionId: string): JournalRow[] {
    return journals.select(this.db, sql`WHERE sessionId = ${sessionId}`);
  }

  /** Notes a journal that is new or has new calls, and hangs it under its parent. */
  place(id: string, calls: CallFacts[]): Move[] {
    const [first] = calls;
    // A parent header may come on any call.
    const parent = calls.find(({ request }) => request.parentIdentity)?.request.parentIdentity;
    const known = this.journal(id);
    const isSettled = known && (known.peer !== null || known.parentKey !== null || !parent);
    if (!first || isSettled) return [];

    const row = known ?? describe(id, first);
    if (row.peer === null)
      row.parentKey = parent ? journalIdOf(parent) : this.noteSource(row, first);
    journals.put(this.db, row);
    return this.link(row);
  }

  /** Takes in the journals that were indexed before the one they follow from. */
  adoptFollowers(id: string): Move[] {
    const leader = this.journal(id);
    if (!leader) return [];
    const { peer, firstAt, lastAt } = leader;
    const followerIds = this.db.texts(sql`
      SELECT id FROM journals WHERE parentKey = ${id} AND parentId IS NULL
      UNION SELECT id FROM journals
        WHERE ${peer} IS NOT NULL AND parentId IS NOT ${id} AND parentKey IS NOT NULL AND EXISTS
          (SELECT 1 FROM threadKeys WHERE journalId = ${id} AND key = parentKey)
      UNION SELECT id FROM journals
        WHERE ${peer} IS NULL AND parentId IS NOT ${id} AND firstAt >= ${firstAt}
          AND parentKey IN (SELECT key FROM threadKeys WHERE journalId = ${id})
      UNION SELECT id FROM journals
        WHERE peer = ${peer} AND parentId IS NULL
          AND firstAt > ${firstAt} AND firstAt <= ${lastAt + SAME_SESSION_GAP}`);
    return followerIds.flatMap((followerId) => {
      const follower = this.journal(followerId);
      return follower ? this.link(follower) : [];
    });
  }

  /** Makes one session of two that have a call in common. */
  join(id: string, otherId: string): Move[] {
    const [from, to] = [this.journal(id)?.sessionId, this.journal(otherId)?.sessionId];
    if (from === undefined || to === undefined || from === to) return [];
    this.db.run(sql`UPDATE journals SET parentId = ${otherId} WHERE id = ${from}`);
    this.db.run(sql`UPDATE journals SET sessionId = ${to} WHERE sessionId = ${from}`);
    return [{ from, to }];
  }

  remove(ids: string[]): void {
    this.db.run(sql`DELETE FROM journals WHERE id IN ${listOf(ids)}`);
    this.db.run(sql`DELETE FROM copies WHERE journalId IN ${listOf(ids)}`);
    this.db.run(sql`DELETE FROM threadKeys WHERE journalId IN ${listOf(ids)}`);
  }

  /**
   * A detached side call belongs to the thread that its source began last. Threads are filed under
   * their source's key, and this gives the key that a detached call waits under.
   */
  private noteSource({ id, firstAt }: JournalRow, { request }: CallFacts): string | null {
    const { sourceKey: key, isDetached } = request;
    if (key === null || isDetached) return key;
    threadKeys.put(this.db, { key, journalId: id, at: firstAt });
    return null;
  }

  private link(row: JournalRow): Move[] {
    const parent = this.journal(this.findParentId(row) ?? '');
    if (!parent || parent.id === row.parentId) return [];
    const moving = this.db.texts(sql`
      WITH RECURSIVE below (id) AS (
        VALUES (${row.id})
        UNION SELECT journals.id FROM journals JOIN below ON parentId = below.id
          WHERE sessionId = ${row.sessionId}
      ) SELECT id FROM below`);
    if (moving.includes(parent.id)) return [];

    this.db.run(sql`UPDATE journals SET parentId = ${parent.id} WHERE id = ${row.id}`);
    if (parent.sessionId === row.sessionId) return [];
    this.db.run(
      sql`UPDATE journals SET sessionId = ${parent.sessionId} WHERE id IN ${listOf(moving)}`,
    );
    return [{ from: row.sessionId, to: parent.sessionId }];
  }

  private findParentId({ id, peer, parentKey, firstAt }: JournalRow): string | null | undefined {
    const [continued] = this.db.texts(sql`
      SELECT journalId FROM threadKeys
      WHERE key = ${parentKey} AND journalId != ${id} AND at <= ${firstAt} ORDER BY at DESC LIMIT 1`);
    if (peer === null) return continued ?? parentKey;
    const [recent] = this.db.texts(sql`
      SELECT id FROM journals
      WHERE peer = ${peer} AND firstAt < ${firstAt} AND lastAt >= ${firstAt - SAME_SESSION_GAP}
      ORDER BY firstAt DESC LIMIT 1`);
    return continued ?? recent;
  }
}

function describe(id: string, { request, startedAt }: CallFacts): JournalRow {
  return {
    id,
    sessionId: id,
    parentId: null,
    parentKey: request.peer === null ? null : request.parentKey,
    peer: request.peer,
    firstAt: startedAt,
    lastAt: startedAt,
    indexedBytes: 0,
    stamp: null,
    prices: null,
  };
}
