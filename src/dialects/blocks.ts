import type { Block, MediaBlock, UnknownBlock } from '../model/message';
import { asObject, asString, tryParseJson, type Json } from '../util/json';
import { without } from './fields';

export const CACHE_MARKER_FIELDS = ['cache_control', 'prompt_cache_breakpoint'];

const DATA_URL = /^data:([^;,]{0,200})(?:;[^;,]{1,100}){0,4};base64,/;

/** No block for no text, so that every way to say nothing hashes alike. */
export function textBlocks(value: Json | undefined): Block[] {
  const text = asString(value);
  return text ? [{ type: 'text', text }] : [];
}

export function unknownBlock(raw: Json, wireType = asString(asObject(raw)?.type)): UnknownBlock {
  const fields = asObject(raw);
  return {
    type: 'unknown',
    wireType: wireType ?? 'untyped',
    raw: fields ? without(fields, ...CACHE_MARKER_FIELDS) : raw,
  };
}

/** Media given as a data URL, a remote URL or a file id. */
export function mediaAt(type: MediaBlock['type'], location: string | undefined): MediaBlock {
  const inline = DATA_URL.exec(location ?? '');
  if (!inline) return { type, mediaType: null, data: null, reference: location ?? null };
  const [header, mediaType = null] = inline;
  return { type, mediaType, data: inline.input.slice(header.length), reference: null };
}

/** Tool arguments, which most dialects send as JSON inside a string. */
export function parseArguments(value: Json | undefined): Json {
  if (typeof value !== 'string') return value ?? {};
  return value.trim() === '' ? {} : (tryParseJson(value) ?? value);
}

/** Adds streamed blocks to a reply, continuing its last run of text or reasoning. */
export function appendBlocks(blocks: Block[], added: readonly Block[]): void {
  for (const block of added) {
    const last = blocks.at(-1);
    if (last && 'text' in last && 'text' in block && last.type === block.type) {
      last.text += block.text;
    } else {
      blocks.push(block);
    }
  }
}

export function hasServerToolUse(blocks: readonly Block[]): boolean {
  return blocks.some((block) => block.type === 'tool-use' && block.runBy === 'server');
}
