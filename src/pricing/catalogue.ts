import {
  calcPrice,
  findProvider,
  type MatchLogic,
  type ModelInfo,
  type ModelPrice,
  type PriceOptions,
  type Provider,
} from '@pydantic/genai-prices';
import { MINUTE, type EpochMs, type Tokens } from '../model/units';
import type { MediaTokens } from '../model/usage';
import type { Download } from './catalogue-format';
import { wordsOf } from './model-id';
import type { Rates } from './settings';
import { CONTEXT_WINDOWS, GPT_MODELS } from './table';
import type { Conditions, Quote, Tariff } from './tariff';

/** The catalogue's prices change with the date, and at off-peak hours that start on the half hour. */
const PRICE_PERIOD = 30 * MINUTE;
const PRICED_TIERS = new Set(['flex', 'priority', 'fast', 'ultrafast']);
const SELLERS_WITH_PRICED_TIERS = new Set(['openai', 'azure', 'google']);

export interface Listing {
  tariff: Tariff;
  /** False where only a prefix matched, as `claude-opus-4-10` does `claude-opus-4-1`. */
  isExact: boolean;
}

function namesIn(match: MatchLogic): string[] {
  if ('or' in match) return match.or.flatMap(namesIn);
  if ('and' in match) return match.and.flatMap(namesIn);
  return 'regex' in match ? [] : Object.values(match);
}

function isSameModel(model: string, entry: ModelInfo): boolean {
  const spell = (id: string) => `-${wordsOf(id).join('-')}`;
  return [entry.id, ...namesIn(entry.match)].some((name) => spell(model).endsWith(spell(name)));
}

/** A long prompt moves every token to the higher rate, not only those past the threshold. */
function tierOf(price: ModelPrice[string], promptTokens: Tokens) {
  if (typeof price !== 'object') return { price, start: 0 };
  const reached = price.tiers.findLast((tier) => promptTokens > tier.start);
  return reached ?? { price: price.base, start: 0 };
}

function ratesOf(prices: ModelPrice, promptTokens: Tokens): Rates {
  const rate = (key: string) => tierOf(prices[key], promptTokens).price;
  return {
    input: rate('input_mtok') ?? 0,
    output: rate('output_mtok') ?? 0,
    cacheRead: rate('cache_read_mtok'),
    cacheWrite: rate('cache_write_mtok'),
    cacheWrite1h: rate('cache_write_1h_mtok'),
    webSearch: rate('web_searches_kcount'),
  };
}

function mediaRateOf(prices: ModelPrice, promptTokens: Tokens) {
  return ({ item, kind }: MediaTokens) => {
    const key = item === 'cacheRead' ? `cache_${kind}_read_mtok` : `${item}_${kind}_mtok`;
    return tierOf(prices[key], promptTokens).price;
  };
}

/** When the bundled catalogue was published. A download from before then only fills its gaps. */
export const BUNDLED = { version: '0.1.13', at: Date.UTC(2026, 9, 15) };

const OWN_SELLERS: Provider[] = [
  { id: 'openai', name: 'OpenAI', api_pattern: '', models: [...GPT_MODELS] },
];

/** Stands for the bundled catalogue, which the library holds. */
const BUNDLED_SELLERS = null;

/** Where prices are looked up, in order. */
let sources: (Provider[] | typeof BUNDLED_SELLERS)[] = [BUNDLED_SELLERS, OWN_SELLERS];

/** Adds a downloaded catalogue to this thread's sources, or with null takes it away. */
export function useDownload(download: Download | null): void {
  const sellers = (download?.sellers ?? []) as Provider[];
  const isNewer = download !== null && download.downloadedAt > BUNDLED.at;
  sources = [...(isNewer ? [sellers, BUNDLED_SELLERS] : [BUNDLED_SELLERS, sellers]), OWN_SELLERS];
}

function sellerIn(source: Provider[] | null, seller: string): Provider | undefined {
  return source ? source.find(({ id }) => id === seller) : findProvider({ providerId: seller });
}

