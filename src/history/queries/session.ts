import type { Filter } from '../../filter';
import type { SessionDetail, SessionMatches } from '../../model/api';
import { sql } from '../index/database';
import { callFilter, toolCallFilter } from './filter-sql';
import { requireSession, type History } from './history';
import { scanJournals, type ScanOptions } from './scan';
import { toSession, VIEWS } from './views';

export function sessionDetail(history: History, id: string, since = 0): SessionDetail {
  const { db } = history;
  const session = requireSession(history, id);
  const delta = since >= session.baseRevision && since <= session.revision;
  const all = sql`WHERE sessionId = ${session.id}`;
  const changed = sql`${all} AND revision > ${delta ? since : 0}`;
  return {
    session: toSession(session),
    agents: VIEWS.agents.select(db, sql`${all} ORDER BY startedAt, parentId IS NOT NULL, id`),
    turns: VIEWS.turns.select(db, sql`${all} ORDER BY startedAt`),
    calls: VIEWS.calls.select(db, sql`${changed} ORDER BY startedAt, rowid`),
    toolCalls: VIEWS.toolCalls.select(db, sql`${changed} ORDER BY startedAt, callId, inputBlock`),
    revision: String(session.revision),
    delta,
  };
}

/** The rows of a session's timeline that meet a filter. */
export async function sessionMatches(
  history: History,
  id: string,
  filter: Filter,
  options: ScanOptions,
): Promise<SessionMatches> {
  const within = sql`sessions.id = ${requireSession(history, id).id}`;
  const scanned = await scanJournals(history, filter, within, options);
  const callIds = history.db.texts(sql`
    SELECT calls.id FROM sessions JOIN calls ON calls.sessionId = sessions.id
    WHERE ${within} AND ${callFilter(filter, scanned)}`);
  const toolCallIds = history.db.texts(sql`
    SELECT toolCalls.id FROM sessions JOIN toolCalls ON toolCalls.sessionId = sessions.id
      JOIN calls ON calls.id = toolCalls.callId
    WHERE ${within} AND ${toolCallFilter(filter, scanned)}`);

  // A tool has no cost of its own, and whoever names a tool wants that tool's rows.
  const asks = (key: string) => filter.some((term) => term.key === key && !term.negated);
  return { callIds: asks('tool') ? [] : callIds, toolCallIds: asks('cost') ? [] : toolCallIds };
}
