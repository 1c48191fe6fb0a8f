import { NO_USAGE, type Metering, type Price, type Usage } from '../../src/model/usage';
import { createPricer, pricingSettingsSchema } from '../../src/pricing';

export interface Scenario extends Partial<Usage> {
  /** The part of `cacheWrite` that is for an hour. */
  cacheWrite1h?: number;
  metering?: Partial<Metering>;
  url?: string;
  at?: number;
  settings?: object;
}

/** The price of a call of one pass, by default through a gateway on this machine. */
export function priceOf(model: string, scenario: Scenario): Price | null {
  const { cacheWrite1h = 0, metering, url, at, settings = {}, ...counts } = scenario;
  const usage = { ...NO_USAGE, ...counts };
  return createPricer(pricingSettingsSchema.parse(settings)).price({
    model,
    url: url ?? 'http://127.0.0.1:4000/v1/messages',
    at: at ?? Date.UTC(2026, 11, 25, 12),
    metering: {
      usage,
      passes: [{ kind: 'message', usage, cacheWrite1h }],
      contextTokens: null,
      reasoningTokens: null,
      webSearches: 0,
      ...metering,
    },
  });
}

/** A price catalogue as it is published, in which OpenAI sells these models at these input rates. */
export function catalogueWith(inputRates: Record<string, number>) {
  const seller = (id: string, rates: Record<string, number>) => ({
    id,
    name: id,
    api_pattern: `https://${id}\\.example`,
    models: Object.entries(rates).map(([model, rate]) => {
      return { id: model, match: { equals: model }, prices: { input_mtok: rate, output_mtok: 0 } };
    }),
  });
  return [seller('openai', inputRates), seller('anthropic', { a: 1 }), seller('google', { g: 1 })];
}
