import type { Owner } from '../../model/subjects';
import type { EpochMs, Ms, Tokens, Usd } from '../../model/units';

/**
 * A session cut down to what subjects, what-if and set-up changes need. It is plain JSON and
 * small, so that a month of sessions can be kept in memory and replayed many times a second.
 */
export interface Digest {
  sessionId: string;
  client: string;
  workspace: string | null;
  subjects: DigestSubject[];
  agents: DigestAgent[];
  calls: DigestCall[];
}

export interface DigestSubject extends Owner {
  /** Its size in the main agent's first request. */
  standingTokens: Tokens;
}

export interface DigestAgent {
  /** `main`, or the subagent's type. */
  name: string;
}

export interface DigestCall {
  at: EpochMs;
  /** Its place in the digest's `agents`. */
  agent: number;
  model: string | null;
  costUsd: Usd | null;
  /** How long its cache was promised to live. */
  ttlMs: Ms | null;
}

/** The calls that start from `from` and before `to`. */
export interface Period {
  from: EpochMs;
  to: EpochMs;
}

export const ALL_TIME: Period = { from: 0, to: Infinity };
