import type { Metering } from '../../model/usage';
import { asString, type Json, type JsonObject } from '../../util/json';
import { asCount, objectsOf } from '../fields';
import { inclusiveMetering, type MediaCounts } from '../metering';

/** Before Gemini 3, grounding is billed by the prompt, however many queries it took. */
const BILLS_BY_PROMPT = /gemini-[12]\./;
const VERTEX_TIER = /^ON_DEMAND_(\w+)$/;

export function billedSearches(model: string | undefined, queries: number): number {
  return BILLS_BY_PROMPT.test(model ?? '') ? Math.min(queries, 1) : queries;
}

/** Both of Gemini's APIs list a count's tokens by modality. */
export function mediaIn(modalities: Json | undefined): MediaCounts {
  const counts = objectsOf(modalities).map(({ modality, tokenCount, tokens }) => {
    return [asString(modality)?.toLowerCase() ?? '', asCount(tokenCount ?? tokens)] as const;
  });
  return Object.fromEntries(counts);
}

export function meteringOf(
  wire: JsonObject,
  model: string | undefined,
  queries: number,
): Metering | null {
  const prompt = asCount(wire.promptTokenCount);
  if (prompt === undefined) return null;
  const reasoning = asCount(wire.thoughtsTokenCount);
  const metering = inclusiveMetering({
    prompt: prompt + (asCount(wire.toolUsePromptTokenCount) ?? 0),
    cacheRead: asCount(wire.cachedContentTokenCount),
    output: (asCount(wire.candidatesTokenCount) ?? 0) + (reasoning ?? 0),
    reasoning,
    media: {
      prompt: mediaIn(wire.promptTokensDetails),
      cacheRead: mediaIn(wire.cacheTokensDetails),
      output: mediaIn(wire.candidatesTokensDetails),
    },
  });
  const tier =
    asString(wire.serviceTier) ?? VERTEX_TIER.exec(asString(wire.trafficType) ?? '')?.[1];
  return {
    ...metering,
    contextTokens: prompt,
    webSearches: billedSearches(model, queries),
    serviceTier: tier?.toLowerCase(),
  };
}
