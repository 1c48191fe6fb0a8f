import type { JsonObject } from '../util/json';
import type { Prompt } from './message';
import type { EpochMs, Ms, Usd } from './units';
import type { Billing } from './usage';
import type { RequestHead } from './wire';

// What rules ask of history. It passes between the engine's threads, and is no part of the API.

/** A request that has not been sent or recorded yet. */
export interface UnsentRequest {
  head: RequestHead;
  body: JsonObject | null;
}

/** Estimated prices are part of it. */
export type Spent = Record<Billing, Usd>;

export interface SpendQuery {
  /** Of the captured calls, only those that started before this count. */
  before: EpochMs;
  dayStart: EpochMs;
  /** The revision of the last report. */
  changedSince: number;
}

export interface StoredSpend {
  /** What the session's requests can be known by: the ids of its journals, or its latest keys. */
  names: string[];
  peerName: string | null;
  title: string;
  lastAt: EpochMs;
  spent: { total: Spent; today: Spent };
  /** What only its transcript shows, whenever it was spent. */
  uncaptured: { total: Spent; today: Spent };
}

export interface SpendReport {
  sessions: StoredSpend[];
  /** A call from before that time is still running, so its cost is yet to come. */
  isUnsettled: boolean;
  revision: number;
}

/** A call that is over, with its response decoded. Its body need hold no list but its tools. */
export interface AnsweredRequest extends UnsentRequest {
  /** The model that the client asked for, where a rule has read it. */
  named: string | null;
  subscription: boolean;
  startedAt: EpochMs;
  status: number;
  response: Uint8Array;
}

/** The session of one request, as budgets see it. */
export interface Spender {
  standing(): { id: number; title: string | null; session: Spent; dayStart: EpochMs; today: Spent };
  charge(call: AnsweredRequest): Promise<void>;
  /** The limit that the user gave this session alone. */
  ownLimit(): Usd | undefined;
  setOwnLimit(limitUsd: Usd): void;
}

/** Counts spend for as long as a budget is on. */
export interface Spending {
  spenderOf(head: RequestHead, readPrompt: () => Prompt | null): Promise<Spender>;
  /** History may hold more of what never passed the relay. */
  historyChanged(): void;
  close(): void;
}

export interface ReplayQuery {
  request: UnsentRequest;
  sessionId: string;
  /** The recorded calls that this replay has given out already. */
  servedIds: string[];
}

export interface RecordedReply {
  callId: string;
  contentType: string;
  /** A rule sent it to another model, whose name it bears. */
  wasRenamed: boolean;
  /** The body, in the pieces that it arrived in. */
  pieces: { bytes: Uint8Array; atMs: Ms }[];
}

/** `diff` leads from the nearest recorded request to this one. */
export type ReplayMatch = { reply: RecordedReply } | { diff: string };

export interface RuleHistory {
  /** Answers once all that is recorded has been indexed. */
  spend(query: SpendQuery): Promise<SpendReport>;
  replay(query: ReplayQuery): Promise<ReplayMatch>;
}
