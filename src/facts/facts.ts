import type { Reading, Spawn } from '../clients';
import type { LimitReading } from '../clients/limits';
import type { FilePrint } from '../code/prints';
import type { Checkout } from '../model/checkout';
import type { PieceKind } from '../model/profile';
import type { Owner } from '../model/subjects';
import type { Call, CallKind, FileUse, LineCounts } from '../model/trace';
import type { MissingPart } from '../model/transcript';
import type { EpochMs, Ms, Tokens } from '../model/units';
import type { Metering } from '../model/usage';
import type { Json } from '../util/json';

// Facts are stored as JSON, and stay in memory for as long as their session is active.

/**
 * All that the trace, the profile and the quota know of a call. It holds no price, no headers and
 * no bodies. A call that is still running gets new facts with each part of its reply.
 */
export interface CallFacts extends Pick<
  Call,
  | 'id'
  | 'source'
  | 'dialect'
  | 'originId'
  | 'upstream'
  | 'status'
  | 'outcome'
  | 'error'
  | 'ttftMs'
  | 'durationMs'
  | 'billing'
  | 'preview'
  | 'incomplete'
  | 'ruleMarks'
> {
  /** What its transcript leaves out. */
  missing?: MissingPart[];
  journalId: string;
  /** Counts the calls of its journal from 0. */
  position: number;
  /** Differs whenever more of the call has been read. */
  progress: string;
  /** The recorder that saw it start. Under any other, a call that is running was interrupted. */
  recorderRun: string;
  /** Absent outside a repository, and for a call that was recorded without it. */
  checkout?: Checkout;
  startedAt: EpochMs;
  /** The time of the last thing known of it. */
  endedAt: EpochMs;
  /** False where only figures were kept. The texts of its request are then stand-ins. */
  hasText: boolean;
  /** The provider said that the reply was over. */
  isFinished: boolean;
  request: RequestFacts;
  charge: Charge;
  toolUses: ToolUseFacts[];
  replyId: string | null;
  /** The keys under which a later request can find it by its reply. */
  replyKeys: string[];
  /** Null where the request was not recorded or cannot be read. */
  context: ContextFacts | null;
  /** The numbers of its reply's blocks, once the reply is over. */
  replyBlocks: number[];
  /** The MCP servers whose tools the reply used. */
  usedServers: string[];
  /** What a compaction wrote. */
  summary: string | null;
  limits: LimitReading[];
}

/** What a price is worked out from. */
export interface Charge {
  /** The models that the request and the reply named. */
  asked: string | null;
  answered: string | null;
  /** Where the call went, without its query. */
  url: string;
  metering: Metering | null;
  /** A recording answered it, so nothing reached a provider or its cache. */
  isReplayed: boolean;
}

/** What a request's headers say of where it belongs. */
export interface Sender {
  client: string;
  clientVersion: string | null;
  identity: string | null;
  parentIdentity: string | null;
  /** Its client and workspace, where it has no identity. */
  peer: string | null;
  /** Its client and origin, where that client makes detached calls. */
  sourceKey: string | null;
  /** Its identity is no thread: it serves the session that the same source began last. */
  isDetached: boolean;
}

export interface RequestFacts extends Sender, Omit<Reading, 'kind'> {
  kind: CallKind;
  /** A greeting or a list of models, which makes no session by itself. */
  isProbe: boolean;
  /** Read only until its journal has one. */
  workspace: string | null;
  /** The hash of the whole history; null where there is none. */
  historyHash: string | null;
  /** The call of the same journal that it continues. */
  continues: string | null;
  /** The key of the call that it continues, by which that is found in another journal. */
  parentKey: string | null;
  /** The keys under which a later request can find it. */
  offers: string[];
  /** What the user typed since the last reply, a text an entry, cut to its first words. */
  typed: string[];
  /** The first thing that the user typed in the whole history. Read only where a thread opens. */
  firstTyped: string | null;
  /** The last such thing, which names a turn that began before the capture did. */
  lastTyped: string | null;
  /** The texts that may be a subagent's task, likeliest first. Read only where a thread opens. */
  taskTexts: string[];
  results: ResultFacts[];
  /** It puts a new prompt straight after the call that it continues, as after a rewind. */
  mayRewind?: boolean;
}

