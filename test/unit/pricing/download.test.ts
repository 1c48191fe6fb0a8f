import { readFileSync } from 'node:fs';
import { findProvider, REMOTE_DATA_JSON_URL, waitForUpdate } from '@pydantic/genai-prices';
import { expect, it } from 'vitest';
import { createPricer, pricingSettingsSchema } from '../../../src/pricing';
import { BUNDLED } from '../../../src/pricing/catalogue';
import { catalogueSchema } from '../../../src/pricing/catalogue-format';
import { catalogueWith } from '../../support/pricing';

const settings = pricingSettingsSchema.parse({});

function inputRate(model: string, downloadedAt: number, rates: Record<string, number>) {
  const sellers = catalogueSchema.parse(catalogueWith(rates));
  const usage = { input: 1000, cacheRead: 0, cacheWrite: 0, output: 0 };
  const passes = [{ kind: 'message' as const, usage, cacheWrite1h: 0 }];
  const metering = { usage, passes, contextTokens: 1000, reasoningTokens: null, webSearches: 0 };
  const call = { model, url: 'https://api.openai.com/v1/responses', metering, at: Date.now() };
  const price = createPricer(settings, { downloadedAt, sellers }).price(call);
  return price?.basis === 'catalogue' ? Number((price.totalUsd * 1000).toFixed(6)) : null;
}

it('knows the date and the address of the bundled catalogue', () => {
  const manifest = new URL(
    '../../../node_modules/@pydantic/genai-prices/package.json',
    import.meta.url,
  );
  expect(JSON.parse(readFileSync(manifest, 'utf8')).version).toBe(BUNDLED.version);
  expect(settings.catalogueUrl).toBe(REMOTE_DATA_JSON_URL);
});

it('accepts the whole real catalogue, and prices from it as from the bundled one', async () => {
  const sellers = catalogueSchema.parse(JSON.parse(JSON.stringify(await waitForUpdate())));
  const bundled = createPricer(settings).knownModels();
  expect(sellers.find(({ id }) => id === 'openai')?.models).toHaveLength(
    findProvider({ providerId: 'openai' })!.models.length,
  );
  expect(createPricer(settings, { downloadedAt: Date.now(), sellers }).knownModels()).toEqual(
    bundled,
  );
});

it('takes the newer of the download and the bundle, and fills gaps from the other', () => {
  const rates = { 'gpt-4o': 1, 'gpt-9': 3, 'gpt-6.3-astra': 7 };
  const ratesAt = (at: number) =>
    ['gpt-4o', 'gpt-9', 'gpt-6.3-astra', 'gpt-5.5'].map((model) => inputRate(model, at, rates));
  expect(ratesAt(BUNDLED.at + 1)).toEqual([1, 3, 7, 5]);
  expect(ratesAt(BUNDLED.at - 1)).toEqual([2.5, 3, 7, 5]);
});
