import { anthropic } from '../../dialects/anthropic';
import { objectsOf } from '../../dialects/fields';
import { openaiChat } from '../../dialects/openai-chat';
import type { ChatMessage, ChatPrompt, ChatToolCall } from '../../model/assistant';
import { asObject, asString, type Json, type JsonObject } from '../../util/json';

// The two formats in which the assistant speaks to a server.
//
// A model that thinks wants its reasoning back beside the results of its tool calls, signatures
// and all. The dialects' readers drop those, so `original` puts the reply together as it was sent.

/** Thinking counts against this too, and on some models it cannot be turned off. */
const ANTHROPIC_MAX_TOKENS = 32_000;

export interface StreamedReply {
  events: JsonObject[];
  text: string;
  toolCalls: ChatToolCall[];
}

/** Adds the pieces of text in a delta to the same fields of what it extends. */
function extend(whole: JsonObject, delta: JsonObject, fields: string[]): void {
  for (const field of fields) {
    const piece = asString(delta[field]);
    if (piece !== undefined) whole[field] = (asString(whole[field]) ?? '') + piece;
  }
}

function anthropicOriginal({ events, toolCalls }: StreamedReply): JsonObject {
  const blocks = new Map<Json | undefined, JsonObject>();
  for (const { index, content_block: opened, delta } of events) {
    if (opened) blocks.set(index, { ...asObject(opened) });
    extend(blocks.get(index) ?? {}, asObject(delta) ?? {}, ['text', 'thinking', 'signature']);
  }
  const content = [...blocks.values()]
    // The API refuses an empty text block, even one of its own.
    .filter(({ text }) => text !== '')
    .map((block) => {
      const call = toolCalls.find(({ id }) => id === block.id);
      return call ? { ...block, input: asObject(call.input) ?? {} } : block;
    });
  return { role: 'assistant', content };
}

function anthropicMessage({ role, text, toolCalls, toolCallId = '' }: ChatMessage): JsonObject {
  if (role === 'tool') {
    // The API joins messages of one role that follow each other.
    return {
      role: 'user',
      content: [{ type: 'tool_result', tool_use_id: toolCallId, content: text }],
    };
  }
  if (!toolCalls) return { role, content: text };
  const uses = toolCalls.map((call) => ({ type: 'tool_use', ...call }));
  return { role, content: [...(text ? [{ type: 'text', text }] : []), ...uses] };
}

function chatToolCall({ id, name, input }: ChatToolCall): JsonObject {
  return { id, type: 'function', function: { name, arguments: JSON.stringify(input) } };
}

/** DeepSeek wants `reasoning_content`, OpenRouter `reasoning_details`, and Gemini `extra_content`. */
function chatOriginal({ events, text, toolCalls }: StreamedReply): JsonObject {
  const deltas = events.map(({ choices }) => asObject(objectsOf(choices)[0]?.delta) ?? {});
  const openings = deltas
    .flatMap((delta) => objectsOf(delta.tool_calls))
    .filter((piece) => asObject(piece.function)?.name);
  const calls = toolCalls.map((call, index) => {
    const extra = openings[index]?.extra_content;
    return { ...chatToolCall(call), ...(extra ? { extra_content: extra } : {}) };
  });
  const message: JsonObject = { role: 'assistant', content: text, tool_calls: calls };
  const details: JsonObject[] = [];
  for (const delta of deltas) {
    extend(message, delta, ['reasoning_content']);
    for (const piece of objectsOf(delta.reasoning_details)) {
      const last = details.at(-1);
      const continues = last?.type === piece.type && last?.index === piece.index && !piece.data;
      if (last && continues) extend(last, piece, ['text', 'summary', 'signature']);
      else details.push({ ...piece });
    }
  }
  return details.length > 0 ? { ...message, reasoning_details: details } : message;
}

function chatMessage({ role, text, toolCalls, toolCallId }: ChatMessage) {
  return {
    role,
    content: text,
    tool_calls: toolCalls?.map(chatToolCall),
    tool_call_id: toolCallId,
  };
}

/** A compatible request has only the fields that every vendor takes: some refuse any other. */
export const WIRES = {
  anthropic: {
    dialect: anthropic,
    modelsPath: '/v1/models?limit=1000',
    chatPath: '/v1/messages',
    headers: (key: string) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
    fields: ({ system, messages, tools }: ChatPrompt) => ({
      max_tokens: ANTHROPIC_MAX_TOKENS,
      system,
      messages: messages.map((message) => message.original ?? anthropicMessage(message)),
      tools: tools?.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    }),
    original: anthropicOriginal,
  },
  'openai-chat': {
    dialect: openaiChat,
    modelsPath: '/models',
    chatPath: '/chat/completions',
    headers: (key: string) => ({ authorization: `Bearer ${key}` }),
    fields: ({ system, messages, tools }: ChatPrompt) => ({
      messages: [
        { role: 'system', content: system },
        ...messages.map((message) => message.original ?? chatMessage(message)),
      ],
      tools: tools?.map((tool) => ({ type: 'function', function: tool })),
    }),
    original: chatOriginal,
  },
};

export type WireName = keyof typeof WIRES;
