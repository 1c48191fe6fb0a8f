import type { Json, JsonObject } from '../util/json';
import { MINUTE, type Ms } from './units';

/** A place where the assistant can reach a model. It never holds the key. */
export interface ChatProvider {
  id: string;
  label: string;
  /** The saved one, else the provider's own. Null for the editor's models, which have none. */
  baseUrl: string | null;
  key: 'required' | 'optional' | 'none';
  hasKey: boolean;
  /** Null until it is connected. */
  model: string | null;
}

/** `GET /api/assistant`, and the answer to every change. */
export interface ChatSettings {
  providers: ChatProvider[];
  /** The id of the provider that open questions go to. */
  active: string | null;
  /** Why no model can be used here, or why the saved ones are gone. */
  problem: string | null;
  readOnly: boolean;
}

export interface ChatTool {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: object;
}

export interface ChatToolCall {
  id: string;
  name: string;
  input: Json;
}

export interface ChatMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
  toolCalls?: ChatToolCall[];
  /** A reply with tool calls as its provider wrote it, with the reasoning that it wants back. */
  original?: JsonObject;
  /** The call that a `tool` message is the result of. */
  toolCallId?: string;
}

/** The body of `POST /api/assistant/providers/:id/chat`: all that a model is told. */
export interface ChatPrompt {
  system: string;
  messages: ChatMessage[];
  tools?: ChatTool[];
}

/** One line of that route's answer. The last is an `end` or an `error`. */
export type ChatEvent =
  | { type: 'text'; text: string }
  | { type: 'tool-calls'; toolCalls: ChatToolCall[]; original?: JsonObject }
  | { type: 'end' }
  | { type: 'error'; error: string };

/** For a whole answer, with its thinking and its look-ups. */
export const ANSWER_TIME_LIMIT: Ms = 3 * MINUTE;
export const OUT_OF_TIME = `The model did not finish within ${ANSWER_TIME_LIMIT / MINUTE} minutes.`;

export const ASSISTANT_PATH = '/api/assistant';
