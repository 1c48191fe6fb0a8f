import type { LimitReading } from '../../clients/limits';
import type { FilePrint } from '../../code/prints';
import type { Agent, Turn } from '../../model/trace';
import type { EpochMs } from '../../model/units';
import type { TracedCall } from '../../trace/call-rows';
import type { TracedSession } from '../../trace/summary';
import type { PlacedToolCall } from '../../trace/tool-calls';
import { callRollups, ROLLUP_INDEXES, toolRollups } from './rollup-tables';
import { Table } from './table';

/** Rises with every write of a session, so that a reader can ask for what changed. */
export interface Revised {
  revision: number;
}

interface InSession {
  sessionId: string;
}

export interface SessionRow extends TracedSession, Revised {
  /** The revision of its last full rewrite; older readers cannot be given a delta. */
  baseRevision: number;
}

export interface CallRow extends TracedCall, Revised {
  /** By this a transcript's call and the wire's are known to be one. */
  replyKey: number | null;
}

export type ToolCallRow = PlacedToolCall & InSession & Revised;

export interface JournalRow {
  id: string;
  /** The id of the root journal, so every journal's id is an alias of its session. */
  sessionId: string;
  parentId: string | null;
  /** The journal that its headers name as parent, or the key of the call that it continues. */
  parentKey: string | null;
  /** Its client and workspace; null when its calls carry an identity header. */
  peer: string | null;
  firstAt: EpochMs;
  lastAt: EpochMs;
  /** How far it has been indexed, by which release, and at which prices. */
  indexedBytes: number;
  stamp: string | null;
  prices: string | null;
}

/** A key under which a call of a journal without identity can be continued. */
export interface ThreadKeyRow {
  key: string;
  journalId: string;
  at: EpochMs;
}

const TOTALS = {
  usage: 'usage',
  costUsd: 'plain',
  subscriptionUsd: 'plain',
  estimatedUsd: 'plain',
  unpricedCalls: 'plain',
  unknownUsageCalls: 'plain',
  partialCalls: 'plain',
} as const;

export const journals = new Table<JournalRow>('journals', ['id'], {
  id: 'plain',
  sessionId: 'plain',
  parentId: 'plain',
  parentKey: 'plain',
  peer: 'plain',
  firstAt: 'plain',
  lastAt: 'plain',
  indexedBytes: 'plain',
  stamp: 'plain',
  prices: 'plain',
});

export const threadKeys = new Table<ThreadKeyRow>('threadKeys', ['journalId', 'key'], {
  key: 'plain',
  journalId: 'plain',
  at: 'plain',
});

/** The calls of a transcript that are copies of what the wire has in another session. */
export const copies = new Table<Record<'journalId' | 'callId' | 'wireId', string>>(
  'copies',
  ['journalId', 'callId'],
  { journalId: 'plain', callId: 'plain', wireId: 'plain' },
);

export const sessions = new Table<SessionRow>('sessions', ['id'], {
  id: 'plain',
  title: 'plain',
  client: 'plain',
  clientSessionId: 'plain',
  clientVersion: 'plain',
  workspace: 'plain',
  repository: 'plain',
  worktrees: 'json',
  branches: 'json',
  originId: 'plain',
  status: 'plain',
  attention: 'json',
  noResultYet: 'flag',
  startedAt: 'time',
  lastActiveAt: 'time',
  callCount: 'plain',
  failedCallCount: 'plain',
  transcriptCalls: 'plain',
  missing: 'json',
  toolCallCount: 'plain',
  agentCount: 'plain',
  model: 'plain',
  contextTokens: 'plain',
  contextWindow: 'plain',
  compactsAt: 'plain',
  pinned: 'flag',
  gaps: 'json',
  ...TOTALS,
  revision: 'plain',
  baseRevision: 'plain',
  listed: 'flag',
  hasOpenCall: 'flag',
});

export const agents = new Table<Agent & InSession>('agents', ['sessionId', 'id'], {
  sessionId: 'plain',
  id: 'plain',
  parentId: 'plain',
  name: 'plain',
  description: 'plain',
  spawnedBy: 'plain',
  startedAt: 'time',
  ...TOTALS,
});

