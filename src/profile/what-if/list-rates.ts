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

  constructor(private readonly pricer: Pricer) {}

  /** The same object for two sizes in one tier. Null where the model has no sure price. */
  of(model: string, terms: Terms, at: EpochMs, tokens: Tokens): Rates | null {
    const key = [
      model,
      terms.url,
      terms.speed,
      terms.serviceTier,
      terms.region,
      Math.floor(at / DAY),
    ].join(' ');
    let tiers = this.tiers.get(key);
    if (!tiers) {
      const probe = (steps: number) => this.probe(model, terms, at, steps * TIER_STEP);
      tiers = tiersOf(probe);
      this.tiers.set(key, tiers);
    }
    return tiers.find(({ upTo }) => tokens <= upTo)?.rates ?? null;
  }

  /** The call's own upstream may not sell that model, and then its maker's price holds. */
  ofOther(model: string, { url, serviceTier, region }: Terms, at: EpochMs, tokens: Tokens): Rates {
    const rates =
      this.of(model, { url, serviceTier, region }, at, tokens) ??
      this.of(model, { url: '' }, at, tokens);
    if (rates) return rates;
    throw new UnpricedModelError(`No price is listed for the model "${model}".`);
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
