import type { CheckoutFields } from './checkout';
import type { RuleMark } from './rules';
import type { CallSource, MissingPart } from './transcript';
import type { Ms, Timestamp, Tokens, Usd } from './units';
import type { Billing, Totals, Usage } from './usage';
import type { DialectName } from './wire';

/**
 * `running`: the turn goes on, perhaps waiting for the user's answer. `waiting`: the turn is over.
 * `ok`: the agent has left it, or has been idle for 30 minutes. `error`: the last main call failed.
 */
export type SessionStatus = 'running' | 'waiting' | 'ok' | 'error';

/** The agent cannot go on until the user answers. */
export interface Attention {
  reason: 'approval' | 'question';
  since: Timestamp;
  /** Null where it is not certain which tool call asks. */
  toolCallId: string | null;
}

export interface Session extends Totals {
  id: string;
  title: string;
  client: string;
  /** As the agent gives them. The version is that of its latest call. */
  clientSessionId: string | null;
  clientVersion: string | null;
  workspace: string | null;
  /** The folder of the main worktree of the git repository that it began in. */
  repository: string | null;
  /** These two are in order of first use. */
  worktrees: string[];
  branches: string[];
  /** The window or launch of its latest call. */
  originId: string | null;
  status: SessionStatus;
  attention: Attention | null;
  /** A tool is open, and the client does not say whether it runs or waits for the user. */
  noResultYet: boolean;
  startedAt: Timestamp;
  lastActiveAt: Timestamp;
  /** Model calls only, as in every count of calls. */
  callCount: number;
  failedCallCount: number;
  /** How many of its calls are known only from a transcript, and what that leaves out of them. */
  transcriptCalls: number;
  missing: MissingPart[];
  toolCallCount: number;
  agentCount: number;
  /** The model and context size of the main agent's latest step. */
  model: string | null;
  contextTokens: Tokens | null;
  contextWindow: Tokens | null;
  /** The context size at which a live agent will compact by itself, where that is known. */
  compactsAt: Tokens | null;
  pinned: boolean;
  /** What its journals lost, in words for the user. */
  gaps: string[];
}

/** Its totals are those of its own calls, without its subagents'. */
export interface Agent extends Totals {
  id: string;
  parentId: string | null;
  /** `main`, or the subagent's type. */
  name: string;
  /** The task as its parent summed it up. */
  description: string | null;
  spawnedBy: string | null;
  startedAt: Timestamp;
}

/** Its repository, worktree and branch are those in which it began. */
export interface Turn extends CheckoutFields {
  id: string;
  /** Always a root agent: a subagent's calls belong to the turn that set it to work. */
  agentId: string;
  /** The first words of the user's prompt. */
  prompt: string;
  startedAt: Timestamp;
  /** The user went back to before it, so it is no longer part of the conversation. */
  rewound: boolean;
}

/** `other` is not a generation. */
export type CallKind = 'step' | 'side' | 'compaction' | 'other';

/**
 * `error`: an error status, an error inside a 200 stream, or no connection. `aborted`: the client
 * left. `reset`: the upstream broke off. `interrupted`: the engine died.
 */
export type CallOutcome = 'running' | 'ok' | 'error' | 'aborted' | 'reset' | 'interrupted';

export interface Call extends Omit<CheckoutFields, 'repository'> {
  id: string;
  sessionId: string;
  agentId: string;
  turnId: string | null;
  /** A transcript gives no status, no timings and no upstream. */
  source: CallSource;
  kind: CallKind;
  /** What a call that is not a step is for: `title`, `suggestion`, `token count`, `GET /v1/models`. */
  purpose: string | null;
  /** Null for plain HTTP. */
  dialect: DialectName | null;
  model: string | null;
  /** The window or launch that it came from. */
  originId: string | null;
  /** The upstream's host. */
  upstream: string;
  status: number | null;
  outcome: CallOutcome;
  error: string | null;
  startedAt: Timestamp;
  ttftMs: Ms | null;
  durationMs: Ms | null;
  usage: Usage | null;
  costUsd: Usd | null;
  /** A labelled guess, given only when `costUsd` is null. */
  estimatedUsd: Usd | null;
  /** The reply was cut short, so usage and cost are lower bounds. */
  partial: boolean;
  billing: Billing;
  contextTokens: Tokens | null;
  contextWindow: Tokens | null;
  /** The tools that the client must run. */
  toolNames: string[];
  /** The first words of the reply. */
  preview: string;
  /** The step of the same agent whose history this one continues. */
  previousCallId: string | null;
  /** The failed call that this one repeats. */
  retryOf: string | null;
  /** The record lacks something, or could not be parsed; the call's details say what. */
  incomplete: boolean;
  /** What rules did to it. Its model, upstream and cost are those of what went upstream. */
  ruleMarks: RuleMark[];
}

/** `declined`: the user refused it. `unanswered`: its agent stopped or went on without a result. */
export type ToolCallStatus = 'running' | 'ok' | 'error' | 'declined' | 'unanswered';

export interface FileUse {
  /** Absolute where the workspace is known. */
  path: string;
  line: number | null;
  action: 'read' | 'change';
}

export interface LineCounts {
  added: number;
  removed: number;
}

export interface ToolCall {
  /** The wire's id where it is unique in the session. */
  id: string;
  name: string;
  /** The file, command or first words that it acts on. */
  target: string;
  files: FileUse[];
  /** Of an edit: the lines that its input adds and removes. */
  lines?: LineCounts;
  callId: string;
  /** The call whose request carries its result. */
  resultCallId: string | null;
  agentId: string;
  status: ToolCallStatus;
  startedAt: Timestamp;
  durationMs: Ms | null;
  /** The duration is the gap between two calls, so it includes any wait for approval. */
  durationInferred: boolean;
  /** An estimate of the result's size. */
  resultTokens: Tokens | null;
}

/** Token counts and plain HTTP are recorded, but no figure counts them as calls. */
export function isModelCall({ kind }: Pick<Call, 'kind'>): boolean {
  return kind !== 'other';
}

export function hasFailed(outcome: CallOutcome): boolean {
  return outcome === 'error' || outcome === 'reset';
}
