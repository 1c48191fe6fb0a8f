import * as z from 'zod';

const CATALOGUE_URL =
  'https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json';

const amount = z.number().nonnegative();
const name = z.string().trim().min(1);

/** Dollars for a million tokens; `webSearch` is dollars for a thousand searches. */
const ratesSchema = z.strictObject({
  input: amount,
  output: amount,
  cacheRead: amount.optional(),
  cacheWrite: amount.optional(),
  cacheWrite1h: amount.optional(),
  webSearch: amount.optional(),
});

export type Rates = z.infer<typeof ratesSchema>;

export const pricingSettingsSchema = z.strictObject({
  /** A model's own rates. */
  overrides: z.record(name, ratesSchema).default({}),
  /** A model, and the model whose rates it is billed at. */
  priceAs: z.record(name, name).default({}),
  /** An upstream's host, and the factor between list prices and its own. */
  multipliers: z.record(name, amount).default({}),
  /** Where Update Prices downloads from. */
  catalogueUrl: z.url({ protocol: /^https?$/ }).default(CATALOGUE_URL),
});

export type PricingSettings = z.infer<typeof pricingSettingsSchema>;
