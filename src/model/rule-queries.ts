import type { JsonObject } from './json';
import type { EpochMs, Ms, Usd } from './units';
import type { RequestHead } from './wire';

// What rules ask of history. It passes between the engine's threads, and is no part of the API.

/** A request that has not been sent or recorded yet. */
export interface UnsentRequest {
  head: RequestHead;
  body: JsonObject | null;
}

export interface SpendQuery {
  request: UnsentRequest;
  dayStart: EpochMs;
  countSubscription: boolean;
}

/** Estimated prices are part of it. */
export interface Spend {
  /** Null where the request would begin a session. */
  session: { id: string; title: string; usd: Usd } | null;
  dayUsd: Usd;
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
  /** Counts every call that has ended. */
  spend(query: SpendQuery): Promise<Spend>;
  replay(query: ReplayQuery): Promise<ReplayMatch>;
}
