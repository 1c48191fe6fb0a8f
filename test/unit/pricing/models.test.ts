import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createPricer, pricingSettingsSchema } from '../../../src/pricing';
import { priceOf } from '../../support/pricing';

const input = 100_000;
const close = (value: number) => expect.closeTo(value, 9);
const pricerWith = (settings: object) => createPricer(pricingSettingsSchema.parse(settings));

describe('a model id', () => {
  it.each([
    ['claude-sonnet-4-5-20250929', 0.3],
    ['claude-sonnet-4-5@20250929', 0.3],
    ['claude-3-5-sonnet-v2@20241022', 0.3],
    ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', 0.33],
    ['global.anthropic.claude-opus-4-6-v1', 0.5],
    ['anthropic/claude-opus-5.6', 0.4],
    ['Claude-Opus-5-6[1m]', 0.4],
    ['claude-opus-5-6-20261201', 0.4],
    ['openai/gpt-4o-2024-08-06', 0.25],
    ['gpt-4o-2024-05-13', 0.5],
    ['gpt-6.3-astra', 0.8],
    ['gpt-6.1-terra-2026-10-20', 0.1],
    ['models/gemini-2.5-pro', 0.125],
  ])('%s is priced', (model, expected) => {
    expect(priceOf(model, { input })).toMatchObject({
      basis: 'catalogue',
      totalUsd: close(expected),
    });
  });

  it.each([
    ['claude-opus-5-7', 'claude-opus-5-6'],
    ['claude-opus-4-10', 'claude-opus-4-8'],
    ['claude-sonnet-4-5-1', 'claude-sonnet-4-5'],
    ['claude-haiku-6', 'claude-haiku-5-5'],
    ['gpt-6.4-astra', 'gpt-6.3-astra'],
    ['gpt-6.2-sol', 'gpt-6.1-sol'],
    ['gemini-3.9-flash', 'gemini-3.8-flash'],
    ['gemini-3.8-flash-tts', expect.stringMatching(/^gemini/)],
  ])('%s has only an estimate', (model, pricedAs) => {
    expect(priceOf(model, { input })).toMatchObject({ basis: 'estimate', pricedAs });
  });

  it.each(['acme-large', 'codex-auto-review', 'gemini-4-neon', 'constructor', ''])(
    '"%s" is unpriced',
    (model) => {
      expect(priceOf(model, { input })).toBeNull();
    },
  );

  it('of any kind, at any address, is priced or not without failing', () => {
    const model = fc.tuple(fc.constantFrom('', 'claude-', 'gpt-', 'gemini-'), fc.string());
    fc.assert(
      fc.property(model, fc.oneof(fc.string(), fc.webUrl()), (parts, url) => {
        expect(priceOf(parts.join(''), { input, url })?.totalUsd ?? 0).toBeGreaterThanOrEqual(0);
      }),
    );
  });
});

