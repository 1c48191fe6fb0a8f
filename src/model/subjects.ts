import type { Amount } from './amount';
import type { Timestamp, Tokens } from './units';

/** What a dollar is charged to: first the things that people own, then what is left. */
export const SUBJECT_KINDS = {
  file: 'File',
  command: 'Command',
  instructions: 'Instructions',
  skill: 'Skill',
  subagent: 'Subagent',
  'mcp-server': 'MCP server',
  hook: 'Hook',
  tool: 'Tool',
  client: 'Client',
  conversation: 'Conversation',
} as const;
export type SubjectKind = keyof typeof SUBJECT_KINDS;

/** Names a subject. A file or an instruction file is named by its path from the workspace. */
export interface Owner {
  kind: SubjectKind;
  name: string;
  /** Of an instruction file; absent for what stands before its first heading. */
  heading?: string;
  /** The file that defines a skill, where the request says. */
  path?: string;
}

/** Such as `mcp-server:github` or `instructions:CLAUDE.md#Testing`. */
export function subjectIdOf({ kind, name, heading }: Owner): string {
  return heading === undefined ? `${kind}:${name}` : `${kind}:${name}#${heading}`;
}

export interface Subject extends Amount {
  id: string;
  kind: SubjectKind;
  /** In plain words: `src/auth.ts`, `npm test`, `CLAUDE.md › Testing`. */
  name: string;
  /** The file that it is or stands in, absolute where the workspace is known. */
  path: string | null;
  heading: string | null;
  /** What it adds to every call before any work is done, in the latest session that had it. */
  standingTokens: Tokens;
  /** The same from the length of its text alone, against which an edited text can be sized. */
  standingEstimate: Tokens;
  /** Its size summed over the calls that carried or wrote it. */
  billedTokens: Tokens;
  /** How many tool calls read, wrote, ran or started it. */
  useCount: number;
  sessionCount: number;
  /** Where to see it: its largest use, or else a call that carried it. */
  example: {
    workspace: string | null;
    sessionId: string;
    callId: string;
    toolCallId: string | null;
  };
}

/** `GET /api/subjects?workspace&days`. The subjects are costliest first, and sum to the whole. */
export interface Subjects extends Amount {
  subjects: Subject[];
  sessionCount: number;
  callCount: number;
}

export const CACHE_TTLS = ['5m', '1h'] as const;
export type CacheTtl = (typeof CACHE_TTLS)[number];

/** One thing done otherwise. Of two changes that set the same thing, the later holds. */
export interface Change {
  /** Confines `model`, `cacheTtl` and `compactAt` to `main`, to `subagents` or to one type of them. */
  agent?: string;
  model?: string;
  cacheTtl?: CacheTtl;
  /** Ids of subjects. That of an instruction file stands for each of its headings. */
  without?: string[];
  /** The size of context at which an agent compacts. */
  compactAt?: Tokens;
  /** Cuts the results of a tool to a size. `mcp__name` is a server's tools, `mcp__` every server's, `*` all. */
  cap?: { tool: string; tokens: Tokens };
}

/** `GET /api/sessions/:id/what-if` and `GET /api/what-if`. Both figures cover the same calls. */
export interface WhatIf {
  /** Null where no call is priced. */
  costUsd: number | null;
  actualUsd: number | null;
  /** The same two for the calls that a subscription covered, which are part of the above. */
  subscriptionUsd: number | null;
  actualSubscriptionUsd: number | null;
  callCount: number;
  /** The calls that would have been billed otherwise. */
  changedCalls: number;
  /** Calls with no price or no usage, which neither figure counts. */
  unpricedCalls: number;
  /** Calls whose cost is only a lower bound, as both figures then are. */
  partialCalls: number;
  /** In whole sentences. */
  assumptions: string[];
}

/** One way in which a session began otherwise than the one before it. */
export interface SetupEdit {
  what: 'instructions' | 'tools' | 'skills' | 'system' | 'model' | 'cache' | 'client';
  /** In words: "CLAUDE.md shrank by 6,000 tokens". */
  text: string;
  /** How much it adds to each call. */
  tokens: Tokens;
}

export interface MeanCost {
  usdPerCall: number | null;
  callCount: number;
  /** It is, at least in part, the API-price equivalent of a subscription. */
  isSubscription: boolean;
}

/** `GET /api/setup-changes?workspace&days`, latest first. */
export interface SetupChange {
  at: Timestamp;
  workspace: string;
  client: string;
  /** The last session before it and the first with it. Comparing them gives its diff. */
  beforeSessionId: string;
  afterSessionId: string;
  edits: SetupEdit[];
  before: MeanCost;
  after: MeanCost;
  /** What a call would have cost had the earlier sessions run with the new set-up. */
  predictedUsdPerCall: number | null;
  /** Too few calls were made on one side of it to tell whether it helped. */
  isTooEarly: boolean;
}
