import { cachingOf, implicitTtl, minimumPrefix } from '../../dialects/cache';
import { HOUR, MINUTE, type Ms, type Tokens, type Usd } from '../../model/units';
import { promptTokens } from '../../model/usage';
import { itemAt, type DigestCall, type DigestTariff } from '../digest/digest';
import { costAt, type Counts, type Rates } from '../rates';
import type { ListRates } from './list-rates';
import { PromptCache, REACH, type Reach } from './prompt-cache';
import type { Scenario } from './scenario';

/** Anthropic's default, and the least that a provider which names no time keeps a prompt. */
const USUAL_TTL: Ms = 5 * MINUTE;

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
  listRates: ListRates;
  summaryTokens: Tokens;
  /** Each session starts with an empty cache, and nothing in it is ever lost. */
  hasEvenCache: boolean;
}

/** A call as the scenario sends it. */
interface Request {
  model: string | null;
  tokens: Tokens;
  head: Tokens;
  /** Where the part that is to be cached ends. */
  cachedEnd: Tokens;
  minimum: Tokens;
  ttlMs: Ms;
  /** The share of its writes that is billed for an hour. */
  hourShare: number;
  /** Otherwise what it writes is plain input. */
  billsWrites: boolean;
}

/**
 * Bills recorded calls again, in order of start. It runs one cache as things were and one as they
 * would be, and departs from what a call really read only where the two disagree. So a miss or a
 * hit that the rules do not explain stays as it was, and no change gives the real cost.
 */
export class Replay {
  private readonly recorded = new PromptCache();
  private readonly changed = new PromptCache();
  /** Of each call: how much of it is in the cache, and how much our compactions took out of it. */
  private readonly sent = new Map<DigestCall, { cachedEnd: Tokens; dropped: Tokens }>();
  private readonly minimums = new Map<string | null, Tokens>();

  constructor(private readonly options: ReplayOptions) {}

  bill(call: DigestCall, scenario: Scenario): Bill {
    const { calls, tariffs } = scenario.digest;
    const tariff = itemAt(tariffs, call.tariff);
    const previous = calls[call.previous];
    const was = this.recorded.read(call, call.brokenBy ? undefined : previous, call.model);
    if (cachedEndOf(call, tariff) > 0)
      this.recorded.write(call, call.model, call.ttlMs ?? USUAL_TTL);
    const plan = scenario.planOf(call);
    if (plan.isRemoved || tariff.dollars === 'replayed')
      return { usd: 0, outputUsd: 0, model: call.model, tokens: 0, compacted: false };

    const earlier = previous && this.sent.get(previous);
    let dropped = earlier?.dropped ?? 0;
    const opening = plan.openingTokens * call.scale;
    const lengthOf = (recordedTokens: Tokens) => {
      const tokens = scenario.prefixOf(call, recordedTokens);
      return tokens <= opening ? tokens : Math.max(opening, tokens - dropped);
    };
    let request = this.requestOf(call, tariff, scenario, lengthOf);
    const { hasEvenCache, summaryTokens } = this.options;
    const isUnbroken = hasEvenCache || scenario.isUnbroken(call);
    const reach = this.changed.read(call, isUnbroken ? previous : undefined, request.model);
    const held = {
      [REACH.nothing]: 0,
      [REACH.head]: request.head,
      [REACH.conversation]: earlier?.cachedEnd ?? 0,
    }[reach];
    let read = hasEvenCache ? held : readOf(lengthOf(call.cacheRead), held, was, reach);

    let usd = call.usd - costAt(tariff.rates, { usage: call, cacheWrite1h: call.cacheWrite1h });
    const compacted =
      call.kind === 'step' &&
      request.tokens > (plan.compactAt ?? Infinity) &&
      request.tokens > opening + 2 * summaryTokens;
    if (compacted) {
      usd += costAt(this.ratesOf(call, tariff, request), countsOf(request, read, summaryTokens));
      dropped += request.tokens - opening - summaryTokens;
      request = this.requestOf(call, tariff, scenario, lengthOf);
      read = request.head;
    }

    const rates = this.ratesOf(call, tariff, request);
    const output = scenario.outputOf(call);
    usd += costAt(rates, countsOf(request, read, output));
    this.sent.set(call, { cachedEnd: request.cachedEnd, dropped });
    if (request.cachedEnd > 0) {
      this.changed.write(call, request.model, hasEvenCache ? Infinity : request.ttlMs);
    }
    const { model, tokens } = request;
    return { usd, outputUsd: output * rates.output, model, tokens, compacted };
  }

