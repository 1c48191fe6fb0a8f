import type { EpochMs, Ms } from '../../model/units';

/** How much of a prompt the cache holds. More is a greater number. */
export const REACH = { nothing: 0, head: 1, conversation: 2 } as const;
export type Reach = (typeof REACH)[keyof typeof REACH];

/** A call, with numbers for its two prefixes. */
export interface Prefixes {
  at: EpochMs;
  /** Counts the calls from 0, and so stands for all of its prompt. */
  number: number;
  /** Equal for the same tools and system prompt. */
  head: number;
}

/**
 * What a provider's cache holds as calls go by. A call writes two prefixes: its tools and system
 * prompt, and all of its prompt. Each lives from the start of the last call that wrote or read it.
 */
export class PromptCache {
  /** When each head expires, by model. */
  private readonly heads: Map<string | null, EpochMs>[] = [];
  private readonly models: (string | null)[];
  private readonly lifetimes: Float64Array;
  private readonly expiries: Float64Array;

  constructor(callCount: number) {
    this.models = new Array<string | null>(callCount).fill(null);
    this.lifetimes = new Float64Array(callCount);
    this.expiries = new Float64Array(callCount);
  }

  /** `previous` is the number of the call whose prompt this one begins with, or -1. */
  read({ at, head }: Prefixes, previous: number, model: string | null): Reach {
    if (previous >= 0 && at < (this.expiries[previous] ?? 0) && this.models[previous] === model) {
      this.expiries[previous] = at + (this.lifetimes[previous] ?? 0);
      return REACH.conversation;
    }
    return at < (this.heads[head]?.get(model) ?? 0) ? REACH.head : REACH.nothing;
  }

  write({ at, number, head }: Prefixes, model: string | null, ttlMs: Ms): void {
    (this.heads[head] ??= new Map()).set(model, at + ttlMs);
    this.models[number] = model;
    this.lifetimes[number] = ttlMs;
    this.expiries[number] = at + ttlMs;
  }
}
