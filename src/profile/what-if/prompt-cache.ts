import type { EpochMs, Ms } from '../../model/units';
import type { DigestCall } from '../digest/digest';

/** How much of a prompt the cache holds. More is a greater number. */
export const REACH = { nothing: 0, head: 1, conversation: 2 } as const;
export type Reach = (typeof REACH)[keyof typeof REACH];

interface Entry {
  model: string | null;
  ttlMs: Ms;
  usedAt: EpochMs;
}

/**
 * What a provider's cache holds as calls go by. A call writes two prefixes: its tools and system
 * prompt, and all of its prompt. Each lives from the start of the last call that wrote or read it.
 */
export class PromptCache {
  private readonly heads = new Map<string | null, Map<string, Entry>>();
  private readonly prompts = new Map<DigestCall, Entry>();

  /** `previous` is the call whose prompt this one begins with. Reading a prefix renews it. */
  read(call: DigestCall, previous: DigestCall | undefined, model: string | null): Reach {
    const isLive = (entry: Entry | undefined): entry is Entry =>
      entry?.model === model && call.at < entry.usedAt + entry.ttlMs;
    const prompt = previous && this.prompts.get(previous);
    if (isLive(prompt)) {
      prompt.usedAt = call.at;
      return REACH.conversation;
    }
    return isLive(this.heads.get(model)?.get(call.head.key)) ? REACH.head : REACH.nothing;
  }

  write(call: DigestCall, model: string | null, ttlMs: Ms): void {
    const heads = this.heads.get(model) ?? new Map<string, Entry>();
    this.heads.set(model, heads.set(call.head.key, { model, ttlMs, usedAt: call.at }));
    this.prompts.set(call, { model, ttlMs, usedAt: call.at });
  }
}
