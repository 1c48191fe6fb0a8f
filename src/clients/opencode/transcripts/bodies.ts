import type { Usage } from '../../../model/usage';
import { asObject, asString, type JsonObject } from '../../../util/json';

// OpenCode keeps one form for every provider, so a body is rebuilt in the nearest of two dialects.

export interface ToolResult {
  id: string;
  text: string;
  isError: boolean;
}

export interface Dialect {
  path: string;
  prompt(texts: string[]): JsonObject;
  /** `parts` are OpenCode's own: `text`, `reasoning` and `tool`. */
  answer(parts: JsonObject[]): JsonObject;
  results(results: ToolResult[]): JsonObject[];
  reply(answer: JsonObject, usesTools: boolean, usage: Usage | null): JsonObject;
}

function inputOf(tool: JsonObject) {
  return asObject(tool.state)?.input ?? {};
}

function anthropicBlock(part: JsonObject): JsonObject {
  if (part.type === 'text') return { type: 'text', text: part.text };
  if (part.type === 'reasoning') return { type: 'thinking', thinking: part.text };
  return { type: 'tool_use', id: part.callID, name: part.tool, input: inputOf(part) };
}

const anthropic: Dialect = {
  path: '/messages',
  prompt: (texts) => ({ role: 'user', content: texts.map((text) => ({ type: 'text', text })) }),
  answer: (parts) => ({ role: 'assistant', content: parts.map(anthropicBlock) }),
  results(results) {
    const content = results.map(({ id, text, isError }) => {
      return { type: 'tool_result', tool_use_id: id, content: text, is_error: isError };
    });
    return content.length > 0 ? [{ role: 'user', content }] : [];
  },
  reply: (answer, usesTools, usage) => ({
    type: 'message',
    ...answer,
    stop_reason: usesTools ? 'tool_use' : 'end_turn',
    usage: usage && {
      input_tokens: usage.input,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite,
      output_tokens: usage.output,
    },
  }),
};

const chat: Dialect = {
  path: '/chat/completions',
  prompt: (texts) => anthropic.prompt(texts),
  answer(parts) {
    const of = (type: string) => parts.filter((part) => part.type === type);
    const textOf = (type: string) => of(type).map(({ text }) => asString(text) ?? '');
    return {
      role: 'assistant',
      reasoning_content: textOf('reasoning').join('\n\n') || undefined,
      content: textOf('text').join('\n\n'),
      tool_calls: of('tool').map((tool) => ({
        id: tool.callID,
        type: 'function',
        function: { name: tool.tool, arguments: JSON.stringify(inputOf(tool)) },
      })),
    };
  },
  results: (results) =>
    results.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: text })),
  reply: (message, usesTools, usage) => ({
    object: 'chat.completion',
    choices: [{ index: 0, message, finish_reason: usesTools ? 'tool_calls' : 'stop' }],
    usage: usage && {
      prompt_tokens: usage.input + usage.cacheRead + usage.cacheWrite,
      prompt_tokens_details: {
        cached_tokens: usage.cacheRead,
        cache_write_tokens: usage.cacheWrite,
      },
      completion_tokens: usage.output,
    },
  }),
};

export function dialectFor(model: string): Dialect {
  return model.includes('claude') ? anthropic : chat;
}
