import type { Reply } from '../model/message';
import type { Tokens, Usd } from '../model/units';
import {
  MEDIA_KINDS,
  promptTokens,
  totalTokens,
  type MediaKind,
  type MediaTokens,
  type Metering,
} from '../model/usage';
import { asNumber, asObject, asString, type Json, type JsonObject } from '../util/json';
import type { Asked } from './dialect';
import { asCount, overlay } from './fields';

/** xAI counts money in ticks. */
const TICKS_PER_USD = 1e10;
const DEARER_TIERS = new Set(['priority', 'fast', 'ultrafast']);

function amountIn(cost: Json | undefined): Usd | undefined {
  const { total_cost: total, usd, diem } = asObject(cost) ?? {};
  // What Venice takes in its own currency is not in `usd`.
  return asNumber(cost) ?? asNumber(total) ?? (diem ? undefined : asNumber(usd));
}

/** What the provider says it charged: in the usage, or as Venice does, beside it. */
export function reportedCostOf(usage: JsonObject, costBeside?: Json): Usd | undefined {
  const ticks = asNumber(usage.cost_in_usd_ticks);
  const stated =
    amountIn(usage.cost) ?? asNumber(usage.estimated_cost) ?? amountIn(asObject(costBeside));
  const cost = ticks === undefined ? stated : ticks / TICKS_PER_USD;
  if (cost === undefined || cost < 0) return undefined;
  // With the user's own key, OpenRouter's `cost` is only its fee, and the vendor bills the rest.
  const vendorCost = asNumber(asObject(usage.cost_details)?.upstream_inference_cost) ?? 0;
  return usage.is_byok === true ? cost + vendorCost : cost;
}

/**
 * A later report of usage, on top of an earlier one. No prompt is empty, so where it counts none
 * in any of `promptFields`, its zeros only fill places and replace nothing.
 */
export function updatedUsage(
  earlier: JsonObject,
  later: Json | undefined,
  promptFields: string[],
): JsonObject {
  const report = asObject(later) ?? {};
  const counts = promptFields.map((field) => asCount(report[field]));
  if (counts.some(Boolean) || !counts.includes(0)) return overlay(earlier, report);
  const counted = Object.entries(report).filter(([, value]) => value && typeof value !== 'object');
  return { ...overlay(report, earlier), ...Object.fromEntries(counted) };
}

/** How many tokens of each kind of media one of the counts holds. */
export type MediaCounts = Partial<Record<MediaKind, Tokens>>;

interface Counts {
  /** With the cached tokens in it, unless `excludesCache`. */
  prompt: Tokens;
  excludesCache?: boolean;
  cacheRead: Tokens | undefined;
  cacheWrite?: Tokens | undefined;
  cacheWrite1h?: Tokens | undefined;
  /** With the reasoning in it. */
  output: Tokens;
  reasoning: Tokens | undefined;
  media?: { prompt?: MediaCounts; cacheRead?: MediaCounts; output?: MediaCounts };
}

function mediaTokensOf({ prompt, cacheRead, output }: Counts['media'] = {}): MediaTokens[] {
  const all = MEDIA_KINDS.flatMap((kind): MediaTokens[] => {
    const cached = cacheRead?.[kind] ?? 0;
    return [
      { item: 'input', kind, tokens: (prompt?.[kind] ?? 0) - cached },
      { item: 'cacheRead', kind, tokens: cached },
      { item: 'output', kind, tokens: output?.[kind] ?? 0 },
    ];
  });
  return all.filter(({ tokens }) => tokens > 0);
}

function splitPrompt({ prompt, excludesCache, cacheRead = 0, cacheWrite = 0 }: Counts) {
  // A count smaller than the cache is from a gateway that passed on Anthropic's, which leaves it out.
  if (excludesCache || prompt < Math.max(cacheRead, cacheWrite)) {
    return { input: prompt, cacheRead, cacheWrite };
  }
  // Gemini's cache is written and read in one call, so a gateway to it reports those tokens twice.
  const overlaps = cacheRead + cacheWrite > prompt;
  const onlyRead = overlaps ? Math.max(0, cacheRead - cacheWrite) : cacheRead;
  return { input: prompt - onlyRead - cacheWrite, cacheRead: onlyRead, cacheWrite };
}

/** For the dialects whose count of the prompt includes what was cached. */
export function inclusiveMetering(counts: Counts): Metering {
  const { output, reasoning } = counts;
  const usage = { ...splitPrompt(counts), output };
  const cacheWrite1h = Math.min(counts.cacheWrite1h ?? 0, usage.cacheWrite);
  const media = mediaTokensOf(counts.media);
  return {
    usage,
    passes: [{ kind: 'message', usage, cacheWrite1h, ...(media.length > 0 && { media }) }],
    contextTokens: promptTokens(usage),
    reasoningTokens: reasoning === undefined ? null : Math.min(reasoning, output),
    webSearches: 0,
  };
}

/** Marks a call whose request asked for something more expensive that its reply does not account for. */
function againstRequest(metering: Metering, { prompt, subscription }: Asked): Metering {
  const { service_tier, serviceTier, speed, prompt_cache_options } = prompt?.settings ?? {};
  const tier = asString(service_tier ?? serviceTier)?.toLowerCase() ?? '';
  const served = metering.serviceTier ?? 'auto';
  // On a login, the ChatGPT backend answers "default" whichever tier it served.
  const isUntold = served === 'auto' || (subscription && served === 'default');
  const lowerBound = 'the reply does not say which tier served it';
  if (isUntold && tier === 'flex') return { ...metering, serviceTier: tier, lowerBound };
  if (isUntold && DEARER_TIERS.has(tier)) return { ...metering, lowerBound };
  if (speed === 'fast' && metering.speed === undefined) return { ...metering, lowerBound };
  if (asObject(prompt_cache_options)?.ttl === '12h' && metering.usage.cacheWrite > 0) {
    return { ...metering, lowerBound: 'a 12-hour cache write has no listed price' };
  }
  return metering;
}

/** Some gateways report zeros for what they did not count. That is unknown, and not free. */
export function believedMetering(reply: Reply, asked?: Asked): Metering | null {
  const { metering } = reply;
  if (!metering) return null;
  if (totalTokens(metering.usage) === 0) {
    const didNothing = reply.blocks.length === 0 && reply.firstContentMs === null;
    return didNothing || metering.reportedCostUsd ? metering : null;
  }
  if (promptTokens(metering.usage) === 0) {
    return { ...metering, contextTokens: null, lowerBound: 'the reply does not count the prompt' };
  }
  return asked ? againstRequest(metering, asked) : metering;
}
