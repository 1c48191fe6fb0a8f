import {
  NONE,
  type Breakdown,
  type Group,
  type Selection,
  type TimeStep,
} from '../../model/analytics';
import { toTimestamp } from '../../model/units';
import { workspaceNamer } from '../../model/workspace-names';
import { raw, sql, type Database } from '../index/database';
import { SLOT, slotOf } from '../index/rollups';
import { workspaceNamerOf } from '../queries/observed';
import type { Measure } from './measures';
import { boundsOf, REPOSITORY, selected, WORKSPACE } from './selection';
import { timeSteps } from './time-steps';

const KEYS = {
  model: raw('sums.model'),
  subagent: raw('sums.subagent'),
  tool: raw('sums.tool'),
  workspace: WORKSPACE,
  repository: REPOSITORY,
  worktree: raw('sums.worktree'),
  branch: raw('sums.branch'),
  client: raw('sessions.client'),
  session: raw('sessionId'),
};

type Dimension = keyof typeof KEYS;

export interface BreakdownQuery extends Selection {
  by?: Dimension | TimeStep;
  timeZone: string;
  limit: number;
}

/** The figures of a selection, in all and for each of its groups. */
export function breakdown<Figures>(
  db: Database,
  measure: Measure<Figures>,
  query: BreakdownQuery,
): Breakdown<Figures> {
  const { by } = query;
  const [values = []] = db.lists(
    sql`SELECT ${measure.columns} FROM ${measure.table} WHERE ${selected(query)}`,
  );
  const total = measure.read(values);
  if (by === undefined) return { total, groups: [], groupCount: 0 };
  if (isDimension(by)) return { total, ...ranking(db, measure, query, by) };
  const groups = series(db, measure, query, by);
  return { total, groups, groupCount: groups.length };
}

function isDimension(by: string): by is Dimension {
  return Object.hasOwn(KEYS, by);
}

function ranking<Figures>(
  db: Database,
  measure: Measure<Figures>,
  query: BreakdownQuery,
  by: Dimension,
) {
  const isOfSession = ['workspace', 'repository', 'client', 'session'].includes(by);
  const rows = db.lists(sql`
    SELECT ${KEYS[by]}, ${raw(by === 'session' ? 'sessions.title' : 'NULL')}, count(*) OVER (),
      ${measure.columns}
    FROM ${measure.table} ${raw(isOfSession ? 'CROSS JOIN sessions ON sessions.id = sessionId' : '')}
    WHERE ${selected(query)} GROUP BY 1 ORDER BY ${measure.size}, 1 LIMIT ${query.limit}`);
  const nameOf = namerOf(db, by);
  const groups = rows.map(([key, sessionTitle, , ...values]): Group<Figures> => {
    const title = nameOf && key !== NONE ? nameOf(String(key)) : sessionTitle;
    const named = title === null ? {} : { title: String(title) };
    return { key: String(key), ...named, ...measure.read(values) };
  });
  return { groups, groupCount: Number(rows[0]?.[2] ?? 0) };
}

/** For the dimensions whose keys are folders. */
function namerOf(db: Database, by: Dimension) {
  if (by === 'workspace') return workspaceNamerOf(db);
  if (by !== 'repository' && by !== 'worktree') return null;
  const table = raw(by === 'repository' ? 'sessions' : 'callRollups');
  return workspaceNamer(db.texts(sql`SELECT DISTINCT ${raw(by)} FROM ${table}`));
}

/** With no bounds, it runs from the first call to the present. */
function series<Figures>(
  db: Database,
  measure: Measure<Figures>,
  query: BreakdownQuery,
  step: TimeStep,
): Group<Figures>[] {
  const { table, columns } = measure;
  const extreme = (which: string) =>
    db.number(sql`SELECT ${raw(which)}(slot) FROM ${table} WHERE ${selected(query)}`);
  const bounds = boundsOf(query);
  const since = bounds.since ?? extreme('min');
  if (since === null) return [];
  const until = bounds.until ?? Math.max(slotOf(Date.now()), extreme('max') ?? 0) + SLOT;

  const spans = timeSteps([since, until], step, query.timeZone);
  const rows = db.lists(sql`
    SELECT span.value ->> 0, span.value ->> 1, ${columns}
    FROM json_each(${JSON.stringify(spans)}) span LEFT JOIN ${table}
      ON slot >= span.value ->> 0 AND slot < span.value ->> 1
        AND ${selected({ ...query, since: undefined, until: undefined })}
    GROUP BY span.key ORDER BY span.key`);
  return rows.map(([start, end, ...values]) => ({
    key: toTimestamp(Number(start)),
    until: toTimestamp(Number(end)),
    ...measure.read(values),
  }));
}
