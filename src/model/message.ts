import type { Json, JsonObject } from '../util/json';
import { withoutColours } from '../util/terminal-codes';
import { readNumberedLines } from './numbered-lines';
import type { Ms } from './units';
import type { Metering } from './usage';

/** The words of every dialect, in one shape. Cache markers are not part of it. */
export type Block =
  | TextBlock
  | ReasoningBlock
  | MediaBlock
  | ToolUseBlock
  | ToolResultBlock
  | UnknownBlock;

export interface TextBlock {
  type: 'text';
  text: string;
  /** Set where the wire itself says that the client, not the user, wrote it. */
  injected?: boolean;
}

export interface ReasoningBlock {
  type: 'reasoning';
  /** Empty where the provider sends it encrypted. */
  text: string;
}

export interface MediaBlock {
  type: 'image' | 'document';
  mediaType: string | null;
  /** Base64, for inline media. */
  data: string | null;
  /** The URL or file id of media kept elsewhere. It is shown as text and never fetched. */
  reference: string | null;
}

export interface ToolUseBlock {
  type: 'tool-use';
  /** The wire's id: some vendors send none, and some repeat one. */
  id: string | null;
  name: string;
  namespace?: string;
  /** Parsed arguments, or their text where they are free-form, cut short or not JSON. */
  input: Json;
  /** The provider runs a server tool itself. */
  runBy: 'client' | 'server';
}

export interface ToolResultBlock {
  type: 'tool-result';
  toolUseId: string | null;
  /** Given by dialects that match results by name. */
  name?: string;
  content: Block[];
  isError: boolean;
}

export interface UnknownBlock {
  type: 'unknown';
  wireType: string;
  raw: Json;
}

export interface Message {
  /** Tool results travel in `user` messages, and developer messages are `system`. */
  role: 'system' | 'user' | 'assistant';
  blocks: Block[];
  /** Equal for two messages that differ only in cache markers or in string versus block content. */
  hash: string;
}

export interface ToolDefinition {
  name: string;
  /** Its namespace or MCP server. */
  group: string | null;
  description: string;
  /** The whole definition as sent, less cache markers. */
  definition: JsonObject;
  runBy: 'client' | 'server';
  /** Declared, but out of the context until a search loads it. */
  deferred: boolean;
  hash: string;
}

/** Where a request asks for its prefix to be cached. */
export interface CacheMarker {
  section: 'tools' | 'system' | 'messages';
  /** The position in that section of the prompt. */
  index: number;
  ttlMs: Ms;
}

/** A request, normalised. */
export interface Prompt {
  model: string | null;
  stream: boolean;
  /** The system prompt, a message a block, without a client's per-call attribution line. */
  system: Message[];
  tools: ToolDefinition[];
  messages: Message[];
  /** The response this one continues, when the server holds the history. */
  previousResponseId: string | null;
  /** The conversation that the server keeps the history under, if the request names one. */
  conversationId: string | null;
  cacheMarkers: CacheMarker[];
  /** Every other top-level field, as sent. */
  settings: JsonObject;
}

export interface ReplyError {
  type: string | null;
  message: string;
}

/** A response, normalised as far as it has arrived. */
export interface Reply {
  id: string | null;
  model: string | null;
  blocks: Block[];
  stopReason: string | null;
  /** Null when the provider sent no usage. */
  metering: Metering | null;
  /** From an error status or from inside a 200 stream. */
  error: ReplyError | null;
  /** The provider said that the reply was over. */
  finished: boolean;
  /** When the first generated content arrived, since the start of the call. */
  firstContentMs: Ms | null;
  /** What could not be read, and why. */
  problems: string[];
}

export interface StreamEvent {
  name: string;
  data: string;
  atMs: Ms | null;
}

/** The text of the text blocks, tool results included. */
export function textOf(blocks: readonly Block[]): string {
  const texts = blocks.map((block) => {
    if (block.type === 'tool-result') return textOf(block.content);
    return block.type === 'text' ? block.text : '';
  });
  return texts.filter((text) => text !== '').join('\n');
}

/** What a search looks at in a block. */
export function searchableText(block: Block): string {
  if (block.type === 'reasoning') return block.text;
  if (block.type === 'tool-use') return valuesOf(block.input);
  const text = textOf([block]);
  if (block.type !== 'tool-result') return text;
  // A file's line numbers, or a terminal's colours, would stand in the middle of a phrase.
  return withoutColours(readNumberedLines(text)?.text ?? text);
}

/** Arguments as they read, without JSON's escapes. */
export function valuesOf(value: Json | undefined): string {
  if (typeof value !== 'object') return String(value ?? '');
  return Object.values(value ?? {})
    .map(valuesOf)
    .join('\n');
}
