import type { Condition, Filter } from '../../filter/terms';
import { groupBy } from '../../util/group-by';
import { allOf, listOf, raw, sql, type Sql } from '../index/database';

/** The calls and tool calls that hold a term's text, for the terms that were looked up in the journals. */
export type Scanned = Map<Condition, Set<string>>;

type Translate = (condition: Condition, scanned: Scanned) => Sql;

/** A condition over `sessions`. A term about calls holds if any call of the session meets it. */
export function sessionFilter(filter: Filter, scanned: Scanned): Sql {
  return translate(filter, scanned, onSession);
}

/** A condition over `calls` joined with `sessions`. Words may be in the question that a call works on. */
export function callFilter(filter: Filter, scanned: Scanned): Sql {
  return translate(filter, scanned, (condition) => {
    const own = onCall(condition, scanned);
    return condition.key === 'text' && !condition.ofTools
      ? sql`${own} OR ${inQuestion(condition.text)}`
      : own;
  });
}

/** As `callFilter`, for a timeline, which shows a question once and not with each of its calls. */
export function timelineCallFilter(filter: Filter, scanned: Scanned): Sql {
  return translate(filter, scanned, onCall);
}

/** A condition over `toolCalls` joined with the `calls` that asked for them, and `sessions`. */
export function toolCallFilter(filter: Filter, scanned: Scanned): Sql {
  return translate(filter, scanned, onToolCall);
}

const SHARE_KEYS = ['since', 'until', 'model', 'billing', 'upstream', 'worktree', 'branch'];

/**
 * The terms that choose some of a session's calls. A negated one needs no place here, since it
 * leaves only sessions all of whose calls meet it.
 */
export function shareTerms(filter: Filter): Filter {
  return filter.filter(({ key, negated }) => !negated && SHARE_KEYS.includes(key));
}

/** A condition over `calls`. `model:a model:b` finds sessions that used both, so both models count. */
export function shareFilter(filter: Filter): Sql {
  const byKey = [...groupBy(shareTerms(filter), ({ key }) => key)];
  return allOf(
    byKey.map(([key, terms]) => {
      const conditions = terms.map((term) => onCall(term, new Map()));
      if (key === 'since' || key === 'until') return allOf(conditions);
      return conditions.reduce((any, condition) => sql`${any} OR ${condition}`);
    }),
  );
}

function translate(filter: Filter, scanned: Scanned, onRow: Translate): Sql {
  return allOf(
    filter.map((term) => {
      const condition = onRow(term, scanned);
      // A row with no value does not meet the term, and so meets its negation.
      return term.negated ? sql`NOT coalesce(${condition}, 0)` : condition;
    }),
  );
}

function contains(column: string, text: string): Sql {
  // fold() calls into JavaScript for every row, so it is kept for text that needs it.
  if (!/^[ -~]*$/.test(text)) return sql`instr(fold(${raw(column)}), ${text}) > 0`;
  // LIKE ignores the case of ASCII without making a copy of each value.
  return sql`${raw(column)} LIKE ${`%${text.replace(/[%_!]/g, '!$&')}%`} ESCAPE '!'`;
}

function isScanned(column: string, condition: Condition, scanned: Scanned): Sql {
  return sql`${raw(column)} IN ${listOf(scanned.get(condition) ?? [])}`;
}

function saidByCall(text: string): Sql {
  const remark = "coalesce(calls.error, calls.purpose, '')";
  return sql`${contains('calls.preview', text)} OR ${contains(remark, text)}`;
}

/** A subagent's question is its task, and any other call's is the prompt of its turn. */
function inQuestion(text: string): Sql {
  const tasked = sql`SELECT sessionId || id FROM agents WHERE description IS NOT NULL`;
  return sql`iif(calls.sessionId || calls.agentId IN (${tasked}),
    calls.sessionId || calls.agentId IN (${tasked} AND ${contains('description', text)}),
    calls.turnId IN (SELECT id FROM turns WHERE ${contains('prompt', text)}))`;
}

