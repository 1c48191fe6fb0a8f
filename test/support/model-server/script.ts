import type { IncomingHttpHeaders } from 'node:http';

export type DialectName = 'anthropic' | 'openai-chat' | 'openai-responses' | 'gemini';

export interface ToolResult {
  id: string;
  text: string;
  isError: boolean;
}

export interface NeutralMessage {
  role: 'system' | 'user' | 'assistant';
  text: string;
  toolResults: ToolResult[];
}

/** A request to generate, the same in every dialect. */
export interface ModelRequest {
  dialect: DialectName;
  url: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  model: string;
  stream: boolean;
  /** The whole history, with what the server holds for a request that continues a response. */
  messages: NeutralMessage[];
  /** All user text before the first reply, the client's reminders included. */
  firstUserText: string;
  /** The user text that follows the latest reply to be followed by any. */
  lastUserText: string;
  /** The results sent since the last reply. */
  toolResults: ToolResult[];
  tools: string[];
  /** How many replies the history holds: 0 for a conversation's first call. */
  step: number;
}

export interface ScriptedToolCall {
  name: string;
  /** Text makes a free-form (custom) tool call in the Responses dialect. Anthropic's streams it as it is. */
  input: Record<string, unknown> | string;
  id?: string;
  namespace?: string;
}

/** Four disjoint counts; `cacheWrite1h` is part of `cacheWrite`, and `reasoning` of `output`. */
export interface ScriptedUsage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  cacheWrite1h: number;
  output: number;
  reasoning: number;
  webSearches: number;
}

export interface ScriptedError {
  /** 200 puts the error inside the stream, after the reply's content. */
  status: number;
  message: string;
  type?: string;
}

export interface ModelReply {
  text?: string;
  thinking?: string;
  toolCalls?: ScriptedToolCall[];
  /** Replaces counts that otherwise follow from the request's size and the prompt cache. */
  usage?: Partial<ScriptedUsage>;
  error?: ScriptedError;
  headers?: Record<string, string>;
  /** The wait before the response's headers. */
  delayMs?: number;
  /** The wait between two events of a stream. */
  paceMs?: number;
  /** Holds a stream after its first content, and any other reply before its headers. */
  gate?: Gate;
  /** Holds a stream after all of its content, before the events that end it. */
  endGate?: Gate;
  /** Breaks the connection after the first content. */
  reset?: boolean;
}

export type Script = (request: ModelRequest) => ModelReply | Promise<ModelReply>;

export interface Gate {
  /** Settles when a reply is first held here. */
  reached: Promise<void>;
  release(): void;
  /** Waits until the gate is released. */
  pass(): Promise<void>;
}

export function createGate(): Gate {
  let arrive = () => {};
  let release = () => {};
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  const pass = () => {
    arrive();
    return released;
  };
  return { reached, release, pass };
}
