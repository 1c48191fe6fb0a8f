import type { Message, Prompt, ToolDefinition } from '../../model/message';
import { asArray, asObject, asString, type JsonObject } from '../../util/json';
import { listOf, memoised, objectsOf, without } from '../fields';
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

/** Claude Code's first system line. It can change on every call, and the server removes it. */
const ATTRIBUTION = /^x-anthropic-billing-header:.*\n*/;
const SERVER_TOOL = /^(?:web_search|web_fetch|code_execution|tool_search|advisor|mcp_toolset)/;
const VERTEX_MODEL = /\/models\/([^/]+):\w+$/;
const BEDROCK_MODEL = /\/model\/(.+)\/(?:invoke|invoke-with-response-stream|count-tokens)$/;
/** These ARNs end in the model's own id. */
const ARN_PREFIX = /^arn:.*:(?:inference-profile|foundation-model)\//;

function modelInPath(path: string): string | undefined {
  const id = BEDROCK_MODEL.exec(path)?.[1];
  return id === undefined
    ? VERTEX_MODEL.exec(path)?.[1]
    : id.replace(/%2f/gi, '/').replace(ARN_PREFIX, '');
}

const systemPart = memoised((wire): Marked<Message> => {
  const text = asString(wire) ?? asString(asObject(wire)?.text);
  const blocks = blocksOf(text?.replace(ATTRIBUTION, '') ?? wire);
  return { value: createMessage('system', blocks), ttls: cacheControlsIn(wire) };
});

const messagePart = memoised((wire): Marked<Message> => {
  const message = asObject(wire) ?? { content: wire };
  const value = createMessage(roleOf(message.role), blocksOf(message.content));
  return { value, ttls: cacheControlsIn(wire) };
});

const toolPart = memoised((wire): Marked<ToolDefinition> => {
  const tool = asObject(wire) ?? {};
  const runBy = SERVER_TOOL.test(asString(tool.type) ?? '') ? 'server' : 'client';
  const value = createTool(tool, { runBy, group: asString(tool.mcp_server_name) });
  return { value, ttls: cacheControlsIn(wire) };
});

export function parsePrompt(body: JsonObject, path: string): Prompt {
  const tools = objectsOf(body.tools).map(toolPart);
  const system = listOf(body.system)
    .map(systemPart)
    .filter(({ value }) => value.blocks.length > 0);
  const messages = asArray(body.messages).map(messagePart);
  return {
    model: asString(body.model) ?? modelInPath(path) ?? null,
    stream: body.stream === true || path.endsWith('/invoke-with-response-stream'),
    system: valuesOf(system),
    tools: valuesOf(tools),
    messages: valuesOf(messages),
    previousResponseId: asString(asObject(body.thread)?.previous_message_id) ?? null,
    conversationId: null,
    cacheMarkers: [
      ...markersOf('tools', tools),
      ...markersOf('system', system),
      ...markersOf('messages', messages),
      ...automaticMarkers(body, messages.length),
    ],
    settings: without(body, 'model', 'stream', 'system', 'tools', 'messages'),
  };
}