describe('the upstream', () => {
  it.each([
    ['https://api.groq.com/openai/v1/chat/completions', 'openai/gpt-oss-120b', 0.015],
    ['https://api.cerebras.ai/v1/chat/completions', 'gpt-oss-120b', 0.035],
    ['wss://chatgpt.com/backend-api/codex/responses', 'gpt-6-sol', 0.2],
    ['https://us-east5-aiplatform.googleapis.com/v1/x:rawPredict', 'claude-opus-5-6', 0.44],
    ['https://mine.services.ai.azure.com/anthropic/v1/messages', 'claude-opus-5-6', 0.4],
    ['https://llm.corp.example/v1/messages', 'claude-opus-5-6', 0.4],
  ])('%s has its price for %s', (url, model, expected) => {
    expect(priceOf(model, { input, url })).toMatchObject({
      basis: 'catalogue',
      totalUsd: close(expected),
    });
  });

  it("gets only an estimate from the maker's price of open weights", () => {
    const url = 'https://gpus.example/v1/chat/completions';
    expect(priceOf('deepseek-chat', { input, url })?.basis).toBe('estimate');
  });

  it('has the last word when it reports a cost', () => {
    const settings = { overrides: { m: { input: 9, output: 9 } }, multipliers: { '127.0.0.1': 2 } };
    const price = priceOf('m', { input, settings, metering: { reportedCostUsd: 0.0123 } });
    expect(price).toMatchObject({ basis: 'reported', totalUsd: 0.0123 });
  });

  it.each([
    ['http://localhost:11434', 'llama3', 'local'],
    ['http://127.0.0.1:1234', 'openai/gpt-oss-20b', 'local'],
    ['http://192.168.1.5:8080', 'qwen3-coder:30b', 'local'],
    ['http://[::1]:8080', 'models/Qwen3-8B-Q4_K_M.gguf', 'local'],
    ['http://127.0.0.1:4000', 'claude-opus-5-6', 'catalogue'],
    ['http://127.0.0.1:4000', 'us.anthropic.claude-opus-4-6-v1:0', 'catalogue'],
    ['http://127.0.0.1:4000', 'llama3', undefined],
    ['http://localhost:11434', 'qwen3-coder:480b-cloud', undefined],
    ['https://ollama.com', 'qwen3-coder:480b', undefined],
    ['https://10.example.com:11434', 'llama3', undefined],
  ])('%s with %s is priced as: %s', (origin, model, basis) => {
    const price = priceOf(model, { input, url: `${origin}/v1/chat/completions` });
    expect(price?.basis).toBe(basis);
    expect(price?.totalUsd === 0).toBe(basis === 'local');
  });
});

describe('settings', () => {
  it('override the rates of a model and of its dated ids', () => {
    const settings = { overrides: { 'claude-opus-5': { input: 1, output: 2 } } };
    const price = priceOf('claude-opus-5-20260101', {
      input,
      cacheRead: input,
      output: input,
      settings,
    });
    expect(price).toMatchObject({ basis: 'override', totalUsd: close(0.4) });
  });

  it('price one model as another', () => {
    const settings = { priceAs: { 'team-large': 'claude-opus-5-6', loop: 'loop' } };
    const expected = { basis: 'override', pricedAs: 'claude-opus-5-6', totalUsd: close(0.4) };
    expect(priceOf('team-large', { input, settings })).toMatchObject(expected);
    expect(priceOf('loop', { input, settings })).toBeNull();
  });

  it("multiply one upstream's prices, by host and port first", () => {
    const settings = { multipliers: { 'LLM.example': 0.5, 'llm.example:8443': 2 } };
    const urls = ['https://llm.example/', 'https://llm.example:8443/', 'https://other.example/'];
    const costs = urls.map((url) => priceOf('claude-opus-5', { input, url, settings })?.totalUsd);
    expect(costs).toEqual([0.25, 1, 0.5].map(close));
  });

  it('change the fingerprint, and add to the known models', () => {
    const pricer = pricerWith({ overrides: { mine: { input: 1, output: 1 } } });
    expect(pricer.fingerprint).not.toBe(pricerWith({}).fingerprint);
    expect(pricerWith({}).fingerprint).toBe(pricerWith({}).fingerprint);
    expect(pricer.knownModels()).toEqual(
      expect.arrayContaining(['mine', 'claude-opus-5-6', 'gpt-6-sol']),
    );
  });

  it.each([{ input: -1, output: 1 }, { input: 1 }, { input: 1, output: 1, cache_read: 1 }])(
    'refuse the rates %j',
    (rates) => {
      expect(pricingSettingsSchema.safeParse({ overrides: { m: rates } }).success).toBe(false);
    },
  );
});

it.each([
  ['claude-opus-5-6', 1_000_000],
  ['claude-haiku-4-5-20251001', 200_000],
  ['claude-sonnet-4-5[1m]', 1_000_000],
  ['gemini-2.5-pro', 1_048_576],
  ['claude-opus-9', null],
])('gives the context window of %s as %s', (model, tokens) => {
  expect(pricerWith({}).contextWindow(model, 'https://llm.example/')).toBe(tokens);
});
