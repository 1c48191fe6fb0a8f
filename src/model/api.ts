import type { Json, JsonObject } from '../util/json';
import type { Block, Message, Reply, StreamEvent, ToolDefinition } from './message';
import type { RulesStatus } from './rules';
import type { Limit, StrongerSource } from './settings';
import type { Tally } from './shares';
import type { Agent, Call, FileUse, Session, ToolCall, Turn } from './trace';
import type { MissingPart } from './transcript';
import type { TranscriptStatus } from './transcript-choice';
import type { Timestamp } from './units';
import type { Price } from './usage';
import type { ForwardedHead, HeaderList } from './wire';

export const TOKEN_HEADER = 'x-tracepane-token';

/** The body of every error status. */
export interface ApiError {
  error: string;
}

/** `GET /api/status` */
export interface Status {
  version: string;
  /** Where programs on the engine's machine reach it. */
  url: string;
  /** The engine holds generated sessions, not real history. */
  demo: boolean;
  /** The engine refuses the relay and every write, and makes no request of its own. */
  readOnly: boolean;
  /** Other machines reach it, so every base URL needs the capture key. */
  shared: boolean;
  /** Calls seen that are not yet queryable in their final form. */
  pending: number;
  /** Calls forwarded but not recorded, since the engine started. */
  dropped: number;
  /** What is going wrong with recording, in words for the user. */
  problems: string[];
  /** Set while the index catches up with the journals. */
  indexing: { done: number; total: number } | null;
  /** The data directory, where commands need `--data-dir` to find it. */
  customDataDir?: string;
  /** The limits that are set by something stronger than `config.yaml`. */
  overriddenLimits?: Partial<Record<Limit, StrongerSource>>;
  transcripts?: TranscriptStatus;
  /** Given while any rule is on. */
  rules?: RulesStatus;
}

/** `GET /api/sign-in` */
export interface SignIn {
  /** The API answers this sender. */
  allowed: boolean;
  /** It has a cookie to give up. */
  signedIn: boolean;
  /** It may change settings. */
  isOwner: boolean;
}

/** The data of each event of `GET /api/events`; the event's name is its `type`. */
export type EngineEvent =
  | { type: 'call'; sessionId: string; callId: string }
  | { type: 'session'; sessionId: string }
  /** `mergedInto` is set when a late link made it part of another session. */
  | { type: 'session-removed'; sessionId: string; mergedInto: string | null }
  | { type: 'status'; status: Status };

export interface Page {
  total: number;
  /** The `cursor` of the next page. */
  next: string | null;
}

export interface SessionListing extends Session {
  /** Its workspace's folder, with parent folders where another has the same name. */
  workspaceName: string | null;
  /** Where the request chooses only some calls, their figures. The session's own are the whole. */
  share?: Tally;
}

/** `GET /api/sessions?q&limit&cursor`. The counts and sums are of all pages. */
export interface SessionList extends Page {
  sessions: SessionListing[];
  pinnedCount: number;
  /** Of the chosen calls. */
  sum: Tally;
  /** Of all calls of the same sessions. */
  wholeSum: Tally;
}

/** `GET /api/sessions/:id?since=REVISION`. Every list is in order of start. */
export interface SessionDetail {
  session: Session;
  agents: Agent[];
  turns: Turn[];
  calls: Call[];
  toolCalls: ToolCall[];
  /** Pass it as `since` to get only what changed. */
  revision: string;
  /** `turns`, `calls` and `toolCalls` hold only what changed, to be merged by id. */
  delta: boolean;
}

/** `GET /api/sessions/:id/matches?q` */
export interface SessionMatches {
  callIds: string[];
  toolCallIds: string[];
}

export interface CallListing extends Call {
  sessionTitle: string;
  /** The first words of the latest thing asked: the user's prompt or the subagent's task. */
  question: string;
}

/** `GET /api/calls?q&limit&cursor` */
export interface CallList extends Page {
  calls: CallListing[];
}

