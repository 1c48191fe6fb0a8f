import { TALLY } from '../history/analytics/measures';
import { callAsSums } from '../history/analytics/shares';
import { listOf, sql, type Database, type Sql } from '../history/index/database';
import type { CostedTurn } from '../model/code';
import { toTimestamp } from '../model/units';

type TurnName = Pick<CostedTurn, 'sessionId' | 'turnId'>;

export interface PlacedTurn extends CostedTurn {
  /** That of its last call, since a turn may begin by making a branch. */
  branch: string | null;
}

export function turnKeyOf({ sessionId, turnId }: TurnName): string {
  return `${sessionId} ${turnId ?? ''}`;
}

/** Every turn of some sessions, oldest first. The calls that belong to no turn make one without an id. */
export function turnsOfSessions(db: Database, sessionIds: Iterable<string>): PlacedTurn[] {
  return turnsOfCalls(db, sql`sessionId IN ${listOf(sessionIds)}`);
}

export function turnsNamed(db: Database, names: TurnName[]): PlacedTurn[] {
  const sessionIds = listOf(new Set(names.map(({ sessionId }) => sessionId)));
  const turnIds = listOf(new Set(names.map(({ turnId }) => turnId ?? '')));
  return turnsOfCalls(db, sql`sessionId IN ${sessionIds} AND coalesce(turnId, '') IN ${turnIds}`);
}

function turnsOfCalls(db: Database, condition: Sql): PlacedTurn[] {
  // With one max() in a query, SQLite takes a plain column from the row that has the maximum.
  const rows = db.lists(sql`
    SELECT sums.sessionId, turnId, sessions.client, turns.prompt, sums.branch,
      coalesce(turns.startedAt, sessions.startedAt) AS began, max(sums.startedAt),
      json_group_array(DISTINCT sums.model) FILTER (WHERE kind = 'step'), ${TALLY.columns}
    FROM (
      SELECT ${callAsSums()}, turnId, branch, startedAt, kind FROM calls
      WHERE kind != 'other' AND ${condition}) sums
    CROSS JOIN sessions ON sessions.id = sums.sessionId
    LEFT JOIN turns ON turns.sessionId = sums.sessionId AND turns.id = turnId
    GROUP BY 1, 2 ORDER BY began, turnId`);
  return rows.map(([sessionId, turnId, client, prompt, branch, began, , models, ...values]) => ({
    sessionId: String(sessionId),
    turnId: turnId === null ? null : String(turnId),
    client: String(client),
    models: JSON.parse(String(models)) as string[],
    prompt: String(prompt ?? ''),
    branch: branch === null ? null : String(branch),
    startedAt: toTimestamp(Number(began)),
    ...TALLY.read(values),
  }));
}