/** Where a block stands in a prompt: its message, and its place in that message. */
export type BlockPlace = [message: number, block: number];

export interface ResultFacts {
  wireId: string | null;
  name: string | null;
  place: BlockPlace;
  isError: boolean;
  /** The user refused the tool. Clients flag that as an error too. */
  isDeclined?: boolean;
  tokens: Tokens;
  /** The agent that the result says its tool started. */
  spawnedAgent: string | null;
}

export interface ToolUseFacts {
  wireId: string | null;
  name: string;
  /** Its place among the reply's blocks. */
  block: number;
  target: string;
  files: FileUse[];
  /** What it does to files, once its reply is over. */
  prints?: FilePrint[];
  lines?: LineCounts;
  spawn: Spawn | null;
  /** It ends the agent's work, so no result is to be expected. */
  closing: boolean;
  /** Equal for two tool uses that ask for the same thing. */
  inputKey: string;
}

/** What the provider was sent, as runs of numbers in the journal's `ContentTable`. */
export interface ContextFacts {
  /** Blocks. A deferred tool is left out, since it takes no room until a search loads it. */
  tools: number[];
  /** Messages. */
  system: number[];
  messages: number[];
  /** The provider ignores the messages before this one. */
  firstLiveMessage: number;
  /** The server puts the history that it holds before the messages. */
  isHeldByServer: boolean;
  /** The system messages that open such a request, numbered as part of a system prompt. */
  preamble: number[];
  terms: CacheTerms;
  /** The client asked for a window of a million tokens, whatever the model's usual one. */
  hasLongWindow: boolean;
}

/** What a request says about how it is to be cached. */
export interface CacheTerms {
  /** The message that its last marker is on; -1 for one before the messages, null for none. */
  lastMarker: number | null;
  /** How long the cache is promised to live; null where the provider names no time. */
  ttlMs: Ms | null;
  settings: Record<string, Json | undefined>;
}

/** Each different block and message of a journal, however many calls resend it. */
export interface ContentTable {
  blocks: BlockFacts[];
  messages: { key: string; blocks: number[] }[];
}

/** A block of a message, or a tool's definition. */
export interface BlockFacts {
  /** Equal for the same block in any journal. */
  key: string;
  fromModel: boolean;
  contents: Content[];
  /** Of a tool use: what its result is named after. */
  use?: Pick<Content, 'group' | 'name' | 'owner'> & { id: string };
}

/** What a stretch of a prompt is, wherever it stands. It holds no more text than a label. */
export interface Content {
  kind: PieceKind;
  group: string | null;
  name: string | null;
  /** The file, command, skill or the like that it is there for. */
  owner?: Owner;
  /** It is where its owner was read, written, run or started. */
  isUse?: boolean;
  /** Of a section of an instruction file: equal for the same text. */
  fingerprint?: string;
  /** From the length of its text alone. */
  estimate: Tokens;
  /** Its text says little of its size: an image, or encrypted reasoning. */
  opaque?: boolean;
  /** The MCP server that a tool definition comes from. */
  server?: string;
  /** The wire's id of the tool use that it is or answers. */
  toolUseId?: string | null;
  /** Of a tool's result: equal for the same text, and for the same failure but for its numbers. */
  result?: { text: string; wording?: string };
  secrets?: SeenSecret[];
}

export interface SeenSecret {
  kind: string;
  masked: string;
  /** Tells two secrets apart without holding either. */
  fingerprint: string;
}

/** The keys by which the `parentKey` of another journal's call can name this one. */
export function offeredKeysOf({ request, replyId }: CallFacts): string[] {
  return replyId === null ? request.offers : [...request.offers, replyId];
}

/** The one order of a session's calls. */
export function inOrderOfStart(first: CallFacts, second: CallFacts): number {
  if (first.startedAt !== second.startedAt) return first.startedAt - second.startedAt;
  if (first.journalId !== second.journalId) return first.journalId < second.journalId ? -1 : 1;
  return first.position - second.position;
}
