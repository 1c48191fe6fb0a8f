import type { Message, Prompt, ToolDefinition } from '../../model/message';
import { asObject, asString, type JsonObject } from '../../util/json';
import { listOf, memoised, objectsOf, without } from '../fields';
import { createMessage, createTool, roleOf } from '../prompt-parts';
import { blocksOf, camelCased } from './content';

const MODEL_IN_PATH = /\/(?:models|tunedModels|endpoints)\/([^/]+):\w+$/;

const messageOf = memoised((wire): Message => {
  const content = asObject(wire) ?? { parts: wire };
  return createMessage(roleOf(content.role), blocksOf(content.parts));
});

/** One entry of `tools` holds a list of functions, or names the provider's own tools. */
const toolsOf = memoised((wire): ToolDefinition[] => {
  const { functionDeclarations, ...builtIn } = camelCased(wire);
  return [
    ...objectsOf(listOf(functionDeclarations)).map((declaration) => createTool(declaration)),
    ...Object.entries(builtIn).map(([name, options]) => {
      return createTool({ [name]: options }, { name, runBy: 'server' });
    }),
  ];
});

export function parsePrompt(body: JsonObject, path: string): Prompt {
  const envelope = camelCased(body);
  const request = {
    ...envelope,
    ...camelCased(envelope.request ?? envelope.generateContentRequest),
  };
  const instruction = asObject(request.systemInstruction)?.parts ?? request.systemInstruction;
  const ownFields = ['model', 'contents', 'tools', 'systemInstruction'];
  return {
    model: MODEL_IN_PATH.exec(path)?.[1] ?? asString(request.model) ?? null,
    stream: path.endsWith(':streamGenerateContent'),
    system: blocksOf(instruction).map((block) => createMessage('system', [block])),
    tools: listOf(request.tools).flatMap(toolsOf),
    messages: listOf(request.contents).map(messageOf),
    previousResponseId: null,
    conversationId: null,
    cacheMarkers: [],
    settings: without(request, ...ownFields, 'request', 'generateContentRequest'),
  };
}
