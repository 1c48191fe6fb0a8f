import type { Metering } from '../../model/usage';
import { asObject, asString, type JsonObject } from '../../util/json';
import { asCount } from '../fields';
import { inclusiveMetering, reportedCostOf } from '../metering';
import { mediaIn } from '../openai-parts';
import { CLIENT_CALL } from './tool-items';

/** Hosted tools whose results go back to the model, so that it reads the prompt more than once. */
const HOSTED_CALL = /^(?:web_search|file_search|code_interpreter|mcp)_call$/;

/** Hosted tools with a fee of their own that the usage does not show. */
const CALL_WITH_FEE = /^(?:file_search|code_interpreter|image_generation|x_search)_call$/;

/** Opening a page, or finding text in one, is not billed as a search. */
function isSearch(item: JsonObject): boolean {
  const action = asObject(item.action)?.type ?? 'search';
  return item.type === 'web_search_call' && action === 'search' && item.status !== 'failed';
}

export function meteringOf(response: JsonObject, items: JsonObject[]): Metering | null {
  const wire = asObject(response.usage) ?? {};
  const prompt = asCount(wire.input_tokens);
  if (prompt === undefined) return null;
  const details = asObject(wire.input_tokens_details);
  const metering = inclusiveMetering({
    prompt,
    cacheRead: asCount(details?.cached_tokens),
    cacheWrite: asCount(details?.cache_write_tokens),
    output: asCount(wire.output_tokens) ?? 0,
    reasoning: asCount(asObject(wire.output_tokens_details)?.reasoning_tokens),
    media: { prompt: mediaIn(details), output: mediaIn(wire.output_tokens_details) },
  });
  const ran = (kind: RegExp) => items.some((item) => kind.test(asString(item.type) ?? ''));
  const ranUnlisted = items.some(
    (item) => item.execution === 'server' && CLIENT_CALL.test(asString(item.type) ?? ''),
  );
  const isSummed = ranUnlisted || ran(HOSTED_CALL);
  return {
    ...metering,
    contextTokens: isSummed ? null : metering.contextTokens,
    webSearches: items.filter(isSearch).length,
    serviceTier: asString(response.service_tier),
    reportedCostUsd: reportedCostOf(wire, response.cost),
    lowerBound:
      ranUnlisted || ran(CALL_WITH_FEE) ? 'the fees of its hosted tools are left out' : undefined,
  };
}
