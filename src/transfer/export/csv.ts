import { stringify } from 'csv-stringify/sync';
import { callsChosen, modelSharesOf, type ModelShare } from '../../history/analytics/shares';
import { sql } from '../../history/index/database';
import { calls } from '../../history/index/schema';
import { NONE } from '../../model/analytics';
import { lengthOfSession } from '../../model/figures';
import { sumOf, type Tally } from '../../model/shares';
import type { Call, Session } from '../../model/trace';
import type { Usd } from '../../model/units';
import { totalTokens, type Usage } from '../../model/usage';
import { advance, sessionsOf, type ExportJob } from './job';

/** Null is an empty cell: unknown or unpriced, and never 0. */
type Cell = string | number | boolean | null;
type Row = Record<string, Cell>;

/** Excel needs the mark to read UTF-8. */
const BYTE_ORDER_MARK = '\ufeff';
const USD_PLACES = 8;

function usd(amount: Usd | null): Usd | null {
  return amount === null ? null : Number(amount.toFixed(USD_PLACES));
}

function usageCells(usage: Usage | null): Row {
  return {
    input_tokens: usage?.input ?? null,
    cache_read_tokens: usage?.cacheRead ?? null,
    cache_write_tokens: usage?.cacheWrite ?? null,
    output_tokens: usage?.output ?? null,
  };
}

function meteredCell({ costUsd, subscriptionUsd }: Tally): Cell {
  const metered = usd(costUsd === null ? null : costUsd - (subscriptionUsd ?? 0));
  return subscriptionUsd && !metered ? null : metered;
}

/** A line for the session's chosen calls to some models. Its figures are of those calls alone. */
function modelsRow(session: Session, models: ModelShare[]): Row {
  const share = sumOf(models);
  const { usage, unknownUsageCalls } = share;
  const names = models.map(({ model }) => model).filter((model) => model !== NONE);
  return {
    id: session.id,
    title: session.title,
    client: session.client,
    workspace: session.workspace,
    model: names.join(' + ') || null,
    status: session.status,
    started_at: session.startedAt,
    duration_ms: lengthOfSession(session),
    calls: share.callCount,
    failed_calls: share.failedCallCount,
    tool_calls: share.toolCallCount,
    agents: session.agentCount,
    ...usageCells(totalTokens(usage) === 0 && unknownUsageCalls > 0 ? null : usage),
    metered_usd: meteredCell(share),
    subscription_equivalent_usd: usd(share.subscriptionUsd),
    estimated_usd: usd(share.estimatedUsd),
    unpriced_calls: share.unpricedCalls,
    unknown_usage_calls: unknownUsageCalls,
    partial_calls: share.partialCalls,
    pinned: session.pinned,
  };
}

function checkoutCells({ repository, worktrees, branches }: Session): Row {
  return {
    repository,
    worktree: worktrees.join(' + ') || null,
    branch: branches.join(' + ') || null,
  };
}

function sessionRow(session: Session, models: ModelShare[]): Row {
  return {
    ...modelsRow(session, models),
    whole_calls: session.callCount,
    whole_metered_usd: meteredCell(session),
    whole_subscription_equivalent_usd: usd(session.subscriptionUsd),
    ...checkoutCells(session),
    transcript_calls: session.transcriptCalls,
  };
}

function callRow(call: Call, session: Session): Row {
  return {
    id: call.id,
    session_id: session.id,
    session_title: session.title,
    agent_id: call.agentId,
    kind: call.kind,
    model: call.model,
    upstream: call.source === 'wire' ? call.upstream : null,
    http_status: call.status,
    outcome: call.outcome,
    started_at: call.startedAt,
    ttft_ms: call.ttftMs,
    duration_ms: call.durationMs,
    ...usageCells(call.usage),
    metered_usd: call.billing === 'metered' ? usd(call.costUsd) : null,
    subscription_equivalent_usd: call.billing === 'subscription' ? usd(call.costUsd) : null,
    estimated_usd: usd(call.estimatedUsd),
    partial: call.partial,
    tools: call.toolNames.join(' '),
    preview: call.preview,
    error: call.error,
    client: session.client,
    workspace: session.workspace,
    repository: session.repository,
    worktree: call.worktree,
    branch: call.branch,
    source: call.source,
  };
}

function rowKindOf({ rows, session }: ExportJob['request']) {
  return rows ?? (session ? 'calls' : 'sessions');
}

function rowsOf({ history, request, choice }: ExportJob, session: Session, models: ModelShare[]) {
  switch (rowKindOf(request)) {
    case 'sessions':
      return [sessionRow(session, models)];
    case 'models': {
      // A session of token counts alone has no model, and still has its line.
      const groups = models.length > 0 ? models.map((model) => [model]) : [[]];
      return groups.map((own) => ({ ...modelsRow(session, own), ...checkoutCells(session) }));
    }
    case 'calls': {
      const chosen = sql`WHERE sessionId = ${session.id} AND ${callsChosen(choice)}`;
      const rows = calls.select(history.db, sql`${chosen} ORDER BY startedAt, rowid`);
      return rows.map((call) => callRow(call, session));
    }
  }
}

/** There is no line of totals, which a sum or a pivot table would count twice. The summary has them. */
export async function* writeCsv(job: ExportJob): AsyncGenerator<string> {
  const { history, sessions, choice, masker, progress } = job;
  const shares = modelSharesOf(history.db, choice);
  const modelsOf = ({ id }: Session) => shares.get(id) ?? [];
  progress.sums = { sum: sumOf(sessions.flatMap(modelsOf)), wholeSum: sumOf(sessions) };
  let needsHeader = true;
  yield BYTE_ORDER_MARK;
  for await (const session of sessionsOf(job)) {
    const rows = rowsOf(job, session, modelsOf(session));
    if (rows.length === 0) continue;
    yield stringify(rows, {
      header: needsHeader,
      record_delimiter: 'windows',
      escape_formulas: true,
      // Where a spreadsheet splits at semicolons, an unquoted cell could begin a formula.
      quoted_string: true,
      // The same goes for a formula after a space, which some spreadsheets trim.
      cast: { boolean: String, string: (text) => masker.text(text).trimStart() },
    });
    needsHeader = false;
    await advance(job, session.callCount);
  }
}
