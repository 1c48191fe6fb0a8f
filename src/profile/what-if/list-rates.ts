import { DAY, type EpochMs, type Tokens } from '../../model/units';
import type { Metering } from '../../model/usage';
import type { Pricer } from '../../pricing';
import type { DigestTariff } from '../digest/digest';
import type { Rates } from '../rates';

/** Every tier in the catalogue begins just past a multiple of this. */
const TIER_STEP: Tokens = 1000;
const MOST_STEPS = 2048;

export class UnpricedModelError extends Error {}

type Terms = Pick<DigestTariff, 'url' | 'speed' | 'serviceTier' | 'region'>;
type Tier = { upTo: Tokens; rates: Rates | null };

/** The list rates of models, found once for each day and tier and not for each call. */
export class ListRates {
  private readonly tiers = new Map<string, Tier[]>();
  /** A session's calls ask the same thing one after another. */
  private readonly latest = new WeakMap<
    Terms,
    { model: string; day: number; isOther: boolean; tiers: Tier[] }
  >();

  constructor(private readonly pricer: Pricer) {}

  /** The rates of a call's own model for a prompt of another size; null where they are the same. */
  ofOtherSize(model: string, terms: Terms, at: EpochMs, was: Tokens, is: Tokens): Rates | null {
    const tiers = this.remembered(model, terms, at, false);
    const rates = ratesIn(tiers, is);
    return rates === ratesIn(tiers, was) ? null : rates;
  }

  ofOther(model: string, terms: Terms, at: EpochMs, tokens: Tokens): Rates {
    const rates = ratesIn(this.remembered(model, terms, at, true), tokens);
    if (rates) return rates;
    throw new UnpricedModelError(`No price is listed for the model "${model}".`);
  }

  private remembered(model: string, terms: Terms, at: EpochMs, isOther: boolean): Tier[] {
    const day = Math.floor(at / DAY);
    const latest = this.latest.get(terms);
    if (latest?.model === model && latest.day === day && latest.isOther === isOther)
      return latest.tiers;
    let tiers = this.tiersFor(model, isOther ? { ...terms, speed: undefined } : terms, at);
    // The call's own upstream may not sell another model, and then its maker's price holds.
    if (isOther && !ratesIn(tiers, 0)) tiers = this.tiersFor(model, { url: '' }, at);
    this.latest.set(terms, { model, day, isOther, tiers });
    return tiers;
  }

  private tiersFor(model: string, terms: Terms, at: EpochMs): Tier[] {
    const { url, speed, serviceTier, region } = terms;
    const key = [model, url, speed, serviceTier, region, Math.floor(at / DAY)].join(' ');
    const tiers =
      this.tiers.get(key) ?? tiersOf((steps) => this.probe(model, terms, at, steps * TIER_STEP));
    this.tiers.set(key, tiers);
    return tiers;
  }

  private probe(
    model: string,
    { url, ...terms }: Terms,
    at: EpochMs,
    tokens: Tokens,
  ): Rates | null {
    const usage = { input: tokens - 3, cacheRead: 1, cacheWrite: 2, output: 1 };
    const metering: Metering = {
      speed: terms.speed,
      serviceTier: terms.serviceTier,
      region: terms.region,
      usage,
      passes: [{ kind: 'message', usage, cacheWrite1h: 1 }],
      contextTokens: tokens,
      reasoningTokens: null,
      webSearches: 0,
    };
    const price = this.pricer.price({ model, url, metering, at });
    if (price?.basis !== 'catalogue' && price?.basis !== 'override') return null;
    return Object.fromEntries(price.lines.map(({ item, unitUsd }) => [item, unitUsd])) as Rates;
  }
}

function ratesIn(tiers: Tier[], tokens: Tokens): Rates | null {
  for (const { upTo, rates } of tiers) if (tokens <= upTo) return rates;
  return null;
}

/** Finds by halving each size at which the rates change. */
function tiersOf(probe: (steps: number) => Rates | null): Tier[] {
  const tiers: Tier[] = [];
  const last = JSON.stringify(probe(MOST_STEPS));
  for (let low = 1; ; low++) {
    const rates = probe(low);
    const text = JSON.stringify(rates);
    if (text === last) return [...tiers, { upTo: Infinity, rates }];
    for (let high = MOST_STEPS; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (JSON.stringify(probe(middle)) === text) low = middle;
      else high = middle;
    }
    tiers.push({ upTo: low * TIER_STEP, rates });
  }
}
