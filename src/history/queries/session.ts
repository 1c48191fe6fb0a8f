import type { Filter } from '../../filter';
import type { SessionDetail, SessionMatches } from '../../model/api';
import { sql } from '../index/database';
import { timelineCallFilter, toolCallFilter } from './filter-sql';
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
    turns: VIEWS.turns.select(db, sql`${changed} ORDER BY startedAt`),
    calls: VIEWS.calls.select(db, sql`${changed} ORDER BY startedAt, rowid`),
    toolCalls: VIEWS.toolCalls.select(db, sql`${changed} ORDER BY startedAt, callId, inputBlock`),
    revision: String(session.revision),
    delta,
  };
}

/** The calls and the tool calls of a session that meet a filter, each judged by itself. */
export async function matchingWork(
  history: History,
  id: string,
  filter: Filter,
  options: ScanOptions,
): Promise<SessionMatches> {
  const within = sql`sessions.id = ${requireSession(history, id).id}`;
  const scanned = await scanJournals(history, filter, within, options);
  const callIds = history.db.texts(sql`
    SELECT calls.id FROM sessions JOIN calls ON calls.sessionId = sessions.id
    WHERE ${within} AND ${timelineCallFilter(filter, scanned)}`);
  const toolCallIds = history.db.texts(sql`
    SELECT toolCalls.id FROM sessions JOIN toolCalls ON toolCalls.sessionId = sessions.id
      JOIN calls ON calls.id = toolCalls.callId
    WHERE ${within} AND ${toolCallFilter(filter, scanned)}`);

  // Whoever names a tool wants that tool's rows.
  return { callIds: asks(filter, 'tool') ? [] : callIds, toolCallIds };
}

function asks(filter: Filter, key: string): boolean {
  return filter.some((term) => term.key === key && !term.negated);
}

/** The rows of a session's timeline that meet a filter. A tool has no cost of its own. */
export async function sessionMatches(
  history: History,
  id: string,
  filter: Filter,
  options: ScanOptions,
): Promise<SessionMatches> {
  const matches = await matchingWork(history, id, filter, options);
  return asks(filter, 'cost') ? { ...matches, toolCallIds: [] } : matches;
}
