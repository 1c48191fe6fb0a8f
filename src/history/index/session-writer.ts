import { anchorsOf } from '../../code/prints';
import { offeredKeysOf } from '../../facts/facts';
import { replyKeyOf } from '../../facts/twins';
import { baseName } from '../../model/format';
import { QUOTA_DAYS } from '../../model/quota';
import { DAY } from '../../model/units';
import type { CallRows } from '../../trace/call-rows';
import type { TraceChanges, TraceFold } from '../../trace/fold';
import { isSameJson } from '../../util/json';
import { listOf, raw, sql, type Database } from './database';
import { Rollups } from './rollups';
import {
  agents,
  calls,
  edits,
  limitReadings,
  SESSION_PARTS,
  sessions,
  threadKeys,
  toolCalls,
  turns,
} from './schema';

interface Stamp {
  sessionId: string;
  revision: number;
}

let lastRevision = 0;

/** Follows the clock, so that a revision from before a restart is never mistaken for a new one. */
export function nextRevision(): number {
  lastRevision = Math.max(lastRevision + 1, Date.now());
  return lastRevision;
}

export function deleteSessionRows(db: Database, sessionId: string): void {
  db.run(sql`DELETE FROM sessions WHERE id = ${sessionId}`);
  for (const { name } of SESSION_PARTS) {
    db.run(sql`DELETE FROM ${raw(name)} WHERE sessionId = ${sessionId}`);
  }
}

/** Writes the changes of one session's trace to the index. */
export class SessionWriter {
  private readonly rollups = new Rollups();
  /** The revision of its last write that a delta cannot describe. Null before its first write. */
  private baseRevision: number | null = null;

  constructor(
    private readonly db: Database,
    private readonly trace: TraceFold,
    /** The index's rows are not those of the trace as it was loaded, so all must be written. */
    public isOutdated: boolean,
  ) {}

  /** Takes changes into the sums that it keeps. */
  count({ calls: changed }: TraceChanges): void {
    for (const { before, after } of changed) {
      if (before) this.rollups.add(before, -1);
      this.rollups.add(after, 1);
    }
  }

  write(changes: TraceChanges): void {
    const { db } = this;
    const { session } = changes;
    const stamp = { sessionId: session.id, revision: nextRevision() };
    this.count(changes);
    if (this.isOutdated) {
      this.writeAll(stamp);
    } else {
      if (this.baseRevision === null) this.resume(stamp);
      this.writeChanges(changes, stamp);
    }
    this.rollups.write(db);
    const baseRevision = this.baseRevision ?? stamp.revision;
    sessions.put(db, { ...session, revision: stamp.revision, baseRevision });
    this.isOutdated = false;
  }

  private writeAll(stamp: Stamp): void {
    deleteSessionRows(this.db, stamp.sessionId);
    for (const rows of this.trace.calls) this.writeCall(undefined, rows, stamp);
    for (const agent of this.trace.agents.values()) agents.put(this.db, { ...agent, ...stamp });
    this.baseRevision = stamp.revision;
  }

  /** Takes over rows that were written earlier, when tools that had no result may have been running. */
  private resume(stamp: Stamp): void {
    const { db } = this;
    this.baseRevision = db.number(
      sql`SELECT baseRevision FROM sessions WHERE id = ${stamp.sessionId}`,
    );
    for (const rows of this.trace.rows.values()) {
      for (const toolCall of rows.toolCalls) {
        if (toolCall.resultCallId === null) toolCalls.put(db, { ...toolCall, ...stamp });
      }
    }
  }

  private writeChanges(changes: TraceChanges, stamp: Stamp): void {
    const { db } = this;
    const { sessionId } = stamp;
    const remove = (table: string, ids: string[]) => {
      if (ids.length === 0) return;
      db.run(
        sql`DELETE FROM ${raw(table)} WHERE sessionId = ${sessionId} AND id IN ${listOf(ids)}`,
      );
    };
    const keptTools = new Set(changes.calls.flatMap(({ after }) => toolIdsOf(after)));
    const formerTools = changes.calls.flatMap(({ before }) => toolIdsOf(before));
    const lostTools = formerTools.filter((id) => !keptTools.has(id));
    const lostTurns = changes.calls.flatMap(({ before, after }) => {
      return before?.turn && !after.turn ? before.turn.id : [];
    });
    remove(toolCalls.name, lostTools);
    remove(turns.name, lostTurns);
    remove(agents.name, changes.removedAgentIds);
    // A delta has every agent, but cannot say that a turn or a tool call is gone.
    if (lostTools.length + lostTurns.length > 0) this.baseRevision = stamp.revision;

    for (const { before, after } of changes.calls) this.writeCall(before, after, stamp);
    for (const agent of changes.agents) agents.put(db, { ...agent, ...stamp });
  }

  private writeCall(before: CallRows | undefined, after: CallRows, stamp: Stamp): void {
    const { db } = this;
    const { call, turn, facts } = after;
    if (!isSameJson(call, before?.call) || before?.facts.replyId !== facts.replyId) {
      calls.put(db, { ...call, ...stamp, replyKey: replyKeyOf(facts.replyId) });
    }
    if (turn && !isSameJson(turn, before?.turn)) turns.put(db, { ...turn, ...stamp });
    for (const [at, toolCall] of after.toolCalls.entries()) {
      if (!isSameJson(toolCall, before?.toolCalls[at]))
        toolCalls.put(db, { ...toolCall, ...stamp });
    }
    this.writeEdits(before, after, stamp);
    const { limits: readings, startedAt, request, journalId } = facts;
    const hasNewKeys = before?.facts.replyId !== facts.replyId;
    if (hasNewKeys && request.identity === null && request.kind === 'step') {
      for (const key of offeredKeysOf(facts)) threadKeys.put(db, { key, journalId, at: startedAt });
    }
    const isShown = readings.length > 0 && startedAt > Date.now() - QUOTA_DAYS * DAY;
    if (isShown && !isSameJson(readings, before?.facts.limits)) {
      limitReadings.put(db, { sessionId: stamp.sessionId, callId: call.id, startedAt, readings });
    }
  }

  private writeEdits(before: CallRows | undefined, after: CallRows, { sessionId }: Stamp): void {
    for (const [at, { id: toolCallId, callId }] of after.toolCalls.entries()) {
      const { prints = [] } = after.facts.toolUses[at] ?? {};
      const isWritten =
        before?.toolCalls[at]?.id === toolCallId && before.facts.toolUses[at]?.prints === prints;
      if (isWritten) continue;
      for (const [place, { path, print }] of prints.entries()) {
        const anchors = anchorsOf(print);
        const name = baseName(path).toLowerCase();
        edits.put(this.db, { sessionId, toolCallId, place, callId, name, path, anchors, print });
      }
    }
  }
}

function toolIdsOf(rows: CallRows | undefined): string[] {
  return rows?.toolCalls.map(({ id }) => id) ?? [];
}