export const turns = new Table<Turn & InSession & Revised>('turns', ['sessionId', 'id'], {
  sessionId: 'plain',
  id: 'plain',
  agentId: 'plain',
  prompt: 'plain',
  repository: 'plain',
  worktree: 'plain',
  branch: 'plain',
  rewound: 'flag',
  startedAt: 'time',
  revision: 'plain',
});

export const calls = new Table<CallRow>('calls', ['id'], {
  id: 'plain',
  sessionId: 'plain',
  journalId: 'plain',
  agentId: 'plain',
  turnId: 'plain',
  source: 'plain',
  replyKey: 'plain',
  kind: 'plain',
  purpose: 'plain',
  dialect: 'plain',
  model: 'plain',
  originId: 'plain',
  worktree: 'plain',
  branch: 'plain',
  upstream: 'plain',
  status: 'plain',
  outcome: 'plain',
  error: 'plain',
  startedAt: 'time',
  ttftMs: 'plain',
  durationMs: 'plain',
  usage: 'usage',
  costUsd: 'plain',
  estimatedUsd: 'plain',
  partial: 'flag',
  billing: 'plain',
  contextTokens: 'plain',
  contextWindow: 'plain',
  toolNames: 'json',
  preview: 'plain',
  previousCallId: 'plain',
  retryOf: 'plain',
  incomplete: 'flag',
  ruleMarks: 'json',
  revision: 'plain',
});

export const toolCalls = new Table<ToolCallRow>('toolCalls', ['sessionId', 'id'], {
  sessionId: 'plain',
  id: 'plain',
  name: 'plain',
  target: 'plain',
  files: 'json',
  lines: 'optional',
  callId: 'plain',
  resultCallId: 'plain',
  agentId: 'plain',
  status: 'plain',
  startedAt: 'time',
  durationMs: 'plain',
  durationInferred: 'flag',
  resultTokens: 'plain',
  inputBlock: 'plain',
  resultPlace: 'json',
  revision: 'plain',
});

/** What one tool call did to one file. It holds no text of the file. */
export interface EditRow extends InSession, FilePrint {
  toolCallId: string;
  /** Counts the edits of its tool call. */
  place: number;
  callId: string;
  /** The file's name in lower case, by which it is found in any worktree. */
  name: string;
  anchors: string;
}

export const edits = new Table<EditRow>('edits', ['sessionId', 'toolCallId', 'place'], {
  sessionId: 'plain',
  toolCallId: 'plain',
  place: 'plain',
  callId: 'plain',
  name: 'plain',
  path: 'plain',
  anchors: 'plain',
  print: 'plain',
});

interface LimitsRow extends InSession {
  callId: string;
  startedAt: EpochMs;
  readings: LimitReading[];
}

/** What the recent calls' responses said of limits. */
export const limitReadings = new Table<LimitsRow>('limitReadings', ['sessionId', 'callId'], {
  sessionId: 'plain',
  callId: 'plain',
  startedAt: 'plain',
  readings: 'json',
});

/** The tables whose rows belong to one session, beside `sessions` itself. */
export const SESSION_PARTS = [
  agents,
  turns,
  calls,
  toolCalls,
  edits,
  limitReadings,
  callRollups,
  toolRollups,
];

export const SCHEMA = [
  ...[journals, threadKeys, copies, sessions, ...SESSION_PARTS].map((table) => table.definition),
  'CREATE INDEX journalsBySession ON journals (sessionId)',
  'CREATE INDEX journalsByParentKey ON journals (parentKey) WHERE parentKey IS NOT NULL',
  'CREATE INDEX journalsByPeer ON journals (peer, firstAt) WHERE peer IS NOT NULL',
  'CREATE INDEX threadKeysByKey ON threadKeys (key)',
  'CREATE INDEX sessionsByStart ON sessions (startedAt)',
  'CREATE INDEX sessionsByStatus ON sessions (status)',
  'CREATE INDEX callsBySession ON calls (sessionId, startedAt)',
  'CREATE INDEX callsByStart ON calls (startedAt)',
  'CREATE INDEX editsByName ON edits (name)',
  `CREATE INDEX transcriptCalls ON calls (startedAt) WHERE source = 'transcript'`,
  ...ROLLUP_INDEXES,
].join(';\n');
