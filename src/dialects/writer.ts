import type { Block, Message, ToolUseBlock } from '../model/message';
import type { Ms } from '../model/units';
import type { Metering } from '../model/usage';
import { asString, type JsonObject } from '../util/json';

const DELTA = /[^]{1,40}/gu;

export interface Tool {
  name: string;
  namespace?: string;
  description: string;
  /** Absent for a tool whose input is free text. */
  parameters?: JsonObject;
}

export interface DraftRequest {
  model: string;
  system: string[];
  tools: Tool[];
  messages: Pick<Message, 'role' | 'blocks'>[];
  /** Null asks for no caching, where a format has to ask. */
  cacheTtlMs: Ms | null;
  settings: JsonObject;
}

export type Counts = Pick<
  Metering,
  'usage' | 'reasoningTokens' | 'serviceTier' | 'reportedCostUsd'
>;

export interface DraftReply extends Counts {
  id: string;
  model: string;
  blocks: Block[];
  /** The lifetime of what it wrote to the cache. */
  cacheTtlMs: Ms | null;
}

/** A server-sent event. */
export interface WireEvent {
  event?: string;
  data: string;
}

/** Writes what a dialect reads. */
export interface Writer {
  path(model: string): string;
  request(request: DraftRequest): JsonObject;
  events(reply: DraftReply): WireEvent[];
  /** The reply as one body, for a dialect whose requests here may ask for that. */
  whole?(reply: DraftReply): JsonObject;
}

/** An event is named after its `type`, where the dialect has one. */
export function eventOf(data: JsonObject): WireEvent {
  return { event: asString(data.type), data: JSON.stringify(data) };
}

export function eventText({ event, data }: WireEvent): string {
  const name = event === undefined ? '' : `event: ${event}\n`;
  return `${name}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`;
}

/** Cuts a text into the pieces in which it is streamed. */
export type Splitter = (text: string) => string[];

export const inPieces: Splitter = (text) => text.match(DELTA) ?? [];
export const atOnce: Splitter = (text) => (text === '' ? [] : [text]);

export function argumentsOf({ input }: Pick<ToolUseBlock, 'input'>): string {
  return typeof input === 'string' ? input : JSON.stringify(input);
}
