import type { CallDetail, ConversationEntry, SessionDetail, ToolCallDetail } from './api';
import type { Message, StreamEvent } from './message';
import type { ContextProfile } from './profile';

/**
 * An exported page holds each session in `script` elements of this type, of which the first has its
 * summary. Each holds some of the session's packed nodes, gzipped and in base64.
 */
export const EMBEDDED_TYPE = 'application/x-tracepane-session';

export interface EmbeddedCall {
  detail: Omit<CallDetail, 'clipped'>;
  messages: Message[];
  /** The request's pieces, or null where damage took one. */
  request: string[] | null;
  /** What a rule sent upstream instead. */
  forwarded: string[] | null;
  /** The sections of the request as text for a diff, or null where it is no prompt. */
  normalised: string[] | null;
  response: string;
  events: StreamEvent[];
}

/** All that the viewer in an exported page knows of a session. */
export interface EmbeddedSession {
  detail: SessionDetail;
  calls: Record<string, EmbeddedCall>;
  toolCalls: Record<string, Omit<ToolCallDetail, 'clipped'>>;
  conversations: Record<string, ConversationEntry[]>;
  /** What free text in a filter is looked for in, with the calls and tool calls that hold it. */
  passages: { ids: string[]; text: string }[];
  /** What filled the context, by call. A long session has it only for some. */
  makeUps: Record<string, ContextProfile['makeUp']>;
  /** The answers of other routes, by path. */
  answers: Record<string, unknown>;
}
