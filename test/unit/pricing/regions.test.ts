import { findProvider } from '@pydantic/genai-prices';
import { expect, it } from 'vitest';
import { priceOf } from '../../support/pricing';

const input = 100_000;
const BEDROCK = 'https://bedrock-runtime.us-east-1.amazonaws.com/model/x/invoke';
const vertex = (host: string, location: string) =>
  `https://${host}/v1/projects/p/locations/${location}/publishers/x/models/x:rawPredict`;

it.each([
  [BEDROCK, 'us.anthropic.claude-opus-5-6', 0.44],
  [BEDROCK, 'anthropic.claude-opus-5-6', 0.44],
  [BEDROCK, 'global.anthropic.claude-opus-5-6', 0.4],
  [BEDROCK, 'eu.anthropic.claude-sonnet-4-20250514-v1:0', 0.3],
  ['https://bedrock-runtime-fips.us-east-1.amazonaws.com/', 'us.anthropic.claude-opus-5', 0.55],
  [
    vertex('europe-west1-aiplatform.googleapis.com', 'europe-west1'),
    'claude-haiku-4-5@20251001',
    0.11,
  ],
  [vertex('aiplatform.eu.rep.googleapis.com', 'eu'), 'claude-opus-5', 0.55],
  [vertex('127.0.0.1:4000', 'us-east5'), 'claude-opus-5', 0.55],
  [vertex('aiplatform.googleapis.com', 'global'), 'claude-opus-5', 0.5],
  [vertex('us-east5-aiplatform.googleapis.com', 'us-east5'), 'claude-opus-4-1@20250805', 1.5],
  [vertex('us-central1-aiplatform.googleapis.com', 'us-central1'), 'gemini-3.5-flash', 0.165],
  [vertex('us-central1-aiplatform.googleapis.com', 'us-central1'), 'gemini-2.5-flash', 0.03],
  ['https://us.api.openai.com/v1/responses', 'gpt-5.4-mini', 0.0825],
  ['https://eu.api.openai.com/v1/responses', 'gpt-4o', 0.25],
])('%s charges for %s', (url, model, usd) => {
  const price = { basis: 'catalogue', totalUsd: expect.closeTo(usd, 9), lowerBound: undefined };
  expect(priceOf(model, { input, url })).toMatchObject(price);
});

it('agrees with every rate that the catalogue lists for Claude on Bedrock', () => {
  const entries = findProvider({ providerId: 'aws' })!.models.filter(({ id }) => /claude/.test(id));
  expect(entries.length).toBeGreaterThan(30);
  for (const { id, prices } of entries) {
    const { output_mtok: rate } = Array.isArray(prices) ? prices.at(-1)!.prices : prices;
    const price = priceOf(id.replace('regional.', 'us.'), { input: 1, output: 1e6, url: BEDROCK });
    const output = price?.lines.find(({ item }) => item === 'output');
    expect(output?.costUsd, id).toBeCloseTo(typeof rate === 'object' ? rate.base : rate!, 6);
  }
});

it('adds the premium once, and not to rates of your own', () => {
  const url = vertex('us-east5-aiplatform.googleapis.com', 'us-east5');
  const settings = { overrides: { 'claude-opus-5': { input: 4, output: 20 } } };
  const inUs = priceOf('claude-opus-5', { input, url, metering: { region: 'us' } });
  expect(inUs?.totalUsd).toBeCloseTo(0.55);
  expect(priceOf('claude-opus-5', { input, url, settings })?.totalUsd).toBeCloseTo(0.4);
});
