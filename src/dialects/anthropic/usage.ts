import type { Tokens } from '../../model/units';
import {
  addUsage,
  NO_USAGE,
  promptTokens,
  totalTokens,
  type Metering,
  type Pass,
  type Usage,
} from '../../model/usage';
import { asObject, asString, type JsonObject } from '../../util/json';
import { asCount, objectsOf } from '../fields';
import { reportedCostOf } from '../metering';

export const PROMPT_FIELDS = [
  'input_tokens',
  'cache_read_input_tokens',
  'cache_creation_input_tokens',
];

/** A refusal before any output is billed only in these categories. */
const BILLED_REFUSALS = new Set<unknown>(['bio', 'frontier_llm', 'reasoning_extraction']);

const PASS_KINDS = new Map<unknown, Pass['kind']>([
  ['compaction', 'compaction'],
  ['advisor_message', 'advisor'],
  ['fallback_message', 'fallback'],
]);

function passOf(wire: JsonObject): Pass {
  const split = asObject(wire.cache_creation);
  const written5m = asCount(split?.ephemeral_5m_input_tokens) ?? 0;
  const written1h = asCount(split?.ephemeral_1h_input_tokens) ?? 0;
  const usage = {
    input: asCount(wire.input_tokens) ?? 0,
    cacheRead: asCount(wire.cache_read_input_tokens) ?? 0,
    cacheWrite: asCount(wire.cache_creation_input_tokens) ?? written5m + written1h,
    output: asCount(wire.output_tokens) ?? 0,
  };
  return {
    kind: PASS_KINDS.get(wire.type) ?? 'message',
    model: asString(wire.model),
    usage,
    // In a stream the split is from the first event, and the total from the last.
    cacheWrite1h: Math.min(written1h, usage.cacheWrite),
  };
}

function sumOf(passes: Pass[]): Usage {
  return passes.map((pass) => pass.usage).reduce(addUsage, NO_USAGE);
}

function isAnswer(pass: Pass): boolean {
  return pass.kind === 'message' || pass.kind === 'fallback';
}

/** The top-level counts cover the answering passes, but leave out compaction and advisors. */
function passesOf(wire: JsonObject): Pass[] {
  const topLevel = passOf(wire);
  const iterations = objectsOf(wire.iterations).map(passOf);
  const itemised = totalTokens(sumOf(iterations.filter(isAnswer)));
  if (iterations.length === 0 || itemised < totalTokens(topLevel.usage)) {
    return [...iterations.filter((pass) => !isAnswer(pass)), topLevel];
  }
  if (iterations.some((pass) => pass.kind === 'fallback')) return iterations;
  return iterations.map((pass) => (isAnswer(pass) ? { ...pass, model: undefined } : pass));
}

function contextTokensOf(wire: JsonObject, passes: Pass[], ranServerTools: boolean): Tokens | null {
  const last = passes.findLast(isAnswer);
  const isSummed = ranServerTools && objectsOf(wire.iterations).length === 0;
  return last && !isSummed ? promptTokens(last.usage) : null;
}

export function meteringOf(wire: JsonObject, ranServerTools: boolean): Metering | null {
  if ((asCount(wire.input_tokens) ?? asCount(wire.output_tokens)) === undefined) return null;
  const passes = passesOf(wire);
  const webSearches = asCount(asObject(wire.server_tool_use)?.web_search_requests) ?? 0;
  return {
    usage: sumOf(passes),
    passes,
    contextTokens: contextTokensOf(wire, passes, ranServerTools || webSearches > 0),
    reasoningTokens: asCount(asObject(wire.output_tokens_details)?.thinking_tokens) ?? null,
    webSearches,
    speed: asString(wire.speed),
    serviceTier: asString(wire.service_tier),
    region: asString(wire.inference_geo),
    reportedCostUsd: reportedCostOf(wire),
  };
}

/**
 * Marks the attempts that were declined at no charge. Each `fallback` block tells of one that
 * another model took over from, and `refusal` of a last one that wrote nothing.
 */
export function withFreeRefusals(
  metering: Metering,
  fallbacks: JsonObject[],
  refusal: JsonObject | null,
): Metering {
  const attempts = metering.passes.filter(isAnswer);
  const free = attempts.filter((attempt, index) => {
    if (index === attempts.length - 1) return refusal && !BILLED_REFUSALS.has(refusal.category);
    const handover =
      fallbacks.find(({ from }) => asObject(from)?.model === attempt.model) ?? fallbacks[index];
    const category = asObject(handover?.trigger)?.category;
    return handover && attempt.usage.output === 0 && !BILLED_REFUSALS.has(category);
  });
  if (free.length === metering.passes.length) return { ...metering, unbilled: true };
  const passes = metering.passes.map((pass) =>
    free.includes(pass) ? { ...pass, unbilled: true } : pass,
  );
  return { ...metering, passes };
}
