import type { Amount } from './amount';
import type { Subject } from './subjects';
import type { Ms, Timestamp, Tokens } from './units';

/** What a piece of context can be, in the order that charts stack them. */
export const PIECE_KINDS = {
  system: 'System prompt',
  tools: 'Tool definitions',
  instructions: 'Instruction files',
  injected: 'Client text',
  user: 'User text',
  reasoning: 'Reasoning',
  reply: 'Replies',
  result: 'Tool results',
  image: 'Images and documents',
  unseen: 'Not recorded',
} as const;
export type PieceKind = keyof typeof PIECE_KINDS;

/** What a dollar can be charged to: a piece of context, or work that a call had done. */
export const COST_KINDS = { ...PIECE_KINDS, output: 'Output', server: 'Server-side work' } as const;
export type CostKind = keyof typeof COST_KINDS;

/** A piece of context, or several that have all these in common. */
export interface Source<Kind extends CostKind = CostKind> {
  kind: Kind;
  /** The tool of a result or an input, the server of a definition, or a side call's purpose. */
  group: string | null;
  /** The file, command, tool name or first words. */
  name: string | null;
  /** The call that brought it in, and that call's place among its agent's steps, from 1. */
  callId: string;
  step: number;
  toolCallId: string | null;
}

export interface Charge extends Source, Amount {
  /** All of the above in words: "main › Tool results › Read › package-lock.json". */
  source: string;
  /** The agent whose calls paid. */
  agentId: string;
  /** Its own size, an estimate. */
  tokens: Tokens;
  /** Its size summed over the calls that carried it. */
  billedTokens: Tokens;
  callCount: number;
}

export const FINDING_KINDS = {
  'cache-miss': 'Cache misses',
  'no-caching': 'No caching',
  'unused-mcp-server': 'Unused MCP servers',
  'large-result': 'Large tool results',
  'repeated-read': 'Repeated reads',
  'failing-loop': 'Repeated failing tool calls',
  retries: 'Retries and rate limits',
  'context-nearly-full': 'Context nearly full',
  'credential-sent': 'Credentials sent',
} as const;
export type FindingKind = keyof typeof FINDING_KINDS;

/** Each completes the sentence "The cache missed because ...". */
export const MISS_CAUSES = {
  'tools-changed': 'the tool list changed',
  'system-changed': 'the system prompt changed',
  'history-changed': 'the history changed',
  rewound: 'the conversation was rewound',
  'model-changed': 'the model changed',
  'settings-changed': 'a setting changed',
  'look-back': 'one step added too many blocks',
  expired: 'it had expired',
  unknown: 'cause unknown',
} as const;
export type MissCause = keyof typeof MISS_CAUSES;

export interface Finding extends Amount {
  /** The same for as long as the finding stands. */
  id: string;
  kind: FindingKind;
  /** A `MissCause` for a cache miss; docs/savings.md lists those of other kinds. */
  cause: string | null;
  /** `lost`: spent for nothing. `savable`: bought something that may not be needed. */
  money: 'lost' | 'savable' | null;
  title: string;
  evidence: string[];
  advice: string;
  callIds: string[];
  toolCallIds: string[];
  /** When the last of its calls started. */
  at: Timestamp;
  /** Two requests whose diff shows the cause. */
  diff: { beforeCallId: string; afterCallId: string; firstDifference: string } | null;
  lostMs: Ms | null;
}

/** `GET /api/sessions/:id/findings`: costliest first. No dollar is in two findings. */
export interface Findings {
  findings: Finding[];
  lost: Amount;
  savable: Amount;
  /** The kinds that the user dismissed, and how many findings of each are left out above. */
  dismissed: { kind: FindingKind; count: number }[];
}

export interface ContextPiece extends Source<PieceKind> {
  tokens: Tokens;
}

export interface Compaction extends Amount {
  callId: string;
  agentId: string;
  at: Timestamp;
  tokensBefore: Tokens | null;
  /** Null until the agent's next step. */
  tokensAfter: Tokens | null;
  /** Null where the provider sends it encrypted. */
  summary: string | null;
  /** Largest first. */
  dropped: ContextPiece[];
}

/** `GET /api/sessions/:id/profile` */
export interface Profile extends Findings {
  /** Each of these two lists is costliest first, and its `costUsd` sum to the session's. */
  subjects: Subject[];
  attribution: Charge[];
  compactions: Compaction[];
}

export interface ContextSize {
  callId: string;
  agentId: string;
  step: number;
  /** The provider's count where `reported`, and otherwise an estimate. */
  tokens: Tokens;
  reported: boolean;
  byKind: Partial<Record<PieceKind, Tokens>>;
}

/** `GET /api/sessions/:id/context?call`: every size is an estimate. */
export interface ContextProfile {
  /** Every step and compaction, in order of start. */
  steps: ContextSize[];
  /** That call, or else the main agent's latest step. Its pieces add up to its `tokens`. */
  makeUp: (ContextSize & { pieces: ContextPiece[] }) | null;
  compactions: Compaction[];
}

export interface WasteCause extends Amount, Pick<Finding, 'kind' | 'cause' | 'money' | 'advice'> {
  title: string;
  findingCount: number;
  sessionCount: number;
  lostMs: Ms | null;
  /** The session in which it cost most. */
  sessionId: string;
}

/** `GET /api/waste?workspace&days`: costliest first. */
export interface Waste {
  causes: WasteCause[];
  lost: Amount;
  savable: Amount;
  /** How many sessions were looked at. */
  sessionCount: number;
}
