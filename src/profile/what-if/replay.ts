import { cachingOf, implicitTtl, minimumPrefix } from '../../dialects/cache';
import { HOUR, type Ms, type Tokens, type Usd } from '../../model/units';
import type { Rates } from '../rates';
import type { ListRates } from './list-rates';
import { PromptCache, REACH, type Reach } from './prompt-cache';
import type { Scenario } from './scenario';
import { USUAL_TTL, type RecordedCall } from './timeline';

/** What a call would have been billed. */
export interface Bill {
  usd: Usd;
  outputUsd: Usd;
  model: string | null;
  /** The size of its prompt. */
  tokens: Tokens;
  compacted: boolean;
}

export interface ReplayOptions {
  callCount: number;
  listRates: ListRates;
  summaryTokens: Tokens;
  /** Each session starts with an empty cache, and nothing in it is ever lost. */
  hasEvenCache: boolean;
}

/** How a call is cached in a scenario. */
interface Caching {
  /** All of the prompt is to be cached, whatever part was. */
  isWhole: boolean;
  minimum: Tokens;
  ttlMs: Ms;
  /** The share of its writes that is billed for an hour. */
  hourShare: number;
  /** Otherwise what it writes is plain input. */
  billsWrites: boolean;
}

interface ModelRules {
  caching: ReturnType<typeof cachingOf>;
  minimum: Tokens;
  implicitTtl: Ms | null;
}

/**
 * Bills recorded calls again, in order of start. It departs from what a call really read only where
 * the rules give another outcome with the changes than without. So a miss or a hit that the rules
 * do not explain stays as it was, and no change gives the real cost.
 */
export class Replay {
  private readonly cache: PromptCache;
  /** Of each call: how much of it is in the cache, and how much our compactions took out of it. */
  private readonly cachedEnds: Float64Array;
  private readonly dropped: Float64Array;
  private readonly rules = new Map<string | null, ModelRules>();

  constructor(private readonly options: ReplayOptions) {
    this.cache = new PromptCache(options.callCount);
    this.cachedEnds = new Float64Array(options.callCount);
    this.dropped = new Float64Array(options.callCount);
  }

  bill(recorded: RecordedCall, scenario: Scenario): Bill {
    const { call, number, previous } = recorded;
    const { hasEvenCache, summaryTokens } = this.options;
    const plan = scenario.planOf(call);
    if (plan.isRemoved || recorded.tariff.dollars === 'replayed') {
      return { usd: 0, outputUsd: 0, model: call.model, tokens: 0, compacted: false };
    }

    const model = scenario.modelOf(call);
    const caching = this.cachingOf(recorded, model, plan.ttlMs);
    const isUnbroken = hasEvenCache || scenario.isUnbroken(call);
    const reach = this.cache.read(recorded, isUnbroken ? previous : -1, model);
    let dropped = previous < 0 ? 0 : (this.dropped[previous] ?? 0);
    let tokens = scenario.prefixOf(call, recorded.tokens, dropped);
    let cachedEnd = cachedEndOf(recorded, scenario, caching, tokens, dropped);
    let read = this.readOf(recorded, scenario, reach, dropped);
    let usd = recorded.otherUsd;

    const summarised = plan.openingTokens * call.scale + summaryTokens;
    const isFull = call.kind === 'step' && tokens > (plan.compactAt ?? Infinity);
    const compacted = isFull && tokens > summarised + summaryTokens;
    if (compacted) {
      const rates = this.ratesOf(recorded, model, tokens);
      usd += promptCost(rates, caching, tokens, cachedEnd, read) + summaryTokens * rates.output;
      dropped += tokens - summarised;
      tokens = summarised;
      cachedEnd = cachedEndOf(recorded, scenario, caching, tokens, dropped);
      read = scenario.prefixOf(call, call.head.tokens, dropped);
    }

    const rates = this.ratesOf(recorded, model, tokens);
    const outputUsd = scenario.outputOf(call) * rates.output;
    usd += promptCost(rates, caching, tokens, cachedEnd, read) + outputUsd;
    this.cachedEnds[number] = cachedEnd;
    this.dropped[number] = dropped;
    if (cachedEnd > 0) this.cache.write(recorded, model, hasEvenCache ? Infinity : caching.ttlMs);
    return { usd, outputUsd, model, tokens, compacted };
  }

