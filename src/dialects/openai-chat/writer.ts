import { textOf, type Block } from '../../model/message';
import { promptTokens, totalTokens } from '../../model/usage';
import type { JsonObject } from '../../util/json';
import { argumentsOf, eventOf, inPieces, type DraftRequest, type Writer } from '../writer';

function toolCallsOf(blocks: Block[]): JsonObject[] {
  return blocks
    .filter((block) => block.type === 'tool-use')
    .map((use, index) => {
      const called = { name: use.name, arguments: argumentsOf(use) };
      return { index, id: use.id, type: 'function', function: called };
    });
}

function reasoningOf(blocks: Block[]): string | undefined {
  return blocks.find((block) => block.type === 'reasoning')?.text;
}

function messagesOf({ role, blocks }: DraftRequest['messages'][number]): JsonObject[] {
  const results = blocks.filter((block) => block.type === 'tool-result');
  if (results.length > 0) {
    return results.map(({ toolUseId, content }) => {
      return { role: 'tool', tool_call_id: toolUseId, content: textOf(content) };
    });
  }
  const calls = toolCallsOf(blocks);
  const message = { role, reasoning_content: reasoningOf(blocks), content: textOf(blocks) };
  return [calls.length > 0 ? { ...message, tool_calls: calls } : message];
}

export const writer: Writer = {
  path: () => '/chat/completions',

  request: (request) => ({
    model: request.model,
    tools: request.tools.map((tool) => ({ type: 'function', function: { ...tool } })),
    messages: [
      ...request.system.map((content) => ({ role: 'system', content })),
      ...request.messages.flatMap(messagesOf),
    ],
    ...request.settings,
  }),

  events({ id, model, blocks, usage, reasoningTokens }) {
    const completion = { id: `chatcmpl-${id}`, object: 'chat.completion.chunk', model };
    const chunk = (delta: JsonObject, finishReason: string | null = null) =>
      eventOf({ ...completion, choices: [{ index: 0, delta, finish_reason: finishReason }] });
    const calls = toolCallsOf(blocks);
    const counts = {
      prompt_tokens: promptTokens(usage),
      prompt_tokens_details: { cached_tokens: usage.cacheRead },
      completion_tokens: usage.output,
      completion_tokens_details: { reasoning_tokens: reasoningTokens },
      total_tokens: totalTokens(usage),
    };
    return [
      chunk({ role: 'assistant' }),
      ...inPieces(reasoningOf(blocks) ?? '').map((piece) => chunk({ reasoning_content: piece })),
      ...inPieces(textOf(blocks)).map((content) => chunk({ content })),
      ...calls.map((call) => chunk({ tool_calls: [call] })),
      chunk({}, calls.length > 0 ? 'tool_calls' : 'stop'),
      eventOf({ ...completion, choices: [], usage: counts }),
      { data: '[DONE]' },
    ];
  },
};
