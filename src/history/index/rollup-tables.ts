import type { EpochMs, Ms, Tokens } from '../../model/units';
import type { Totals } from '../../model/usage';
import { Table } from './table';

// Analytics reads these sums and not the calls, which are many times more.

interface Rollup {
  sessionId: string;
  /** The start of a quarter of an hour. */
  slot: EpochMs;
  worktree: string;
  branch: string;
}

export interface CallRollup extends Rollup, Totals {
  model: string;
  subagent: string;
  callCount: number;
  failedCallCount: number;
  toolCallCount: number;
  ttftCount: number;
  ttftMs: Ms;
  /** The output and time of the calls for which both are known. */
  timedOutput: Tokens;
  timedMs: Ms;
}

export interface ToolRollup extends Rollup {
  tool: string;
  toolCallCount: number;
  failedToolCallCount: number;
  answeredCount: number;
  inferredDurationCount: number;
  durationMs: Ms;
  resultTokens: Tokens | null;
}

export const callRollups = new Table<CallRollup>(
  'callRollups',
  ['sessionId', 'slot', 'worktree', 'branch', 'model', 'subagent'],
  {
    sessionId: 'plain',
    slot: 'plain',
    worktree: 'plain',
    branch: 'plain',
    model: 'plain',
    subagent: 'plain',
    callCount: 'plain',
    failedCallCount: 'plain',
    partialCalls: 'plain',
    toolCallCount: 'plain',
    ttftCount: 'plain',
    ttftMs: 'plain',
    timedOutput: 'plain',
    timedMs: 'plain',
    usage: 'usage',
    costUsd: 'plain',
    subscriptionUsd: 'plain',
    estimatedUsd: 'plain',
    unpricedCalls: 'plain',
    unknownUsageCalls: 'plain',
  },
);

export const toolRollups = new Table<ToolRollup>(
  'toolRollups',
  ['sessionId', 'slot', 'worktree', 'branch', 'tool'],
  {
    sessionId: 'plain',
    slot: 'plain',
    worktree: 'plain',
    branch: 'plain',
    tool: 'plain',
    toolCallCount: 'plain',
    failedToolCallCount: 'plain',
    answeredCount: 'plain',
    inferredDurationCount: 'plain',
    durationMs: 'plain',
    resultTokens: 'plain',
  },
);

export const ROLLUP_INDEXES = [
  'CREATE INDEX callRollupsBySlot ON callRollups (slot)',
  'CREATE INDEX toolRollupsBySlot ON toolRollups (slot)',
];
