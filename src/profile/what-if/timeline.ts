import { minimumPrefix } from '../../dialects/cache';
import { MINUTE, type Ms, type Tokens, type Usd } from '../../model/units';
import { promptTokens } from '../../model/usage';
import { itemAt, type Digest, type DigestCall, type DigestTariff } from '../digest/digest';
import { costAt } from '../rates';
import { PromptCache, REACH, type Prefixes, type Reach } from './prompt-cache';

/** Anthropic's default, and the least that a provider which names no time keeps a prompt. */
export const USUAL_TTL: Ms = 5 * MINUTE;

/** A call as it was recorded, with all that no change bears on worked out. */
export interface RecordedCall extends Prefixes {
  call: DigestCall;
  /** The place of its digest. */
  session: number;
  tariff: DigestTariff;
  /** The number of the call whose conversation it goes on with, or -1. */
  previous: number;
  tokens: Tokens;
  /** Where the part that was cached ends. */
  cachedEnd: Tokens;
  /** The shortest prefix that its model caches. */
  minimum: Tokens;
  /** What the rules say that it found in the cache. */
  reach: Reach;
  /** What it cost beside reading its prompt and writing its reply. */
  otherUsd: Usd;
}

const timelines = new WeakMap<readonly Digest[], RecordedCall[]>();

/** Every call in order of start, since sessions that overlap warm the cache for one another. */
export function timelineOf(digests: readonly Digest[]): RecordedCall[] {
  const known = timelines.get(digests);
  if (known) return known;
  const heads = new Map<string, number>();
  const minimums = new Map<string | null, Tokens>();
  const sessions = digests.map(({ calls, tariffs }, session) => {
    return calls.map((call): RecordedCall => {
      const { at, model, cacheRead, cacheWrite, cacheWrite1h } = call;
      if (!heads.has(call.head.key)) heads.set(call.head.key, heads.size);
      if (!minimums.has(model)) minimums.set(model, minimumPrefix(model));
      const tariff = itemAt(tariffs, call.tariff);
      const tokens = promptTokens(call);
      return {
        at,
        number: 0,
        head: heads.get(call.head.key) ?? 0,
        call,
        session,
        tariff,
        previous: -1,
        tokens,
        // A cache that needs no marker keeps the whole prompt, whether or not it says so.
        cachedEnd: tariff.caching === 'explicit' ? cacheRead + cacheWrite : tokens,
        minimum: minimums.get(model) ?? 0,
        reach: REACH.nothing,
        otherUsd: call.usd - costAt(tariff.rates, { usage: call, cacheWrite1h }),
      };
    });
  });

  const timeline = sessions.flat().sort((first, second) => first.at - second.at);
  const cache = new PromptCache(timeline.length);
  timeline.forEach((recorded, number) => {
    const { previous, brokenBy, model, ttlMs } = recorded.call;
    recorded.number = number;
    if (previous >= 0)
      recorded.previous = itemAt(itemAt(sessions, recorded.session), previous).number;
    recorded.reach = cache.read(recorded, brokenBy ? -1 : recorded.previous, model);
    if (recorded.cachedEnd > 0) cache.write(recorded, model, ttlMs ?? USUAL_TTL);
  });
  timelines.set(digests, timeline);
  return timeline;
}
