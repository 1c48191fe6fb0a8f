import type { Latency, Selection, Spread } from '../../model/analytics';
import { allOf, raw, sql, type Database, type SqlValue } from '../index/database';
import { inSessionsAndPeriod, namesOfCalls } from './selection';

/** Percentiles do not add up, so these are read from the calls themselves. */
export function latencyOf(db: Database, selection: Omit<Selection, 'subagent'>): Latency {
  const { model, tool, worktree, branch } = selection;
  // The plus asks for one pass over the table, which beats a look-up for each row of a long period.
  const within = inSessionsAndPeriod(selection, raw('+startedAt'));
  const ofCalls = allOf(namesOfCalls(selection));
  const ofAskers =
    (model ?? worktree ?? branch) === undefined
      ? 1
      : sql`callId IN (SELECT id FROM calls WHERE ${ofCalls})`;
  const [[ttfts, durations] = []] = db.lists(
    tool === undefined
      ? sql`SELECT ${joined('ttftMs')}, ${joined('durationMs')} FROM calls
            WHERE ${within} AND ${ofCalls} AND outcome = 'ok' AND kind != 'other'`
      : sql`SELECT NULL, ${joined('durationMs')} FROM toolCalls
            WHERE name = ${tool} AND ${within} AND ${ofAskers}`,
  );
  return { ttftMs: spreadOf(ttfts), durationMs: spreadOf(durations) };
}

/** One text leaves WebAssembly far faster than a row for each value, and whole numbers print faster. */
function joined(column: string) {
  return raw(`group_concat(CAST(${column} + 0.5 AS INTEGER))`);
}

function spreadOf(list: SqlValue | undefined): Spread | null {
  if (typeof list !== 'string') return null;
  const sorted = new Float64Array(JSON.parse(`[${list}]`) as number[]).sort();
  const nearestRank = (share: number) => sorted[Math.ceil(sorted.length * share) - 1] ?? 0;
  return { median: nearestRank(0.5), p95: nearestRank(0.95) };
}
