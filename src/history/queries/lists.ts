import type { Filter } from '../../filter';
import type { CallList, Page, SessionList, SessionListing } from '../../model/api';
import { sumOf, type Tally } from '../../model/shares';
import { totalTokens } from '../../model/usage';
import { TALLY } from '../analytics/measures';
import { sessionsBehind } from '../analytics/selection';
import { sharesOf, type Choice } from '../analytics/shares';
import { raw, sql, type Database, type Sql, type SqlValue } from '../index/database';
import { calls, sessions } from '../index/schema';
import { readCursor, writeCursor } from './cursor';
import { callFilter, sessionFilter } from './filter-sql';
import type { History } from './history';
import { workspaceNamerOf } from './observed';
import { scanJournals, type ScanOptions } from './scan';
import { toCall, toSession } from './views';

export const SESSION_SORTS = {
  /** As `started`, but those that need the user count as the newest. */
  attention: "sessions.startedAt * iif(coalesce(sessions.attention, 'null') = 'null', 1, 2)",
  started: 'sessions.startedAt',
  active: 'sessions.lastActiveAt',
  title: 'lower(sessions.title)',
  cost: 'coalesce(sessions.costUsd, -1)',
  tokens: 'sessions.input + sessions.cacheRead + sessions.cacheWrite + sessions.output',
  calls: 'sessions.callCount',
  tools: 'sessions.toolCallCount',
  client: 'lower(sessions.client)',
  workspace: "lower(coalesce(sessions.workspace, ''))",
  duration: 'sessions.lastActiveAt - sessions.startedAt',
};

export const CALL_SORTS = {
  started: 'calls.startedAt',
  cost: 'coalesce(calls.costUsd, -1)',
  duration: 'coalesce(calls.durationMs, -1)',
};

export interface ListQuery extends ScanOptions {
  filter: Filter;
  limit: number;
  cursor?: string;
  order: 'asc' | 'desc';
}

/** These sorts follow the figures that are shown. */
const SHARE_SORTS: Partial<Record<keyof typeof SESSION_SORTS, (share: Tally) => number>> = {
  cost: ({ costUsd }) => costUsd ?? -1,
  tokens: ({ usage }) => totalTokens(usage),
  calls: ({ callCount }) => callCount,
  tools: ({ toolCallCount }) => toolCallCount,
};

type SessionQuery = ScanOptions & Choice;

/** The sessions that a query leaves, each with its share if only some calls are chosen. */
async function matchingSessions(history: History, query: SessionQuery) {
  const { db } = history;
  const within = sql`listed AND ${sessionsBehind(query.selection) ?? 1}`;
  const scanned = await scanJournals(history, query.filter, within, query);
  const rows = db.lists(sql`
    SELECT id, callCount FROM sessions WHERE ${within} AND ${sessionFilter(query.filter, scanned)}`);
  const shares = sharesOf(db, query);
  // A session can meet each term with another call, or span a period and make no call in it.
  const ids = rows
    .filter(([id, callCount]) => !shares || shares.has(String(id)) || callCount === 0)
    .map(([id]) => String(id));
  return { ids, shareOf: shares && ((id: string) => shares.get(id) ?? sumOf([])) };
}

export async function matchingSessionIds(history: History, query: SessionQuery) {
  return (await matchingSessions(history, query)).ids;
}

export async function listSessions(
  history: History,
  query: ListQuery & SessionQuery & { sort: keyof typeof SESSION_SORTS },
): Promise<SessionList> {
  const { db } = history;
  // A filter may read every call, so it is worked out once, for both the page and the sums.
  const { ids, shareOf } = await matchingSessions(history, query);
  const rankOf = SHARE_SORTS[query.sort];
  const ranks = ids.map((id) => [id, shareOf && rankOf ? rankOf(shareOf(id)) : null] as const);
  const from = sql`json_each(${JSON.stringify(Object.fromEntries(ranks))}) chosen
    CROSS JOIN sessions WHERE sessions.id = chosen.key`;
  const { rows, ...page } = pageOf(db, query, {
    columns: sessions.columns,
    from,
    sort: raw(shareOf && rankOf ? 'chosen.value' : SESSION_SORTS[query.sort]),
    id: raw('sessions.id'),
  });

  const nameOf = workspaceNamerOf(db);
  const listings = rows.map((row): SessionListing => {
    const session = toSession(sessions.decode(row));
    const workspaceName = session.workspace && nameOf(session.workspace);
    return { ...session, workspaceName, share: shareOf?.(session.id) };
  });
  const [[pinned, ...whole] = []] = db.lists(sql`
    SELECT total(pinned), ${TALLY.columns} FROM (SELECT sessions.* FROM ${from}) sums`);
  const wholeSum = TALLY.read(whole);
  const sum = shareOf ? sumOf(ids.map(shareOf)) : wholeSum;
  return { sessions: listings, ...page, pinnedCount: Number(pinned), sum, wholeSum };
}

const QUESTION = raw(`coalesce(
  (SELECT description FROM agents WHERE sessionId = calls.sessionId AND id = calls.agentId),
  (SELECT prompt FROM turns WHERE sessionId = calls.sessionId AND id = calls.turnId), '')`);

export async function listCalls(
  history: History,
  query: ListQuery & { sort: keyof typeof CALL_SORTS; within: Sql },
): Promise<CallList> {
  const scanned = await scanJournals(history, query.filter, raw('1'), query);
  const { rows, ...page } = pageOf(history.db, query, {
    columns: sql`sessions.title, ${QUESTION}, ${calls.columns}`,
    from: sql`calls JOIN sessions ON sessions.id = calls.sessionId
      WHERE ${query.within} AND ${callFilter(query.filter, scanned)}`,
    sort: raw(CALL_SORTS[query.sort]),
    id: raw('calls.id'),
  });
  const listings = rows.map(([title, question, ...row]) => ({
    ...toCall(calls.decode(row)),
    sessionTitle: String(title),
    question: String(question),
  }));
  return { calls: listings, ...page };
}

interface Selection {
  columns: Sql;
  /** The tables and a WHERE clause. */
  from: Sql;
  sort: Sql;
  id: Sql;
}

function pageOf(
  db: Database,
  { limit, cursor, order }: ListQuery,
  { columns, from, sort, id }: Selection,
): Page & { rows: SqlValue[][] } {
  const position = cursor === undefined ? null : readCursor(cursor);
  const beyond = raw(order === 'desc' ? '<' : '>');
  const after = position ? sql`(${sort}, ${id}) ${beyond} (${position[0]}, ${position[1]})` : 1;
  const found = db.lists(sql`
    SELECT ${sort}, ${id}, ${columns} FROM ${from} AND ${after}
    ORDER BY ${sort} ${raw(order)}, ${id} ${raw(order)} LIMIT ${limit + 1}`);

  const [lastValue, lastId] = found[limit - 1] ?? [];
  return {
    rows: found.slice(0, limit).map((row) => row.slice(2)),
    total: db.number(sql`SELECT count(*) FROM ${from}`) ?? 0,
    next: found.length > limit ? writeCursor(lastValue as number | string, String(lastId)) : null,
  };
}
