import { DEFAULT_UPSTREAMS } from '../../../model/origin';
import type { MissingPart } from '../../../model/transcript';
import type { EpochMs } from '../../../model/units';
import { asArray, asObject, asString, type JsonObject } from '../../../util/json';
import { codex } from '..';
import type { Gauge } from '../../gauge';
import { baseUrlOf } from '../../transcripts/common';
import type { TranscriptCall } from '../../transcripts/source';

/** What the latest rows said of the turn. */
export interface TurnSettings {
  id?: string;
  model?: string;
  cwd?: string;
  serviceTier?: string;
}

/** One call, as far as its rows have been read. */
export interface Draft {
  /** Names it in its thread by its time, which holds when rows before it are taken out. */
  name: string;
  kind: 'step' | 'compaction';
  turn: TurnSettings;
  input: JsonObject[];
  hasWholeHistory: boolean;
  output: JsonObject[];
  startedAt: EpochMs;
  endedAt: EpochMs;
  /** Only newer versions write it. */
  responseId?: string;
  model?: string;
  usage?: JsonObject;
  limits?: Gauge[];
  /** Old versions write a call's usage before its reply. */
  awaitsOutput: boolean;
  /** A tool's result has followed, so whatever the model says next is another call. */
  isAnswered: boolean;
}

export function textOf(item: JsonObject): string {
  return asArray(item.content)
    .map((part) => asString(asObject(part)?.text) ?? '')
    .join('');
}

function wireUsageOf(usage: JsonObject): JsonObject {
  return {
    input_tokens: usage.input_tokens,
    input_tokens_details: {
      cached_tokens: usage.cached_input_tokens,
      cache_write_tokens: usage.cache_write_input_tokens,
    },
    output_tokens: usage.output_tokens,
    output_tokens_details: { reasoning_tokens: usage.reasoning_output_tokens },
  };
}

/** `meta` is the thread's `session_meta`. */
export function callOf(draft: Draft, meta: JsonObject, subscription: boolean): TranscriptCall {
  const { turn, input, usage } = draft;
  const identity = asString(meta.id) ?? '';
  const spawn = asObject(asObject(asObject(meta.source)?.subagent)?.thread_spawn);
  const model = draft.model ?? turn.model;
  // Newer versions send the tools and the instructions as the first items of the history.
  const holdsPreamble = input[0]?.type === 'additional_tools';
  const instructions = holdsPreamble ? undefined : asObject(meta.base_instructions)?.text;
  const missing: MissingPart[] = [];
  if (!holdsPreamble && !instructions) missing.push('system prompt');
  if (!holdsPreamble) missing.push('tools');
  if (!draft.hasWholeHistory) missing.push('history');
  const provider = asString(meta.model_provider) ?? 'openai';

  return {
    key: draft.responseId ?? `${identity}:${draft.name}`,
    startedAt: draft.startedAt,
    endedAt: draft.endedAt,
    url: `${subscription ? DEFAULT_UPSTREAMS.chatgpt : baseUrlOf(provider)}/responses`,
    request: { model, instructions, input },
    reply: {
      id: draft.responseId,
      model,
      status: 'completed',
      service_tier: turn.serviceTier,
      output: [...draft.output],
      usage: usage && wireUsageOf(usage),
    },
    subscription,
    branch: asString(asObject(meta.git)?.branch) ?? null,
    note: {
      client: codex.name,
      clientVersion: asString(meta.cli_version) ?? null,
      identity,
      parentIdentity: asString(meta.parent_thread_id ?? spawn?.parent_thread_id) ?? null,
      workspace: turn.cwd ?? asString(meta.cwd) ?? null,
      reading: { kind: draft.kind, turnKey: turn.id, agentAlias: asString(spawn?.agent_path) },
      missing,
      limits: draft.limits,
    },
  };
}
