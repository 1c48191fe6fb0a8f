import type { EpochMs } from '../model/units';
import { promptTokens, type Metering, type Pass, type PriceLine } from '../model/usage';
import { REGIONAL_FACTOR, type Region } from './regions';
import type { Rates } from './settings';
import { FAST_MODE_FACTORS } from './table';
import type { Quote, Tariff } from './tariff';

const TOKENS_PER_RATE = 1_000_000;
const SEARCHES_PER_RATE = 1000;

/** A cache with no rate of its own is billed as input, except Claude's hour at twice that. */
function tokenRates(rates: Rates, model: string) {
  const cacheWrite = rates.cacheWrite ?? rates.input;
  const isClaudeCache = model.includes('claude') && rates.cacheWrite !== undefined;
  return {
    input: rates.input,
    cacheRead: rates.cacheRead ?? rates.input,
    cacheWrite,
    cacheWrite1h: rates.cacheWrite1h ?? (isClaudeCache ? 2 * rates.input : cacheWrite),
    output: rates.output,
  };
}

/** The cost arithmetic of one call, built pass by pass. */
export class Bill {
  readonly lines: PriceLine[] = [];
  readonly notes = new Set<string>();
  isGuess = false;
  lowerBound: string | undefined;

  constructor(
    private readonly metering: Metering,
    private readonly at: EpochMs,
    private readonly region: Region,
    private readonly upstreamFactor: number,
  ) {
    this.lowerBound = metering.lowerBound ?? region.lowerBound;
  }

  addPass({ usage, cacheWrite1h, media = [] }: Pass, model: string, tariff: Tariff): void {
    const quote = this.quote(tariff, promptTokens(usage));
    const rates = tokenRates(quote.rates, tariff.model);
    const factor = this.speedFactor(tariff) * this.regionFactor() * this.upstreamFactor;
    const unitUsd = (rate: number) => (rate * factor) / TOKENS_PER_RATE;
    const counts = { ...usage, cacheWrite: usage.cacheWrite - cacheWrite1h, cacheWrite1h };
    for (const item of ['input', 'cacheRead', 'cacheWrite', 'cacheWrite1h', 'output'] as const) {
      let text = counts[item];
      for (const part of media.filter((part) => part.item === item)) {
        const rate = quote.mediaRate?.(part);
        if (rate !== undefined) {
          const quantity = Math.min(part.tokens, text);
          this.addLine({ item, media: part.kind, model, unitUsd: unitUsd(rate) }, quantity);
          text -= quantity;
        } else if (item === 'output' && quote.mediaRate) {
          this.lowerBound ??= `${part.kind} output has no listed price, and is counted as text`;
        }
      }
      this.addLine({ item, model, unitUsd: unitUsd(rates[item]) }, text);
    }
  }

  addSearches(model: string, tariff: Tariff): void {
    const count = this.metering.webSearches;
    if (count === 0) return;
    const rate = this.quote(tariff, 0).rates.webSearch;
    if (rate === undefined) {
      this.lowerBound ??= 'web searches have no listed price and are left out';
      return;
    }
    const unitUsd = (rate * this.upstreamFactor) / SEARCHES_PER_RATE;
    this.addLine({ item: 'webSearch', model, unitUsd }, count);
  }

  guess(reason: string): void {
    this.isGuess = true;
    this.notes.add(reason);
  }

  private quote(tariff: Tariff, promptTokens: number): Quote {
    const { serviceTier } = this.metering;
    const quote = tariff.quote({ at: this.at, promptTokens, serviceTier });
    for (const note of quote.notes) this.notes.add(note);
    this.isGuess ||= quote.isGuess;
    return quote;
  }

  private speedFactor(tariff: Tariff): number {
    if (this.metering.speed !== 'fast') return 1;
    const factor = FAST_MODE_FACTORS.get(tariff.model);
    if (factor === undefined) this.guess('no listed price for fast mode');
    else this.notes.add(`fast mode ×${factor}`);
    return factor ?? 1;
  }

  private regionFactor(): number {
    if (this.region.premium === undefined) return 1;
    this.notes.add(`${this.region.premium} ×${REGIONAL_FACTOR}`);
    return REGIONAL_FACTOR;
  }

  private addLine(rate: Omit<PriceLine, 'quantity' | 'costUsd'>, quantity: number): void {
    if (quantity === 0) return;
    const { item, media, model, unitUsd } = rate;
    let line = this.lines.find((other) => {
      const isSameItem = other.item === item && other.media === media;
      return isSameItem && other.model === model && other.unitUsd === unitUsd;
    });
    if (!line) {
      line = { item, model, unitUsd, quantity: 0, costUsd: 0 };
      if (media) line.media = media;
      this.lines.push(line);
    }
    line.quantity += quantity;
    line.costUsd = line.quantity * rate.unitUsd;
  }
}