/** The call asked for one of the tools that the filter names, and that tool call meets the term. */
function byNamedTool(condition: Condition, scanned: Scanned): Sql {
  const names = (condition.ofTools ?? []).map((name) => contains('toolCalls.name', name));
  const isNamed = names.reduce((any, name) => sql`${any} OR ${name}`, sql`0`);
  return sql`calls.id IN (
    SELECT callId FROM toolCalls WHERE (${isNamed}) AND (${onToolCall(condition, scanned)}))`;
}

function onSession(condition: Condition, scanned: Scanned): Sql {
  const anyCall = () =>
    sql`sessions.id IN (SELECT sessionId FROM calls WHERE ${onCall(condition, scanned)})`;
  switch (condition.key) {
    case 'text':
      if (condition.ofTools) return anyCall();
      // Straight from each table to its sessions, with no look-up for every call.
      return sql`${contains('sessions.title', condition.text)} OR sessions.id IN (
        SELECT sessionId FROM turns WHERE ${contains('prompt', condition.text)}
        UNION ALL SELECT sessionId FROM toolCalls WHERE ${contains('target', condition.text)}
        UNION ALL SELECT sessionId FROM calls WHERE ${isScanned('calls.id', condition, scanned)}
        UNION ALL SELECT sessionId FROM calls WHERE ${saidByCall(condition.text)})`;
    case 'client':
    case 'workspace':
    case 'repository':
    case 'pinned':
      return onCall(condition, scanned);
    case 'is':
    case 'state': {
      const isOutcome = ['aborted', 'reset', 'interrupted'].includes(condition.word);
      return isOutcome || condition.ofTools ? anyCall() : sql`sessions.status = ${condition.word}`;
    }
    case 'cost':
      return sql`sessions.costUsd ${raw(condition.comparison)} ${condition.usd}`;
    case 'since':
      return sql`sessions.lastActiveAt >= ${condition.time}`;
    case 'until':
      return sql`sessions.startedAt <= ${condition.time}`;
    default:
      return anyCall();
  }
}

function onCall(condition: Condition, scanned: Scanned): Sql {
  if (condition.ofTools) return byNamedTool(condition, scanned);
  switch (condition.key) {
    case 'text':
      return sql`${isScanned('calls.id', condition, scanned)}
        OR ${saidByCall(condition.text)}
        OR calls.id IN (SELECT id FROM turns WHERE ${contains('prompt', condition.text)})
        OR calls.id IN (SELECT callId FROM toolCalls WHERE ${contains('target', condition.text)})`;
    case 'header':
      return isScanned('calls.id', condition, scanned);
    case 'model':
    case 'upstream':
    case 'worktree':
    case 'branch':
      return contains(`calls.${condition.key}`, condition.text);
    case 'tool':
      return contains('calls.toolNames', condition.text);
    case 'client':
    case 'workspace':
    case 'repository':
      return contains(`sessions.${condition.key}`, condition.text);
    case 'pinned':
      return raw('sessions.pinned');
    case 'billing':
      return sql`calls.billing = ${condition.word}`;
    case 'is':
    case 'state':
      if (condition.word === 'error') return sql`calls.outcome IN ('error', 'reset')`;
      return sql`calls.outcome = ${condition.word}`;
    case 'http-status':
      return sql`calls.status BETWEEN ${condition.from} AND ${condition.to}`;
    case 'cost':
      return sql`calls.costUsd ${raw(condition.comparison)} ${condition.usd}`;
    case 'since':
      return sql`calls.startedAt >= ${condition.time}`;
    case 'until':
      return sql`calls.startedAt <= ${condition.time}`;
  }
}

function onToolCall(condition: Condition, scanned: Scanned): Sql {
  switch (condition.key) {
    case 'text':
      return sql`${isScanned('toolCalls.id', condition, scanned)}
        OR ${contains("toolCalls.name || ' ' || toolCalls.target", condition.text)}`;
    case 'tool':
      return contains('toolCalls.name', condition.text);
    case 'is':
    case 'state':
      return sql`toolCalls.status = ${condition.word}`;
    default:
      return onCall(condition, scanned);
  }
}