function pricesAt(provider: Provider, model: string, options: PriceOptions = {}) {
  try {
    return calcPrice({}, model, { ...options, provider });
  } catch {
    // The library refuses rates that do not add up, and the next source may have better ones.
    return null;
  }
}

class CatalogueTariff implements Tariff {
  readonly model: string;
  readonly contextWindow: Tokens | null;
  private period = NaN;
  private readonly pricesByTier = new Map<string, ModelPrice>();

  constructor(
    private readonly seller: Provider,
    private readonly requested: string,
    entry: ModelInfo,
  ) {
    this.model = entry.id;
    this.contextWindow = entry.context_window ?? CONTEXT_WINDOWS.get(entry.id) ?? null;
  }

  quote({ at, promptTokens, serviceTier = '' }: Conditions): Quote {
    const standard = ratesOf(this.prices(at, 'default'), promptTokens);
    const { start } = tierOf(this.prices(at, 'default').input_mtok, promptTokens);
    const notes = start > 0 ? [`prompt over ${Math.round(start / 1000)}k tokens`] : [];
    const tier = this.chargesFor(serviceTier) ? serviceTier : 'default';
    const mediaRate = mediaRateOf(this.prices(at, tier), promptTokens);
    if (tier === 'default') return { rates: standard, mediaRate, notes, isGuess: false };

    const rates = ratesOf(this.prices(at, serviceTier), promptTokens);
    const isGuess = rates.input === standard.input;
    notes.push(isGuess ? `no listed price for the ${serviceTier} tier` : `${serviceTier} tier`);
    return { rates, mediaRate, notes, isGuess };
  }

  private chargesFor(tier: string): boolean {
    return (
      tier === 'batch' || (PRICED_TIERS.has(tier) && SELLERS_WITH_PRICED_TIERS.has(this.seller.id))
    );
  }

  private prices(at: EpochMs, tier: string): ModelPrice {
    const period = Math.floor(at / PRICE_PERIOD);
    if (period !== this.period) this.pricesByTier.clear();
    this.period = period;

    let prices = this.pricesByTier.get(tier);
    if (!prices) {
      const priceContext = { [tier === 'batch' ? 'processing' : 'service_tier']: tier };
      const options = { timestamp: new Date(at), priceContext };
      prices = pricesAt(this.seller, this.requested, options)?.model_price ?? {};
      this.pricesByTier.set(tier, prices);
    }
    return prices;
  }
}

/** An entry with no prices is a free model; one priced only by the hour or page is no use here. */
function isPricedByToken(prices: ModelPrice): boolean {
  return prices.input_mtok !== undefined || Object.keys(prices).length === 0;
}

export function findListing(sellerId: string, model: string): Listing | null {
  const listings = sources.flatMap((source) => {
    const seller = sellerIn(source, sellerId);
    const found = seller && pricesAt(seller, model);
    if (!found || !isPricedByToken(found.model_price)) return [];
    // The library copies the seller that it is given, so it gets no more than the one model.
    const isOwn = seller.models.some(({ id }) => id === found.model.id);
    const tariff = new CatalogueTariff(
      isOwn ? { ...seller, models: [found.model] } : seller,
      model,
      found.model,
    );
    return { tariff, isExact: isSameModel(model, found.model) };
  });
  return listings.find(({ isExact }) => isExact) ?? listings[0] ?? null;
}

export function sellerAt(url: string): string | undefined {
  const address = url.replace(/^ws/, 'http');
  const isAt = ({ api_pattern: pattern }: Provider) =>
    pattern !== '' && new RegExp(`^(?:${pattern})`).test(address);
  return (
    findProvider({ providerApiUrl: address }) ??
    sources.flatMap((source) => source ?? []).find(isAt)
  )?.id;
}

export function makerOf(model: string): string | undefined {
  return findProvider({ modelId: model })?.id;
}

export function entriesOf(seller: string): ModelInfo[] {
  return sources.flatMap((source) => sellerIn(source, seller)?.models ?? []);
}