/** Long texts and large media are cut short, unless the request has `full=true`. */
export interface Clippable {
  clipped: boolean;
}

/** `GET /api/calls/:id?full` */
export interface CallDetail extends Clippable {
  call: Call;
  method: string;
  url: string;
  requestHeaders: HeaderList;
  responseHeaders: HeaderList;
  /** The model that the client asked for. */
  requestedModel: string | null;
  /** Where a rule changed the request, what went upstream. Its body is at `/forwarded`. */
  forwarded: ForwardedHead | null;
  /** What a transcript leaves out. With anything but `billing` in it, the request is rebuilt. */
  missing: MissingPart[];
  requestBytes: number;
  responseBytes: number;
  /** When the response's headers arrived, since the start of the call. */
  headersMs: number | null;
  price: Price | null;
  settings: JsonObject;
  system: Message[];
  tools: ToolDefinition[];
  messageCount: number;
  /** The messages that the previous call did not carry. */
  newMessages: Message[];
  /** Which other parts differ from the previous call's. */
  changed: ('model' | 'system' | 'tools' | 'settings' | 'history')[];
  reply: Reply | null;
  /** What the record lacks or could not be parsed, and why. */
  problems: string[];
}

/** `GET /api/calls/:id/messages?limit&cursor&full`: the request's whole history, oldest first. */
export interface MessageList extends Page, Clippable {
  messages: Message[];
}

/** `GET /api/calls/:id/events?limit&cursor` */
export interface StreamEventList extends Page {
  events: StreamEvent[];
}

/** What an Edit, a Write or a patch does to one file. */
export interface FileEdit {
  path: string;
  before: string;
  after: string;
}

/** `GET /api/sessions/:id/tool-calls/:toolCallId?full` */
export interface ToolCallDetail extends Clippable {
  toolCall: ToolCall;
  input: Json;
  /** Null until a request carries it. */
  result: Block[] | null;
  edits: FileEdit[];
}

/** One thing said or done. `callId` is the call whose request or reply first held it. */
export type ConversationEntry = { callId: string } & (
  | { type: 'prompt'; blocks: Block[] }
  /** Text that the client put in: reminders, instruction files, notifications. */
  | { type: 'injected'; blocks: Block[] }
  | { type: 'reply'; blocks: Block[] }
  /** `toolCallId` is null in history from before the capture began. */
  | {
      type: 'tool';
      toolCallId: string | null;
      name: string;
      input: Json;
      result: Block[] | null;
      isError: boolean;
    }
  | { type: 'compaction'; blocks: Block[] }
);

/**
 * `GET /api/sessions/:id/conversation?agent&limit&cursor&full`: one agent's conversation, oldest
 * first. It pages by the agent's steps and compactions, and `cursor` is the id of one of them.
 */
export interface Conversation extends Page, Clippable {
  entries: ConversationEntry[];
}

export interface SearchHit {
  sessionId: string;
  sessionTitle: string;
  callId: string;
  toolCallId: string | null;
  startedAt: Timestamp;
  where: 'prompt' | 'system' | 'reply' | 'reasoning' | 'tool input' | 'tool result';
  before: string;
  match: string;
  after: string;
}

/**
 * `GET /api/search?q&cursor`: a short slice of a search through all text, newest first. Ask for
 * `next` until it is null, or stop asking to cancel. A slice may hold no hit.
 */
export interface SearchSlice {
  hits: SearchHit[];
  next: string | null;
  searchedSessions: number;
  totalSessions: number;
}

/** `GET /api/filter-values`: observed values for completion, by filter key. */
export type FilterValues = Record<string, string[]>;

/** `GET /api/file-activity?path`, newest first. */
export interface FileActivity {
  uses: {
    sessionId: string;
    sessionTitle: string;
    prompt: string;
    toolCall: ToolCall;
    file: FileUse;
  }[];
}
