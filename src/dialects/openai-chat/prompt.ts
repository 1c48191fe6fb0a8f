import type { Prompt, ToolDefinition } from '../../model/message';
import { asArray, asObject, asString, type JsonObject } from '../../util/json';
import { memoised, objectsOf, without } from '../fields';
import { breakpointsOf, hasBreakpoint, splitLeading } from '../openai-parts';
import {
  automaticMarkers,
  cacheControlsIn,
  createMessage,
  createTool,
  markersOf,
  roleOf,
  valuesOf,
  type Marked,
} from '../prompt-parts';
import { blocksOf } from './content';

const AZURE_DEPLOYMENT = /\/deployments\/([^/]+)\//;

const messagePart = memoised((wire) => {
  const message = asObject(wire) ?? { content: wire };
  return {
    value: createMessage(roleOf(message.role), blocksOf(message)),
    // Gateways to Claude take its cache markers in this dialect too.
    ttls: cacheControlsIn(wire),
    hasBreakpoint: hasBreakpoint(message.content),
  };
});

const toolPart = memoised((wire): Marked<ToolDefinition> => {
  const tool = asObject(wire) ?? {};
  const declared = asObject(tool.function) ?? asObject(tool.custom);
  const value = createTool(tool, {
    name: asString(declared?.name),
    description: asString(declared?.description),
    runBy: declared || tool.type === undefined ? 'client' : 'server',
  });
  return { value, ttls: cacheControlsIn(wire) };
});

export function parsePrompt(body: JsonObject, path: string): Prompt {
  const tools = [...objectsOf(body.tools), ...objectsOf(body.functions)].map(toolPart);
  const parts = asArray(body.messages).map(messagePart);
  const [system, messages] = splitLeading(parts, ({ value }) => value.role === 'system');
  return {
    model: asString(body.model) ?? AZURE_DEPLOYMENT.exec(path)?.[1] ?? null,
    stream: body.stream === true,
    system: valuesOf(system),
    tools: valuesOf(tools),
    messages: valuesOf(messages),
    previousResponseId: null,
    conversationId: null,
    cacheMarkers: [
      ...markersOf('tools', tools),
      ...markersOf('system', system),
      ...breakpointsOf('system', system, body),
      ...markersOf('messages', messages),
      ...breakpointsOf('messages', messages, body),
      ...automaticMarkers(body, messages.length),
    ],
    settings: without(body, 'model', 'stream', 'tools', 'functions', 'messages'),
  };
}
