import type { EpochMs, Ms, Tokens } from '../model/units';
import type { Usage } from '../model/usage';
import { linksOf, tokensIn, type Thread, type Request } from './thread';

const MINIMUM_PREFIX: Tokens = 4096;
/** What follows the last cached block: the opening of the reply. */
const UNCACHED_TAIL: Tokens = 3;

export interface Caching {
  ttlMs: Ms;
  /** Providers that do not bill writes count them as input. */
  reportsWrites: boolean;
}

interface Lifetime {
  from: EpochMs;
  until: EpochMs;
}

type Lifetimes = Map<Thread | null, Lifetime>;

interface Prefix {
  tokens: Tokens;
  lifetimes: Lifetimes;
  end: Thread | null;
}

/** A provider's cache of prefixes. Its order is model, tools, system, and then messages. */
export class PromptCache {
  private readonly byHead = new Map<string, Lifetimes>();

  /** Reads the longest live prefix, and writes the rest. Others can read that from `usableAt`. */
  use(request: Request, caching: Caching | null, at: EpochMs, usableAt: EpochMs) {
    const { heads, messages } = this.prefixesOf(request);
    const whole = messages.at(-1) ?? heads.at(-1);
    const total = whole?.tokens ?? 0;
    if (!caching || !whole || total < MINIMUM_PREFIX) return split(total, 0, 0);

    const isLive = ({ lifetimes, end }: Prefix) => {
      const lifetime = lifetimes.get(end);
      return lifetime !== undefined && lifetime.from <= at && at < lifetime.until;
    };
    const hit = [...heads, ...messages].findLast(isLive);
    for (const prefix of [...heads, hit ?? whole, whole]) {
      if (prefix.tokens < MINIMUM_PREFIX) continue;
      const from = isLive(prefix) ? (prefix.lifetimes.get(prefix.end)?.from ?? at) : usableAt;
      prefix.lifetimes.set(prefix.end, { from, until: at + caching.ttlMs });
    }
    const read = hit?.tokens ?? 0;
    return split(total, read, caching.reportsWrites ? total - read : 0);
  }

  private prefixesOf({ model, tools, system, history, settings }: Request) {
    let head = JSON.stringify(tools);
    const heads = system.map((part): Prefix => {
      head += part;
      return { tokens: tokensIn(head), lifetimes: this.lifetimesAfter(model + head), end: null };
    });
    // A change of effort keeps the tools and the system prompt, and loses the messages.
    const lifetimes = this.lifetimesAfter(model + head + JSON.stringify(settings.output_config));
    const messages = linksOf(history).map((end): Prefix => {
      return { tokens: tokensIn(head) + end.tokens, lifetimes, end };
    });
    return { heads, messages };
  }

  private lifetimesAfter(head: string): Lifetimes {
    const lifetimes = this.byHead.get(head) ?? new Map<Thread | null, Lifetime>();
    this.byHead.set(head, lifetimes);
    return lifetimes;
  }
}

function split(total: Tokens, cacheRead: Tokens, cacheWrite: Tokens): Omit<Usage, 'output'> {
  return { input: total - cacheRead - cacheWrite + UNCACHED_TAIL, cacheRead, cacheWrite };
}
