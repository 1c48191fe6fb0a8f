import type { Call, Session, ToolCall } from '../../model/trace';
import {
  agents,
  calls,
  toolCalls,
  turns,
  type CallRow,
  type SessionRow,
  type ToolCallRow,
} from '../index/schema';

// Rows carry the index's own bookkeeping, which is no part of the API.

const OF_CALLS = ['revision', 'journalId', 'replyKey'] as const;
const OF_TOOL_CALLS = ['revision', 'sessionId', 'inputBlock', 'resultPlace'] as const;

/** For reading many rows at once. */
export const VIEWS = {
  agents: agents.without('sessionId'),
  turns: turns.without('sessionId', 'revision'),
  calls: calls.without(...OF_CALLS),
  toolCalls: toolCalls.without(...OF_TOOL_CALLS),
};

export function without<Row extends object, Key extends keyof Row>(
  row: Row,
  ...keys: Key[]
): Omit<Row, Key> {
  const kept: Partial<Row> = {};
  for (const key in row) {
    if (!keys.includes(key as keyof Row as Key)) kept[key] = row[key];
  }
  return kept as Omit<Row, Key>;
}

export function toSession(row: SessionRow): Session {
  return without(row, 'revision', 'baseRevision', 'listed', 'hasOpenCall');
}

export function toCall(row: CallRow): Call {
  return without(row, ...OF_CALLS);
}

export function toToolCall(row: ToolCallRow): ToolCall {
  return without(row, ...OF_TOOL_CALLS);
}
