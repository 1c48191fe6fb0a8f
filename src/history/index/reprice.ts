import { pricedFieldsOf, type ChargedCall } from '../../facts/price';
import { NONE } from '../../model/analytics';
import type { Pricer } from '../../pricing';
import { listOf, raw, sql, type Database } from './database';
import { ROW_STAMP, type LiveSessionParts } from './live-sessions';
import { SLOT, type CallPlace } from './rollups';
import { nextRevision } from './session-writer';

const SET_PRICE = `UPDATE calls SET costUsd = ?, estimatedUsd = ?, partial = ?
  WHERE id = ? AND journalId = ? AND model IS ? AND contextWindow IS ?`;

/** The fields of `Totals` that depend on prices, and their sums over calls. */
const PRICED_TOTALS = {
  costUsd: 'sum(calls.costUsd)',
  subscriptionUsd: "sum(iif(billing = 'subscription', calls.costUsd, NULL))",
  estimatedUsd: 'sum(calls.estimatedUsd)',
  unpricedCalls: 'sum(calls.input IS NOT NULL AND calls.costUsd IS NULL)',
  partialCalls: 'sum(partial)',
};

/** The row of `callRollups` that a call counts in. */
const ROLLUP_PLACE: Record<keyof CallPlace, string> = {
  sessionId: 'sessionId',
  slot: `CAST(calls.startedAt / ${SLOT} AS INTEGER) * ${SLOT}`,
  worktree: `coalesce(calls.worktree, '${NONE}')`,
  branch: `coalesce(calls.branch, '${NONE}')`,
  model: `coalesce(calls.model, '${NONE}')`,
  subagent: `(SELECT iif(parentId IS NULL, '${NONE}', name) FROM agents
    WHERE agents.sessionId = calls.sessionId AND agents.id = agentId)`,
};

/** The sessions whose rows are right but for their prices, the latest last. */
export function mispricedSessionIds(db: Database, { fingerprint }: Pricer): string[] {
  return db.texts(sql`
    SELECT sessionId FROM journals GROUP BY sessionId
    HAVING min(stamp IS ${ROW_STAMP}) AND max(prices IS NOT ${fingerprint}) ORDER BY max(lastAt)`);
}

/**
 * Prices sessions again from their stored metering, with no trace derived. It gives those that it
 * could. One that lacks its facts, or has a call that is now booked to another model, stays
 * mispriced and is derived again like any other that is behind.
 */
export function reprice(parts: LiveSessionParts, sessionIds: string[], pricer: Pricer): string[] {
  const { db } = parts;
  const repriced = sessionIds.filter((id) => repriceCalls(parts, id, pricer));
  const chosen = listOf(repriced);
  const revision = nextRevision();
  sumInto(db, 'sessions', { id: 'sessionId' }, repriced);
  sumInto(db, 'agents', { sessionId: 'sessionId', id: 'agentId' }, repriced);
  sumInto(db, 'callRollups', ROLLUP_PLACE, repriced);
  db.run(
    sql`UPDATE sessions SET revision = ${revision}, baseRevision = ${revision} WHERE id IN ${chosen}`,
  );
  db.run(sql`UPDATE journals SET prices = ${pricer.fingerprint} WHERE sessionId IN ${chosen}`);
  return repriced;
}

function repriceCalls({ db, links, files }: LiveSessionParts, sessionId: string, pricer: Pricer) {
  const journals = links.journalsOf(sessionId);
  // It may have had a new call meanwhile, which wrote all its rows again.
  if (journals.every(({ prices }) => prices === pricer.fingerprint)) return false;
  // Where this stops halfway, the calls are at neither the old prices nor the new.
  db.run(sql`UPDATE journals SET prices = NULL WHERE sessionId = ${sessionId}`);
  let pricedRows = 0;
  for (const { id, stamp, indexedBytes } of journals) {
    const stored = files.readCharges(id);
    if (stamp !== ROW_STAMP || stored?.state.readBytes !== indexedBytes) return false;
    for (const call of stored.charges) pricedRows += setPrice(db, id, call, pricer);
  }
  return pricedRows === db.number(sql`SELECT count(*) FROM calls WHERE sessionId = ${sessionId}`);
}

/** Gives 0 where the call has no row, as a twin has none, or more than its price would change. */
function setPrice(db: Database, journalId: string, call: ChargedCall, pricer: Pricer): number {
  // `Indexer.catchUp` took the stamp from each session that has a running call.
  const hasEnded = true;
  const priced = pricedFieldsOf(call, hasEnded, pricer);
  const { costUsd, estimatedUsd, partial, model, contextWindow } = priced;
  const values = [costUsd, estimatedUsd, Number(partial), call.id, journalId, model, contextWindow];
  db.run({ text: SET_PRICE, values });
  return db.changedRows;
}

/** `key` gives, for each of the table's key columns, its value for a call. */
function sumInto(db: Database, table: string, key: Record<string, string>, sessionIds: string[]) {
  const named = (values: Record<string, string>) =>
    Object.entries(values).map(([column, value]) => `${value} AS new_${column}`);
  const paired = (values: Record<string, string>) =>
    Object.keys(values).map((column) => `${column} = new_${column}`);
  const groups = Object.keys(key).map((column) => `new_${column}`);
  db.run(sql`
    UPDATE ${raw(table)} SET ${raw(paired(PRICED_TOTALS).join())}
    FROM (
      SELECT ${raw([...named(key), ...named(PRICED_TOTALS)].join())} FROM calls
      WHERE sessionId IN ${listOf(sessionIds)} GROUP BY ${raw(groups.join())}
    ) WHERE ${raw(paired(key).join(' AND '))}`);
}
