import { randomBytes } from 'node:crypto';
import type { CacheablePrompt } from './prompt-cache';
import type {
  DialectName,
  ModelRequest,
  NeutralMessage,
  ScriptedError,
  ScriptedToolCall,
  ScriptedUsage,
} from './script';

// The server shares no code with the product, so that it can judge it.

/** A provider's JSON, read without checks: a wrong shape should fail the test that sent it. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Wire = any;

/** A reply with everything decided. */
export interface Answer {
  id: string;
  text: string;
  thinking: string;
  toolCalls: (ScriptedToolCall & { id: string })[];
  usage: ScriptedUsage;
}

export interface StreamEvent {
  name?: string;
  data: Wire;
  /** Content is what the model generated; the ending is what follows the last block. */
  part?: 'content' | 'ending';
}

export interface Conversation {
  model: string;
  stream: boolean;
  messages: NeutralMessage[];
  tools: string[];
}

export interface Dialect {
  name: DialectName;
  path: RegExp;
  idPrefixes: { response: string; toolCall: string };
  /** For requests that leave their history with the server. */
  history?: {
    field: string;
    previousId(body: Wire): string | undefined;
    /** What a reply adds to the history, or undefined where the request asks to keep none. */
    additions(answer: Answer, body: Wire): Wire[] | undefined;
  };
  read(body: Wire, url: string): Conversation;
  cacheable(body: Wire, model: string): CacheablePrompt;
  whole(answer: Answer, request: ModelRequest): Wire;
  events(answer: Answer, request: ModelRequest): StreamEvent[];
  error(error: ScriptedError): StreamEvent;
}

const CHARACTERS_PER_TOKEN = 4;
const MOST_DELTAS = 8;

export function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

export function promptTokens(usage: ScriptedUsage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

export function newId(prefix: string): string {
  return prefix + randomBytes(12).toString('hex');
}

/** The text in a few deltas, cut between words. */
export function deltasOf(text: string): string[] {
  const words = text.match(/\S+\s*|\s+/g) ?? [];
  const size = Math.ceil(words.length / MOST_DELTAS);
  const deltas: string[] = [];
  for (let start = 0; start < words.length; start += size) {
    deltas.push(words.slice(start, start + size).join(''));
  }
  return deltas;
}

/** The text of content that is a string or a list of parts. */
export function textIn(content: Wire): string {
  if (typeof content === 'string') return content;
  const texts = (content ?? []).map((part: Wire) => part.text ?? part.encrypted_content);
  return texts.filter(Boolean).join('\n');
}

export function argumentsOf(call: ScriptedToolCall): string {
  return typeof call.input === 'string' ? call.input : JSON.stringify(call.input);
}
