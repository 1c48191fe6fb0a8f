import type { Tokens } from '../../model/units';
import type { Metering } from '../../model/usage';
import { asObject, type Json, type JsonObject } from '../../util/json';
import { asCount } from '../fields';
import { inclusiveMetering, reportedCostOf } from '../metering';
import { mediaIn } from '../openai-parts';

function firstCount(...values: (Json | undefined)[]): Tokens {
  return values.map(asCount).find(Boolean) ?? 0;
}

/** Each vendor and gateway has its own names for the cache's counts. */
function cacheCounts(wire: JsonObject, details: JsonObject) {
  const lifetimes = {
    ...asObject(wire.cache_creation),
    ...asObject(details.cache_creation),
    ...asObject(details.cache_creation_token_details),
    ...asObject(details.cached_write_token_details),
  };
  return {
    cacheRead: firstCount(
      details.cached_tokens,
      details.cached_read_tokens,
      wire.prompt_cache_hit_tokens,
      wire.num_cached_tokens,
      wire.cached_tokens,
      wire.cache_read_input_tokens,
    ),
    cacheWrite: firstCount(
      details.cache_write_tokens,
      details.cached_write_tokens,
      details.cache_creation_tokens,
      details.cache_creation_input_tokens,
      wire.cache_creation_input_tokens,
    ),
    cacheWrite1h: firstCount(
      lifetimes.ephemeral_1h_input_tokens,
      lifetimes.cached_write_tokens_1h,
      wire.claude_cache_creation_1_h_tokens,
    ),
  };
}

/** `cost` is the field of that name beside the usage. */
export function meteringOf(
  wire: JsonObject,
  serviceTier: string | undefined,
  cost: Json | undefined,
): Metering | null {
  const prompt = asCount(wire.prompt_tokens);
  if (prompt === undefined) return null;
  const details = asObject(wire.prompt_tokens_details) ?? {};
  const cache = cacheCounts(wire, details);
  const cached = cache.cacheRead + cache.cacheWrite;
  const completion = asCount(wire.completion_tokens) ?? 0;
  // What only the total counts is reasoning at some vendors, and the cache at some gateways.
  const unlisted = Math.max(0, (asCount(wire.total_tokens) ?? 0) - prompt - completion);
  const isCacheUnlisted = cached > 0 && unlisted === cached;
  const unlistedReasoning = isCacheUnlisted ? 0 : unlisted;
  const reasoning = asCount(asObject(wire.completion_tokens_details)?.reasoning_tokens);
  const hasAnthropicCounts = wire.cache_creation_input_tokens !== undefined;
  const metering = inclusiveMetering({
    prompt,
    excludesCache: isCacheUnlisted || (hasAnthropicCounts && prompt < cached),
    ...cache,
    output: completion + unlistedReasoning,
    reasoning: reasoning ?? (unlistedReasoning || undefined),
    media: {
      prompt: mediaIn(details),
      cacheRead: mediaIn(details.cached_tokens_details),
      output: mediaIn(wire.completion_tokens_details),
    },
  });
  return { ...metering, serviceTier, reportedCostUsd: reportedCostOf(wire, cost) };
}
