import type { Tally } from './shares';
import type { Ms, Timestamp, Tokens } from './units';

/** The key of calls with no model, workspace or branch, and in place of a subagent type, of main agents. */
export const NONE = '(none)';

export const TIME_STEPS = ['hour', 'day', 'week', 'month'] as const;
export type TimeStep = (typeof TIME_STEPS)[number];

/** The calls that a figure covers. Unlike the terms of a filter, names must match whole. */
export interface Selection {
  since?: Timestamp;
  /** The first moment that is left out. */
  until?: Timestamp;
  session?: string;
  workspace?: string;
  repository?: string;
  worktree?: string;
  branch?: string;
  client?: string;
  model?: string;
  subagent?: string;
  /** Selects tool calls, so it goes with neither `model` nor `subagent`. */
  tool?: string;
}

/** Counts generations only: token counts and plain HTTP are left out. */
export interface CallFigures extends Tally {
  sessionCount: number;
  /** Of the calls that succeeded. */
  meanTtftMs: Ms | null;
  /** Output tokens over the whole time of the calls that succeeded, since reasoning may be hidden. */
  tokensPerSecond: number | null;
}

export interface ToolFigures {
  sessionCount: number;
  toolCallCount: number;
  failedToolCallCount: number;
  meanDurationMs: Ms | null;
  /** The durations that are the gap between two calls, and so include any wait for approval. */
  inferredDurationCount: number;
  /** An estimate. */
  resultTokens: Tokens | null;
}

export interface GroupKey {
  /** A name, a session's id, or the start of a step of time. */
  key: string;
  /** Where a step of time ends. */
  until?: Timestamp;
  /** A session's title, or the name that tells a workspace from the others. */
  title?: string;
}

export type Group<Figures> = GroupKey & Figures;

/** `GET /api/analytics/calls?by` and `GET /api/analytics/tools?by` */
export interface Breakdown<Figures> {
  total: Figures;
  /** Steps of time come oldest first, empty ones included. Others come largest first. */
  groups: Group<Figures>[];
  /** How many there are, whatever the `limit`. */
  groupCount: number;
}

export interface Spread {
  median: Ms;
  p95: Ms;
}

/** `GET /api/analytics/latency`: of the calls that succeeded, or of the calls of a `tool`. */
export interface Latency {
  ttftMs: Spread | null;
  durationMs: Spread | null;
}
