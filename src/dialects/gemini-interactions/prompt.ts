import type { Prompt } from '../../model/message';
import { asObject, asString, type JsonObject } from '../../util/json';
import { asText, listOf, memoised, objectsOf, without } from '../fields';
import { createMessage, createTool } from '../prompt-parts';
import { blocksOf, speakerOf } from './steps';

const CLIENT_TOOLS = new Set<unknown>(['function', 'computer_use']);
const OWN_FIELDS = [
  'model',
  'stream',
  'system_instruction',
  'tools',
  'input',
  'previous_interaction_id',
];

const messageOf = memoised((wire) => createMessage(speakerOf(wire), blocksOf(wire)));

const toolOf = memoised((wire) => {
  const tool = asObject(wire) ?? {};
  return createTool(tool, { runBy: CLIENT_TOOLS.has(tool.type) ? 'client' : 'server' });
});

export function parsePrompt(body: JsonObject): Prompt {
  return {
    model: asString(body.model) ?? asString(body.agent) ?? null,
    stream: body.stream === true,
    system: blocksOf(body.system_instruction).map((block) => createMessage('system', [block])),
    tools: objectsOf(body.tools).map(toolOf),
    messages: listOf(body.input).map(messageOf),
    previousResponseId: asText(body.previous_interaction_id) ?? null,
    conversationId: null,
    cacheMarkers: [],
    settings: without(body, ...OWN_FIELDS),
  };
}
