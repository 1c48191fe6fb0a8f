import * as z from 'zod/mini';
import { judged } from '../dialects';
import type { Reply, ToolUseBlock } from '../model/message';
import { tryParseJson } from '../util/json';
import type { RequestFacts, ToolUseFacts } from './facts';
import type { RecordedCall } from './parse';

// What a figures-only call stores in place of its bodies. Like the journal's records, these shapes
// are format 1. They also filter what is written, so a field that is not named here is never stored.

const optionalText = z.optional(z.string());
const nullableText = z.nullable(z.string());
const texts = z.array(z.string());

const result = z.object({
  wireId: nullableText,
  name: nullableText,
  place: z.tuple([z.number(), z.number()]),
  isError: z.boolean(),
  isDeclined: z.optional(z.boolean()),
  tokens: z.number(),
  spawnedAgent: nullableText,
});

export const requestOutline = z.object({
  model: nullableText,
  /** The stored name of `parentKey`. */
  wants: nullableText,
  offers: texts,
  kind: z.enum(['step', 'side', 'compaction', 'other']),
  purpose: optionalText,
  agentKey: optionalText,
  parentAgentKey: optionalText,
  agentAlias: optionalText,
  agentName: optionalText,
  turnKey: optionalText,
  toolDurations: z.optional(
    z.array(
      z.object({ name: z.string(), durationMs: z.number(), isInferred: z.optional(z.boolean()) }),
    ),
  ),
  workspace: nullableText,
  historyHash: nullableText,
  continues: nullableText,
  /** These two hold stand-ins. */
  typed: texts,
  taskTexts: texts,
  results: z.array(result),
  mayRewind: z.optional(z.boolean()),
});

const usage = z.object({
  input: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  output: z.number(),
});

const media = z.object({
  item: z.enum(['input', 'cacheRead', 'output']),
  kind: z.enum(['audio', 'image', 'video']),
  tokens: z.number(),
});

const metering = z.object({
  usage,
  passes: z.array(
    z.object({
      kind: z.enum(['message', 'compaction', 'advisor', 'fallback']),
      model: optionalText,
      usage,
      cacheWrite1h: z.number(),
      media: z.optional(z.array(media)),
      unbilled: z.optional(z.boolean()),
    }),
  ),
  contextTokens: z.nullable(z.number()),
  reasoningTokens: z.nullable(z.number()),
  webSearches: z.number(),
  speed: optionalText,
  serviceTier: optionalText,
  region: optionalText,
  reportedCostUsd: z.optional(z.number()),
  unbilled: z.optional(z.boolean()),
  lowerBound: optionalText,
});

/** Its task is a stand-in. */
const spawn = z.object({ name: z.string(), task: nullableText, scripted: z.optional(z.boolean()) });

export const replyOutline = z.object({
  id: nullableText,
  model: nullableText,
  stopReason: nullableText,
  metering: z.nullable(metering),
  /** An error's message may quote the request, so only its type is kept. */
  error: z.nullable(z.object({ type: nullableText })),
  finished: z.boolean(),
  firstContentMs: z.nullable(z.number()),
  unreadable: z.boolean(),
  toolUses: z.array(z.object({ id: nullableText, name: z.string(), spawn: z.nullable(spawn) })),
});

export type RequestOutline = z.infer<typeof requestOutline>;
export type ReplyOutline = z.infer<typeof replyOutline>;

export const TEXT_NOT_KEPT = 'The text is not stored, because only figures were kept.';

/** Null for a call that is stored whole, and where damage took the outline. */
export function requestOutlineOf(call: RecordedCall): RequestOutline | null {
  return call.request.figuresOnly
    ? (requestOutline.safeParse(call.requestJson()).data ?? null)
    : null;
}

function replyOutlineOf(call: RecordedCall) {
  return replyOutline.safeParse(tryParseJson(call.responseBody().toString())).data;
}

/** What the recorder read of a request, on top of what its head says. */
export function outlinedRequest(
  ofHead: RequestFacts,
  outline: RequestOutline | null,
): RequestFacts {
  if (!outline) return ofHead;
  const { wants: parentKey, offers, ...rest } = outline;
  return { ...ofHead, ...rest, parentKey, offers: outline.kind === 'step' ? offers : [] };
}

/** A reply with its figures and the names of its tools, and nothing that it said. */
export function outlinedReplyOf(call: RecordedCall): Reply | null {
  const outline = replyOutlineOf(call);
  if (!outline) return null;
  const { toolUses, error, unreadable, ...figures } = outline;
  return judged({
    ...figures,
    blocks: toolUses.map(({ id, name }): ToolUseBlock => {
      return { type: 'tool-use', id, name, input: {}, runBy: 'client' };
    }),
    error: error && { ...error, message: error.type ?? 'The provider reported an error.' },
    problems: unreadable ? ['Part of the response could not be read.'] : [],
  });
}

/** Only the recorder saw the inputs of these tools, and so which of them start a subagent. */
export function outlinedToolUses(call: RecordedCall, toolUses: ToolUseFacts[]): ToolUseFacts[] {
  const outlined = replyOutlineOf(call)?.toolUses;
  return toolUses.map((use, at) => {
    const spawn = outlined?.[at]?.spawn;
    return { ...use, spawn: spawn ? { ...spawn, description: null } : null };
  });
}
