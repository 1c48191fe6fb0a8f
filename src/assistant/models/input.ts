import type { ChatMessage, ChatPrompt, ChatTool, ChatToolCall } from '../../model/assistant';
import { asArray, asObject, tryParseJson, type Json, type JsonObject } from '../../util/json';
import type { Access } from './connections';
import { ChatError } from './host';
import type { Preset } from './presets';

// Checked without zod, which the extension does not load.

const MAX_FIELD_LENGTH = 4096;
const HEADER_VALUE = /^[!-~]+$/;
/** People paste the address of an endpoint as often as its base. */
const ENDPOINT = {
  anthropic: /(\/v1(\/messages)?)?\/*$/,
  compatible: /(\/chat\/completions)?\/*$/,
};

function refuse(message: string): never {
  throw new ChatError(400, message);
}

export function readFields(body: string): JsonObject {
  return asObject(tryParseJson(body)) ?? refuse('The body must be a JSON object.');
}

/** Trimmed, and undefined when it is left out or blank. */
export function readText(fields: JsonObject, name: string): string | undefined {
  const value = fields[name] ?? '';
  if (typeof value !== 'string' || value.length > MAX_FIELD_LENGTH) {
    refuse(`${name} must be a text of ${MAX_FIELD_LENGTH} characters at most.`);
  }
  return value.trim() || undefined;
}

function readBaseUrl(text: string, preset: Preset): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !/^https?:$/.test(url.protocol)) {
    refuse('The base URL must start with http:// or https://.');
  }
  if (url.username || url.password || url.search || url.hash) {
    refuse('The base URL must have no user name, password, query or fragment.');
  }
  const endpoint = preset.speaks === 'anthropic' ? ENDPOINT.anthropic : ENDPOINT.compatible;
  return url.origin + url.pathname.replace(endpoint, '');
}

export function readAccess(fields: JsonObject, preset: Preset, saved: Access | undefined): Access {
  if (preset.baseUrl === null) return { baseUrl: null, key: null };
  const given = readText(fields, 'baseUrl');
  const baseUrl = readBaseUrl(given ?? saved?.baseUrl ?? preset.baseUrl, preset);
  const { origin } = new URL(baseUrl);
  const isSameServer = saved?.baseUrl && new URL(saved.baseUrl).origin === origin;
  const key = readText(fields, 'key') ?? (isSameServer ? saved.key : null);
  if (key === null && preset.key === 'required') {
    const why = saved?.key ? ' The saved one goes only to the server that it was given for.' : '';
    refuse(`Enter an API key for ${origin}.${why}`);
  }
  if (key !== null && !HEADER_VALUE.test(key)) {
    refuse('The API key has a space or another character that no key has.');
  }
  return { baseUrl, key };
}

function readToolCall(value: Json): ChatToolCall {
  const { id, name, input = {} } = asObject(value) ?? {};
  if (typeof id === 'string' && typeof name === 'string') return { id, name, input };
  return refuse('Each tool call needs an id and a name.');
}

function readMessage(value: Json): ChatMessage {
  const { role, text, toolCalls, original, toolCallId } = asObject(value) ?? {};
  if (typeof text === 'string') {
    if (role === 'tool' && typeof toolCallId === 'string') return { role, text, toolCallId };
    if (role === 'assistant' && toolCalls) {
      return {
        role,
        text,
        toolCalls: asArray(toolCalls).map(readToolCall),
        original: asObject(original),
      };
    }
    if (role === 'user' || role === 'assistant') return { role, text };
  }
  return refuse(
    'Each message needs a text, and the role user, assistant, or tool with a toolCallId.',
  );
}

function readTool(value: Json): ChatTool {
  const { name, description, parameters } = asObject(value) ?? {};
  const schema = asObject(parameters);
  if (typeof name === 'string' && typeof description === 'string' && schema) {
    return { name, description, parameters: schema };
  }
  return refuse('Each tool needs a name, a description and parameters.');
}

export function readPrompt(fields: JsonObject): ChatPrompt {
  const messages = asArray(fields.messages).map(readMessage);
  const tools = asArray(fields.tools).map(readTool);
  if (typeof fields.system !== 'string') refuse('system must be a text.');
  if ((messages.at(-1)?.role ?? 'assistant') === 'assistant') {
    refuse('The last of the messages must be from the user or a tool.');
  }
  return { system: fields.system, messages, tools: tools.length > 0 ? tools : undefined };
}
