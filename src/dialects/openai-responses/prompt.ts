import type { Prompt, ToolDefinition } from '../../model/message';
import { asObject, asString, type JsonObject } from '../../util/json';
import { textBlocks } from '../blocks';
import { asText, listOf, memoised, objectsOf, without } from '../fields';
import { breakpointsOf, hasBreakpoint, splitLeading } from '../openai-parts';
import { createMessage, createTool, valuesOf } from '../prompt-parts';
import { readItem, typeOf } from './items';
import { runnerOf } from './tool-items';

const OWN_FIELDS = ['model', 'stream', 'instructions', 'tools', 'input', 'previous_response_id'];

function toolOf(wire: JsonObject, namespace?: string): ToolDefinition {
  return createTool(wire, {
    group: namespace ?? asString(wire.server_label),
    runBy: runnerOf(wire),
  });
}

const toolsOf = memoised((wire): ToolDefinition[] => {
  const tool = asObject(wire) ?? {};
  if (tool.type !== 'namespace') return [toolOf(tool)];
  return objectsOf(tool.tools).map((member) => toolOf(member, asString(tool.name)));
});

const itemPart = memoised((wire) => {
  const item = asObject(wire) ?? { role: 'user', content: wire };
  const { role, blocks } = readItem(item);
  const type = typeOf(item);
  return {
    type,
    value: createMessage(role, blocks),
    tools: type === 'additional_tools' ? objectsOf(item.tools).flatMap(toolsOf) : [],
    hasBreakpoint: hasBreakpoint(item.content ?? item.output),
  };
});

function instructionParts({ instructions }: JsonObject) {
  if (!asText(instructions)) return [];
  return [{ value: createMessage('system', textBlocks(instructions)), hasBreakpoint: false }];
}

export function parsePrompt(body: JsonObject): Prompt {
  const previousResponseId = asText(body.previous_response_id) ?? null;
  const conversationId = asText(asObject(body.conversation)?.id ?? body.conversation) ?? null;
  // In a continuation the first items are not the first of the conversation, so they are no preamble.
  const [preamble, messages] = splitLeading(listOf(body.input).map(itemPart), ({ type, value }) => {
    const isSystemPrompt = type === 'message' && value.role === 'system' && !previousResponseId;
    return isSystemPrompt || type === 'additional_tools';
  });
  const system = [...instructionParts(body), ...preamble.filter(({ type }) => type === 'message')];
  return {
    model: asString(body.model) ?? null,
    stream: body.stream === true || body.type === 'response.create',
    system: valuesOf(system),
    tools: [...objectsOf(body.tools).flatMap(toolsOf), ...preamble.flatMap(({ tools }) => tools)],
    messages: valuesOf(messages),
    previousResponseId,
    conversationId,
    cacheMarkers: [
      ...breakpointsOf('system', system, body),
      ...breakpointsOf('messages', messages, body),
    ],
    settings: without(body, ...OWN_FIELDS),
  };
}
