import { TieredPrices, type ModelInfo, type ModelPrice } from '@pydantic/genai-prices';
import type { Tokens } from '../model/units';
import type { Rates } from './settings';

// What the catalogue lacks. The Claude figures are those that Claude Code 2.1.358 bills by.

function claudeRates(input: number, output: number, cacheRead: number): Rates {
  const cacheWrite = input * 1.25;
  return { input, output, cacheRead, cacheWrite, cacheWrite1h: input * 2, webSearch: 10 };
}

export const CLAUDE_RATES: ReadonlyMap<string, Rates> = new Map([
  ['claude-opus-5-6', claudeRates(4, 20, 0.2)],
  ['claude-sonnet-5-6', claudeRates(2, 10, 0.1)],
  ['claude-fable-5-2', claudeRates(8, 40, 0.2)],
  ['claude-mythos-5', claudeRates(10, 50, 1)],
  ['claude-mythos-5-1', claudeRates(10, 50, 0.25)],
  ['claude-mythos-5-2', claudeRates(8, 40, 0.2)],
]);

const GPT_LONG_PROMPT: Tokens = 272_000;

/** A long prompt doubles the rates for reading, and adds half to that for writing. */
function gptPrices(input: number, output: number, cacheRead: number, factor: number): ModelPrice {
  const tiered = (rate: number, longFactor: number) => {
    const base = rate * factor;
    return new TieredPrices({
      base,
      tiers: [{ start: GPT_LONG_PROMPT, price: base * longFactor }],
    });
  };
  return {
    input_mtok: tiered(input, 2),
    cache_read_mtok: tiered(cacheRead, 2),
    cache_write_mtok: tiered(input * 1.25, 2),
    output_mtok: tiered(output, 1.5),
    web_searches_kcount: 10,
  };
}

function gptModel(
  id: string,
  ...rates: [input: number, output: number, cacheRead: number]
): ModelInfo {
  const tiers = Object.entries({ flex: 0.5, priority: 2, fast: 2 });
  return {
    id,
    match: { or: [{ equals: id }, { starts_with: `${id}-20` }] },
    context_window: 1_050_000,
    prices: gptPrices(...rates, 1),
    price_variants: tiers.map(([tier, factor]) => {
      return { when: { service_tier: tier }, prices: gptPrices(...rates, factor) };
    }),
  };
}

/** The rates of OpenAI's pricing page in December 2026, as LiteLLM's release notes quote them. */
export const GPT_MODELS: readonly ModelInfo[] = [
  gptModel('gpt-6.1-terra', 1, 5, 0.05),
  gptModel('gpt-6.2-astra', 8, 40, 0.4),
  gptModel('gpt-6.3-astra', 8, 40, 0.4),
];

export const FAST_MODE_FACTORS: ReadonlyMap<string, number> = new Map([
  ['claude-opus-4-6', 6],
  ['claude-opus-4-7', 6],
  ['claude-opus-4-8', 2],
  ['claude-opus-5', 2],
  ['claude-opus-5-5', 2],
  ['claude-opus-5-6', 2],
  ['claude-fable-5-2', 2],
  ['claude-mythos-5-2', 2],
]);

export const CONTEXT_WINDOWS: ReadonlyMap<string, Tokens> = new Map([
  ['claude-opus-5-6', 1_000_000],
  ['claude-sonnet-5-6', 1_000_000],
  ['gemini-2.5-pro', 1_048_576],
  ['gemini-3.1-pro-preview', 1_048_576],
]);