  private readOf(
    recorded: RecordedCall,
    scenario: Scenario,
    reach: Reach,
    dropped: Tokens,
  ): Tokens {
    const { call, previous } = recorded;
    const { hasEvenCache } = this.options;
    const reallyRead = scenario.prefixOf(call, call.cacheRead, dropped);
    if (reach === recorded.reach && !hasEvenCache) return reallyRead;

    let held = 0;
    if (reach === REACH.head) held = scenario.prefixOf(call, call.head.tokens, dropped);
    if (reach === REACH.conversation) held = this.cachedEnds[previous] ?? 0;
    if (hasEvenCache) return held;
    return reach > recorded.reach ? Math.max(reallyRead, held) : Math.min(reallyRead, held);
  }

  private cachingOf(
    recorded: RecordedCall,
    model: string | null,
    wantedTtl: Ms | undefined,
  ): Caching {
    const { call, tariff, cachedEnd } = recorded;
    const other = model === call.model ? undefined : this.rulesOf(model);
    const isExplicit = (other?.caching ?? tariff.caching) === 'explicit';
    const askedTtl = isExplicit ? wantedTtl : undefined;
    const keepsTtl = !other || (isExplicit && tariff.caching === 'explicit');
    const ttlMs = askedTtl ?? (keepsTtl ? call.ttlMs : other.implicitTtl) ?? USUAL_TTL;
    const keepsWrites = keepsTtl && askedTtl === undefined && call.cacheWrite > 0;
    const wasTooShort = call.ttlMs !== null && recorded.tokens < recorded.minimum;
    // What the provider really cached was long enough, whatever the table says.
    const shortestCached = Math.min(call.cacheRead || Infinity, cachedEnd || Infinity);
    return {
      isWhole: !isExplicit || (cachedEnd === 0 && (askedTtl !== undefined || wasTooShort)),
      minimum: other?.minimum ?? Math.min(recorded.minimum, shortestCached),
      ttlMs,
      hourShare: keepsWrites
        ? call.cacheWrite1h / call.cacheWrite
        : Number(isExplicit && ttlMs >= HOUR),
      billsWrites: isExplicit || other !== undefined || call.cacheWrite > 0,
    };
  }

  private rulesOf(model: string | null): ModelRules {
    let rules = this.rules.get(model);
    if (!rules) {
      const ttl = implicitTtl({ model, settings: {} });
      rules = { caching: cachingOf(model), minimum: minimumPrefix(model), implicitTtl: ttl };
      this.rules.set(model, rules);
    }
    return rules;
  }

  /** A call keeps the rates that it met, unless its model or its long-context tier changes. */
  private ratesOf(recorded: RecordedCall, model: string | null, tokens: Tokens): Rates {
    const { call, tariff, at } = recorded;
    const { listRates } = this.options;
    if (model === null) return tariff.rates;
    if (model !== call.model) return listRates.ofOther(model, tariff, at, tokens);
    if (tokens === recorded.tokens) return tariff.rates;
    return listRates.ofOtherSize(model, tariff, at, recorded.tokens, tokens) ?? tariff.rates;
  }
}

function cachedEndOf(
  recorded: RecordedCall,
  scenario: Scenario,
  caching: Caching,
  tokens: Tokens,
  dropped: Tokens,
): Tokens {
  const isWhole = caching.isWhole || recorded.cachedEnd === recorded.tokens;
  const end = isWhole ? tokens : scenario.prefixOf(recorded.call, recorded.cachedEnd, dropped);
  return end < caching.minimum ? 0 : Math.min(end, tokens);
}

function promptCost(
  rates: Rates,
  caching: Caching,
  tokens: Tokens,
  cachedEnd: Tokens,
  found: Tokens,
): Usd {
  const { minimum, billsWrites, hourShare } = caching;
  const read = found < minimum ? 0 : Math.min(found, cachedEnd);
  const written = billsWrites ? cachedEnd - read : 0;
  const writeRate = hourShare * rates.cacheWrite1h + (1 - hourShare) * rates.cacheWrite;
  return read * rates.cacheRead + written * writeRate + (tokens - read - written) * rates.input;
}
