import { textOf, type Block } from '../../model/message';
import { promptTokens, totalTokens } from '../../model/usage';
import type { JsonObject } from '../../util/json';
import { eventOf, inPieces, type Writer } from '../writer';

function partOf(block: Block): JsonObject {
  switch (block.type) {
    case 'reasoning':
      return { text: block.text, thought: true };
    case 'tool-use':
      return { functionCall: { id: block.id, name: block.name, args: block.input } };
    case 'tool-result': {
      const response = { [block.isError ? 'error' : 'output']: textOf(block.content) };
      return { functionResponse: { id: block.toolUseId, name: block.name, response } };
    }
    default:
      return { text: textOf([block]) };
  }
}

function streamedParts(block: Block): JsonObject[] {
  return block.type === 'text' ? inPieces(block.text).map((text) => ({ text })) : [partOf(block)];
}

export const writer: Writer = {
  path: (model) => `/v1beta/models/${model}:streamGenerateContent?alt=sse`,

  request: (request) => ({
    systemInstruction: { parts: request.system.map((text) => ({ text })) },
    tools: [{ functionDeclarations: request.tools.map((tool) => ({ ...tool })) }],
    contents: request.messages.map(({ role, blocks }) => {
      return { role: role === 'assistant' ? 'model' : 'user', parts: blocks.map(partOf) };
    }),
    ...request.settings,
  }),

  events({ id, model, blocks, usage, reasoningTokens }) {
    const response = { responseId: id, modelVersion: model };
    const chunk = (part: JsonObject) =>
      eventOf({ ...response, candidates: [{ content: { role: 'model', parts: [part] } }] });
    const usageMetadata = {
      promptTokenCount: promptTokens(usage),
      cachedContentTokenCount: usage.cacheRead,
      candidatesTokenCount: usage.output - (reasoningTokens ?? 0),
      thoughtsTokenCount: reasoningTokens,
      totalTokenCount: totalTokens(usage),
    };
    return [
      eventOf(response),
      ...blocks.flatMap(streamedParts).map(chunk),
      eventOf({ ...response, candidates: [{ finishReason: 'STOP' }], usageMetadata }),
    ];
  },
};