  private requestOf(
    call: DigestCall,
    tariff: DigestTariff,
    scenario: Scenario,
    lengthOf: (recordedTokens: Tokens) => Tokens,
  ): Request {
    const model = scenario.modelOf(call);
    const isSameModel = model === call.model;
    const caching = isSameModel ? tariff.caching : (cachingOf(model) ?? tariff.caching);
    const isExplicit = caching === 'explicit';
    const askedTtl = isExplicit ? scenario.planOf(call).ttlMs : undefined;
    const ownTtl = isSameModel || (isExplicit && tariff.caching === 'explicit');
    const ttlMs =
      askedTtl ?? (ownTtl ? call.ttlMs : implicitTtl({ model, settings: {} })) ?? USUAL_TTL;

    const recordedTokens = promptTokens(call);
    const recordedEnd = cachedEndOf(call, tariff);
    const recordedMinimum = this.minimumOf(call.model);
    const wasTooShort = call.ttlMs !== null && recordedTokens < recordedMinimum;
    const startsCaching = recordedEnd === 0 && (askedTtl !== undefined || wasTooShort);
    const tokens = lengthOf(recordedTokens);
    const end = !isExplicit || startsCaching ? tokens : lengthOf(recordedEnd);
    // What the provider really cached was long enough, whatever the table says.
    const shortestCached = Math.min(call.cacheRead || Infinity, recordedEnd || Infinity);
    const minimum = isSameModel ? Math.min(recordedMinimum, shortestCached) : this.minimumOf(model);

    const keepsWrites = ownTtl && askedTtl === undefined && call.cacheWrite > 0;
    return {
      model,
      tokens,
      head: lengthOf(call.head.tokens),
      cachedEnd: end < minimum ? 0 : end,
      minimum,
      ttlMs,
      hourShare: keepsWrites
        ? call.cacheWrite1h / call.cacheWrite
        : Number(isExplicit && ttlMs >= HOUR),
      billsWrites: isExplicit || !isSameModel || call.cacheWrite > 0,
    };
  }

  private minimumOf(model: string | null): Tokens {
    const minimum = this.minimums.get(model) ?? minimumPrefix(model);
    this.minimums.set(model, minimum);
    return minimum;
  }

  /** A call keeps the rates that it met, unless its model or its long-context tier changes. */
  private ratesOf(call: DigestCall, tariff: DigestTariff, { model, tokens }: Request): Rates {
    const { listRates } = this.options;
    if (model === null) return tariff.rates;
    if (model !== call.model) return listRates.ofOther(model, tariff, call.at, tokens);
    if (tokens === promptTokens(call)) return tariff.rates;
    const listed = listRates.of(model, tariff, call.at, tokens);
    const isSameTier = listed === listRates.of(model, tariff, call.at, promptTokens(call));
    return listed && !isSameTier ? listed : tariff.rates;
  }
}

/** A cache that needs no marker keeps the whole prompt, whether or not it says so. */
function cachedEndOf(call: DigestCall, { caching }: DigestTariff): Tokens {
  return caching === 'explicit' ? call.cacheRead + call.cacheWrite : promptTokens(call);
}

function readOf(reallyRead: Tokens, held: Tokens, was: Reach, now: Reach): Tokens {
  if (now === was) return reallyRead;
  return now > was ? Math.max(reallyRead, held) : Math.min(reallyRead, held);
}

function countsOf(request: Request, found: Tokens, output: Tokens): Counts {
  const { tokens, cachedEnd, minimum, billsWrites, hourShare } = request;
  const cacheRead = found < minimum ? 0 : Math.min(found, cachedEnd);
  const cacheWrite = billsWrites ? cachedEnd - cacheRead : 0;
  const usage = { input: tokens - cacheRead - cacheWrite, cacheRead, cacheWrite, output };
  return { usage, cacheWrite1h: cacheWrite * hourShare };
}
