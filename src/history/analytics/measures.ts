import type { CallFigures, ToolFigures } from '../../model/analytics';
import type { Tally } from '../../model/shares';
import { raw, type Sql, type SqlValue } from '../index/database';

/** How the rows of one table of sums, named `sums`, add up to figures. */
export interface Measure<Figures> {
  table: Sql;
  columns: Sql;
  /** What makes one group larger than another. */
  size: Sql;
  read(values: SqlValue[]): Figures;
}

type Values<Name extends string> = Record<Name, number | null>;
type Reader<Name extends string> = (values: SqlValue[]) => Values<Name>;

function aggregate<Name extends string>(expressions: Record<Name, string>): [Sql, Reader<Name>] {
  const names = Object.keys(expressions);
  const read = (values: SqlValue[]) => names.map((name, at) => [name, values[at] ?? null]);
  return [
    raw(Object.values(expressions).join(', ')),
    (values) => Object.fromEntries(read(values)) as Values<Name>,
  ];
}

/** `total` is 0 where there are no rows, and `sum` is null, as an unknown amount must be. */
const TALLY_SUMS = {
  callCount: 'total(sums.callCount)',
  failedCallCount: 'total(sums.failedCallCount)',
  toolCallCount: 'total(sums.toolCallCount)',
  input: 'total(sums.input)',
  cacheRead: 'total(sums.cacheRead)',
  cacheWrite: 'total(sums.cacheWrite)',
  output: 'total(sums.output)',
  costUsd: 'sum(sums.costUsd)',
  subscriptionUsd: 'sum(sums.subscriptionUsd)',
  estimatedUsd: 'sum(sums.estimatedUsd)',
  unpricedCalls: 'total(sums.unpricedCalls)',
  unknownUsageCalls: 'total(sums.unknownUsageCalls)',
  partialCalls: 'total(sums.partialCalls)',
};

function withUsage({ input, cacheRead, cacheWrite, output, ...figures }: Values<string>): unknown {
  return { ...figures, usage: { input, cacheRead, cacheWrite, output } };
}

const [tallyColumns, readTally] = aggregate(TALLY_SUMS);

/** For any rows, named `sums`, that have the fields of a tally. */
export const TALLY: Pick<Measure<Tally>, 'columns' | 'read'> = {
  columns: tallyColumns,
  read: (values) => withUsage(readTally(values)) as Tally,
};

const [callColumns, readCalls] = aggregate({
  sessionCount: 'count(DISTINCT sessionId)',
  ...TALLY_SUMS,
  meanTtftMs: 'total(ttftMs) / sum(ttftCount)',
  tokensPerSecond: '1000 * total(timedOutput) / sum(timedMs)',
});

export const CALLS: Measure<CallFigures> = {
  table: raw('callRollups sums'),
  columns: callColumns,
  size: raw('total(sums.costUsd) + total(sums.estimatedUsd) DESC, total(sums.callCount) DESC'),
  read: (values) => withUsage(readCalls(values)) as CallFigures,
};

const [toolColumns, readTools] = aggregate({
  sessionCount: 'count(DISTINCT sessionId)',
  toolCallCount: 'total(sums.toolCallCount)',
  failedToolCallCount: 'total(failedToolCallCount)',
  meanDurationMs: 'total(durationMs) / sum(answeredCount)',
  inferredDurationCount: 'total(inferredDurationCount)',
  resultTokens: 'sum(resultTokens)',
});

export const TOOLS: Measure<ToolFigures> = {
  table: raw('toolRollups sums'),
  columns: toolColumns,
  size: raw('total(sums.toolCallCount) DESC'),
  read: (values) => readTools(values) as ToolFigures,
};
