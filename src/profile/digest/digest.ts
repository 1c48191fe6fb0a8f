import type { Owner, Subject } from '../../model/subjects';
import type { CallKind } from '../../model/trace';
import type { EpochMs, Ms, Tokens, Usd } from '../../model/units';
import type { Metering, Usage } from '../../model/usage';
import type { Rates } from '../rates';

/** Raise it when a digest would come out otherwise, so that stored ones are made again. */
export const DIGEST_VERSION = 4;

/**
 * A session cut down to what subjects, what-if and set-up changes need. It is plain JSON and
 * small, so that a month of sessions can be kept in memory and replayed many times a second.
 * Its parts refer to one another by their places in these lists.
 */
export interface Digest {
  sessionId: string;
  client: string;
  clientVersion: string | null;
  workspace: string | null;
  subjects: DigestSubject[];
  agents: DigestAgent[];
  /** Each agent's pieces stand together and in order, so that a prompt is a few runs of them. */
  pieces: { tokens: Tokens[]; subject: number[] };
  /** The pieces that are results, by the name of their tool. */
  results: [tool: string, pieces: number[]][];
  tariffs: DigestTariff[];
  /** Those with a count, in order of start. */
  calls: DigestCall[];
  /** When each call without a count started. */
  uncounted: EpochMs[];
  /** The size of each summary that a compaction wrote. */
  summaries: Tokens[];
}

export interface DigestSubject extends Owner {
  /** Its size in the main agent's first request, before any work was done. */
  standingTokens: Tokens;
  /** The same from the length of its text alone, which is equal for the same text. */
  standingEstimate: Tokens;
  /** Of a section of an instruction file: equal for the same text. */
  fingerprint?: string;
  example: Pick<Subject['example'], 'callId' | 'toolCallId'> & { tokens: Tokens };
}

export interface DigestAgent {
  /** `main`, or the subagent's type. */
  name: string;
  /** That of most of its steps. */
  model: string | null;
  /** The pieces of its first request that come before any reply. */
  opening: [from: number, to: number];
  /** What its own system prompt, replies and the like are charged to; -1 for a main agent. */
  subject: number;
}

/** The rates that some calls met, and what another model's rates would depend on. */
export interface DigestTariff extends Pick<Metering, 'speed' | 'serviceTier' | 'region'> {
  url: string;
  rates: Rates;
  caching: 'explicit' | 'automatic';
  /** The kind of dollar that it is in. A replayed call costs nothing, whatever changes. */
  dollars: 'metered' | 'subscription' | 'estimate' | 'unpriced' | 'replayed';
}

/** Its counts are those of the pass that read the prompt. */
export interface DigestCall extends Usage {
  cacheWrite1h: Tokens;
  at: EpochMs;
  kind: CallKind;
  agent: number;
  model: string | null;
  tariff: number;
  /** All that it cost, in its tariff's kind of dollar. */
  usd: Usd;
  /** That is only a lower bound. */
  isPartial?: true;
  /** Its prompt, as the first piece of each run and the piece after the run's last. */
  runs: number[];
  /** Turns the sizes of its pieces into ones that add up to its count. */
  scale: number;
  /** Whose its output tokens are. */
  wrote: [subject: number, tokens: Tokens][];
  /** The subjects that it read, wrote, ran or started. */
  uses: number[];
  /** Work that the server did beside the pass. */
  extra?: { subject: number; usd: Usd; tokens: Tokens };
  /** How long its cache was promised to live. */
  ttlMs: Ms | null;
  /** Its tools and system prompt, which other conversations can find in the cache. */
  head: { key: string; tokens: Tokens };
  /** The call whose conversation it goes on with, or -1. */
  previous: number;
  /**
   * Set where it does not begin with that call's prompt: the subjects without which it would, or
   * none if something else changed.
   */
  brokenBy?: number[];
}

/** The calls that start from `from` and before `to`. */
export interface Period {
  from: EpochMs;
  to: EpochMs;
}

export const ALL_TIME: Period = { from: 0, to: Infinity };

export function isWithin(at: EpochMs, { from, to }: Period): boolean {
  return at >= from && at < to;
}

/** The item that another part of a digest refers to. */
export function itemAt<Item>(items: readonly Item[], index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`A digest has no item at ${index}.`);
  return item;
}
