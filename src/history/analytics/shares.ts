import type { Filter } from '../../filter';
import { NONE, type Selection } from '../../model/analytics';
import type { Tally } from '../../model/shares';
import { groupBy } from '../../util/group-by';
import { raw, sql, type Database, type Sql } from '../index/database';
import { shareFilter, shareTerms } from '../queries/filter-sql';
import { TALLY } from './measures';
import { callsIn, selected } from './selection';

/** What a request asks for. Both parts choose sessions, and either may choose only some of their calls. */
export interface Choice {
  /** `failed` keeps the sessions in which a selected call failed. */
  selection: Selection & { failed?: boolean };
  filter: Filter;
}

export interface ModelShare extends Tally {
  sessionId: string;
  model: string;
}

/** Whether it can take some calls of a session and leave others. */
function dividesSessions({ selection, filter }: Choice): boolean {
  const { since, until, worktree, branch, model, subagent, tool } = selection;
  const ofCalls = since ?? until ?? worktree ?? branch ?? model ?? subagent ?? tool;
  return ofCalls !== undefined || shareTerms(filter).length > 0;
}

/** A condition over `calls`. */
export function callsChosen({ selection, filter }: Choice): Sql {
  return sql`${callsIn(selection)} AND ${shareFilter(filter)}`;
}

/** How often a call's list of tools holds this one. */
function usesOf(tool: string): Sql {
  const name = JSON.stringify(tool);
  return sql`(length(toolNames) - length(replace(toolNames, ${name}, ''))) / length(${name})`;
}

/** A row of `calls` as one of `callRollups`. It counts as `totalsOf` does. */
export function callAsSums(toolCallCount = raw('json_array_length(toolNames)')): Sql {
  return sql`sessionId, coalesce(model, ${NONE}) AS model, 1 AS callCount,
    outcome IN ('error', 'reset') AS failedCallCount,
    iif(kind = 'step', ${toolCallCount}, 0) AS toolCallCount,
    input, cacheRead, cacheWrite, output, costUsd, estimatedUsd,
    iif(billing = 'subscription', costUsd, NULL) AS subscriptionUsd,
    input IS NOT NULL AND costUsd IS NULL AS unpricedCalls,
    input IS NOT NULL AND partial AS partialCalls,
    input IS NULL AND outcome != 'running'
      AND NOT (outcome = 'error' AND coalesce(status, 400) >= 400) AS unknownUsageCalls`;
}

function callsAsSums(choice: Choice): Sql {
  const { tool } = choice.selection;
  return sql`(
    SELECT ${callAsSums(tool === undefined ? undefined : usesOf(tool))}
    FROM calls WHERE kind != 'other' AND ${callsChosen(choice)}) sums`;
}

/** The rollups are many times quicker to read, but know neither a filter's terms nor a call's tools. */
function sumsChosen(choice: Choice): Sql {
  const { selection, filter } = choice;
  const needsCalls = selection.tool !== undefined || shareTerms(filter).length > 0;
  return needsCalls ? callsAsSums(choice) : sql`callRollups sums WHERE ${selected(selection)}`;
}

/** By session, the figures of its chosen calls, if it has any. Null where all calls are chosen. */
export function sharesOf(db: Database, choice: Choice): Map<string, Tally> | null {
  if (!dividesSessions(choice)) return null;
  const rows = db.lists(sql`
    SELECT sessionId, ${TALLY.columns} FROM ${sumsChosen(choice)} GROUP BY 1`);
  return new Map(rows.map(([id, ...values]) => [String(id), TALLY.read(values)]));
}

/** By session, the figures of its chosen calls to each model, the most expensive first. */
export function modelSharesOf(db: Database, choice: Choice): Map<string, ModelShare[]> {
  const rows = db.lists(sql`
    SELECT sessionId, sums.model, ${TALLY.columns} FROM ${sumsChosen(choice)}
    GROUP BY 1, 2 ORDER BY total(sums.costUsd) DESC, 2`);
  const shares = rows.map(([sessionId, model, ...values]) => {
    return { sessionId: String(sessionId), model: String(model), ...TALLY.read(values) };
  });
  return groupBy(shares, ({ sessionId }) => sessionId);
}
