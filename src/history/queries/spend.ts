import { journalIdOf } from '../../journal/files';
import type { SpendQuery, SpendReport, StoredSpend } from '../../model/rule-queries';
import { sql, type Sql } from '../index/database';
import type { History } from './history';

/** A session without an identity is most likely continued from one of its latest calls. */
const LATEST_KEYS = 12;

function spentIn([total = 0, totalCovered = 0, ofDay = 0, ofDayCovered = 0]: number[]) {
  return {
    total: { metered: total, subscription: totalCovered },
    today: { metered: ofDay, subscription: ofDayCovered },
  };
}

/** What history holds of the spend before a time, for the sessions that changed since a revision. */
export function spendBefore({ db }: History, query: SpendQuery): SpendReport {
  const { before, dayStart, changedSince } = query;
  const sum = (condition: Sql) =>
    sql`total(iif(${condition}, coalesce(calls.costUsd, calls.estimatedUsd), 0))`;
  const [metered, subscription] = [sql`billing = 'metered'`, sql`billing = 'subscription'`];
  const today = sql`calls.startedAt >= ${dayStart}`;
  const sums = (which: Sql) => sql`
    ${sum(sql`${which} AND ${metered}`)}, ${sum(sql`${which} AND ${subscription}`)},
    ${sum(sql`${which} AND ${today} AND ${metered}`)},
    ${sum(sql`${which} AND ${today} AND ${subscription}`)}`;
  const rows = db.lists(sql`
    SELECT sessions.id, title, lastActiveAt,
      ${sums(sql`source = 'wire' AND calls.startedAt < ${before}`)},
      ${sums(sql`source = 'transcript'`)}
    FROM sessions LEFT JOIN calls ON sessionId = sessions.id
    WHERE sessions.revision > ${changedSince} GROUP BY sessions.id`);

  const sessions = rows.map(([id = '', title, lastAt, ...amounts]): StoredSpend => {
    const journals = db.lists(
      sql`SELECT id, peer FROM journals WHERE sessionId = ${id} ORDER BY lastAt`,
    );
    const peer = journals.at(-1)?.[1];
    const keys = sql`
      SELECT key FROM threadKeys JOIN journals ON id = journalId
      WHERE sessionId = ${id} AND peer IS NOT NULL ORDER BY at DESC LIMIT ${LATEST_KEYS}`;
    return {
      names: [...journals.map(([journalId]) => String(journalId)), ...(peer ? db.texts(keys) : [])],
      peerName: typeof peer === 'string' ? journalIdOf(peer) : null,
      title: String(title),
      lastAt: Number(lastAt),
      spent: spentIn(amounts.slice(0, 4).map(Number)),
      uncaptured: spentIn(amounts.slice(4).map(Number)),
    };
  });
  const running = db.number(sql`
    SELECT 1 FROM sessions CROSS JOIN calls ON sessionId = sessions.id
    WHERE hasOpenCall AND outcome = 'running' AND calls.startedAt < ${before} LIMIT 1`);
  const revision = db.number(sql`SELECT max(revision) FROM sessions`) ?? 0;
  return { sessions, isUnsettled: running !== null, revision };
}
