import { NONE, type Selection } from '../../model/analytics';
import type { EpochMs } from '../../model/units';
import { allOf, raw, sql, type Sql } from '../index/database';
import { SLOT, slotOf } from '../index/rollups';

export const WORKSPACE = sql`coalesce(sessions.workspace, ${NONE})`;
export const REPOSITORY = sql`coalesce(sessions.repository, ${NONE})`;

/** The period of a selection, widened to whole slots. */
export function boundsOf({ since, until }: Selection): { since?: EpochMs; until?: EpochMs } {
  return {
    since: since === undefined ? undefined : slotOf(Date.parse(since)),
    until: until === undefined ? undefined : slotOf(Date.parse(until) + SLOT - 1),
  };
}

/** A session that was merged into another keeps its id as an alias. */
function idOfSession(id: string): Sql {
  return sql`SELECT journals.sessionId FROM journals WHERE journals.id = ${id}`;
}

/** The conditions on a row's `sessionId`, and on its time, which any table of history has. */
export function inSessionsAndPeriod(selection: Selection, time: Sql): Sql {
  const { since, until } = boundsOf(selection);
  const { session, workspace, repository, client } = selection;
  const ofSession = [
    ...(session === undefined ? [] : [sql`sessions.id = (${idOfSession(session)})`]),
    ...(workspace === undefined ? [] : [sql`${WORKSPACE} = ${workspace}`]),
    ...(repository === undefined ? [] : [sql`${REPOSITORY} = ${repository}`]),
    ...(client === undefined ? [] : [sql`sessions.client = ${client}`]),
  ];
  const sessionIds = sql`SELECT sessions.id FROM sessions WHERE ${allOf(ofSession)}`;
  return allOf([
    ...(since === undefined ? [] : [sql`${time} >= ${since}`]),
    ...(until === undefined ? [] : [sql`${time} < ${until}`]),
    // The plus keeps SQLite from reading a whole workspace for each step of time.
    ...(ofSession.length === 0 ? [] : [sql`+sessionId IN (${sessionIds})`]),
  ]);
}

/** A condition over `toolRollups` where the selection names a tool, and else over either table. */
export function selected(selection: Selection): Sql {
  const names = (['worktree', 'branch', 'model', 'subagent', 'tool'] as const).flatMap((column) => {
    const name = selection[column];
    return name === undefined ? [] : sql`sums.${raw(column)} = ${name}`;
  });
  return allOf([inSessionsAndPeriod(selection, raw('slot')), ...names]);
}

/** A condition over `sessions`: those behind a figure, or with `failed`, behind its failures. */
export function sessionsBehind({ failed, ...selection }: Selection & { failed?: boolean }) {
  if (!failed && Object.keys(selection).length === 0) return undefined;
  const [table, failures] =
    selection.tool === undefined
      ? ['callRollups', 'failedCallCount']
      : ['toolRollups', 'failedToolCallCount'];
  return sql`sessions.id IN (
    SELECT sessionId FROM ${raw(table)} sums
    WHERE ${selected(selection)} AND ${raw(failed ? `sums.${failures} > 0` : '1')})`;
}

const SUBAGENT_OF_CALL = sql`coalesce((
  SELECT name FROM agents
  WHERE agents.sessionId = calls.sessionId AND agents.id = calls.agentId AND parentId IS NOT NULL
), ${NONE})`;

/** The conditions on the names that a row of `calls` holds itself. */
export function namesOfCalls(selection: Selection): Sql[] {
  return (['worktree', 'branch', 'model'] as const).flatMap((column) => {
    const name = selection[column];
    return name === undefined ? [] : sql`coalesce(calls.${raw(column)}, ${NONE}) = ${name}`;
  });
}

/** A condition over `calls`. A `tool` selects the calls that asked for it. */
export function callsIn(selection: Selection): Sql {
  const { subagent, tool } = selection;
  // Looking for the name in its quotes is much quicker than parsing the list of every call.
  const asksForTool = (name: string) =>
    sql`calls.kind = 'step' AND instr(calls.toolNames, ${JSON.stringify(name)})`;
  return allOf([
    inSessionsAndPeriod(selection, raw('calls.startedAt')),
    ...namesOfCalls(selection),
    ...(subagent === undefined ? [] : [sql`${SUBAGENT_OF_CALL} = ${subagent}`]),
    ...(tool === undefined ? [] : [asksForTool(tool)]),
  ]);
}
