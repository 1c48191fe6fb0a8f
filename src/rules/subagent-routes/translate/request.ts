import { hash } from 'node:crypto';
import { objectsOf, without } from '../../../dialects/fields';
import {
  asArray,
  asNumber,
  asObject,
  asString,
  type Json,
  type JsonObject,
} from '../../../util/json';
import { chatMessagesOf } from './messages';
import { toResponsesRequest } from './responses';

/** Claude Code asks for more than many models allow. Above this, the model's own limit applies. */
const PORTABLE_MAX_TOKENS = 16_384;
const MAX_STOP_SEQUENCES = 4;
const TOOL_NAME_LENGTH = 64;
/** These refuse `temperature`, `top_p` and `stop`. */
const REASONING_MODEL = /(^|\/)(o\d|gpt-([5-9]|\d\d))/;
/** From GPT-5.6 on, Chat Completions takes tools only with reasoning turned off. */
const NO_REASONING_WITH_TOOLS = /(^|\/)gpt-(5\.([6-9]|\d\d)|[6-9]|\d\d(?!-turbo))/;

export type OpenAiApi = 'chat/completions' | 'responses';

export interface OpenAiRequest {
  body: JsonObject;
  /** The client's name for each tool, by the name that it was sent under. */
  toolNames: Map<string, string>;
}

/** The tools of MCP servers often have longer names than OpenAI takes. */
function chatToolName(name: string): string {
  if (name.length <= TOOL_NAME_LENGTH) return name;
  const suffix = `_${hash('sha256', name).slice(0, 8)}`;
  return name.slice(0, TOOL_NAME_LENGTH - suffix.length) + suffix;
}

/** OpenAI refuses an array that does not say what it holds. */
function withItems(schema: Json | undefined): Json | undefined {
  if (Array.isArray(schema)) return schema.map((each) => withItems(each) ?? null);
  const fields = asObject(schema);
  if (!fields) return schema;
  const entries = Object.entries(fields).map(([key, value]) => [key, withItems(value)] as const);
  return { ...(fields.type === 'array' && { items: {} }), ...Object.fromEntries(entries) };
}

function chatTool({ name, description, input_schema }: JsonObject): JsonObject {
  const parameters = withItems({
    properties: {},
    ...without(asObject(input_schema) ?? {}, '$schema'),
  });
  return {
    type: 'function',
    function: { name: chatToolName(asString(name) ?? ''), description, parameters },
  };
}

function toolChoice({ type, name }: JsonObject): Json | undefined {
  if (type !== 'tool') return type === 'any' ? 'required' : type;
  return { type: 'function', function: { name: chatToolName(asString(name) ?? '') } };
}

function toolFields(tools: JsonObject[], choice: JsonObject): JsonObject {
  if (tools.length === 0) return {};
  return {
    tools: tools.map(chatTool),
    tool_choice: toolChoice(choice),
    parallel_tool_calls: choice.disable_parallel_tool_use === true ? false : undefined,
  };
}

function samplingFields({ temperature, top_p, stop_sequences }: JsonObject): JsonObject {
  const stop = asArray(stop_sequences).slice(0, MAX_STOP_SEQUENCES);
  return { temperature, top_p, stop: stop.length > 0 ? stop : undefined };
}

/** A Messages request as one of OpenAI's. What only Anthropic knows is left out. */
export function toOpenAiRequest(request: JsonObject, model: string, api: OpenAiApi): OpenAiRequest {
  // A server tool has no schema, and only Anthropic can run it.
  const tools = objectsOf(request.tools).filter((tool) => tool.input_schema !== undefined);
  const names = tools.map(({ name }) => asString(name) ?? '');
  const maxTokens = asNumber(request.max_tokens) ?? Infinity;
  const schema = asObject(asObject(request.output_config)?.format)?.schema;
  const isResponses = api === 'responses';
  const chat = {
    model,
    messages: chatMessagesOf(request, { model, isResponses, nameOf: chatToolName }),
    ...toolFields(tools, asObject(request.tool_choice) ?? {}),
    ...(tools.length > 0 && NO_REASONING_WITH_TOOLS.test(model) && { reasoning_effort: 'none' }),
    ...(!REASONING_MODEL.test(model) && samplingFields(request)),
    ...(maxTokens <= PORTABLE_MAX_TOKENS && { max_completion_tokens: maxTokens }),
    ...(schema !== undefined && {
      response_format: { type: 'json_schema', json_schema: { name: 'reply', schema } },
    }),
    ...(request.stream === true && { stream: true, stream_options: { include_usage: true } }),
  };
  const body = isResponses ? toResponsesRequest(chat) : chat;
  return { body, toolNames: new Map(names.map((name) => [chatToolName(name), name])) };
}
