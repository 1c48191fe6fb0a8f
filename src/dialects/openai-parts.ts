import type { Block, CacheMarker } from '../model/message';
import { MINUTE } from '../model/units';
import { asObject, asString, type Json, type JsonObject } from '../util/json';
import { mediaAt, textBlocks, unknownBlock } from './blocks';
import { asCount, asText, listOf, objectsOf } from './fields';
import type { MediaCounts } from './metering';
import { ttlOf } from './prompt-parts';

// What Chat Completions and Responses have in common.

const DEFAULT_CACHE_TTL = 30 * MINUTE;

function locationOf(part: JsonObject): string | undefined {
  const { image_url: image, file_data: data, file_url: url, file_id: id } = part;
  return [asObject(image)?.url, image, data, url, id].map(asText).find(Boolean);
}

function convert(wire: Json): Block[] {
  if (typeof wire === 'string') return textBlocks(wire);
  const part = asObject(wire) ?? {};
  switch (part.type) {
    case 'text':
    case 'input_text':
    case 'output_text':
    case 'summary_text':
    case 'reasoning_text':
      return textBlocks(part.text);
    case 'refusal':
      return textBlocks(part.refusal);
    case 'thinking':
      return [{ type: 'reasoning', text: textsOf(part.thinking).join('') }];
    case 'image_url':
    case 'input_image':
    case 'computer_screenshot':
      return [mediaAt('image', locationOf(part))];
    case 'file':
    case 'input_file':
      return [mediaAt('document', locationOf(asObject(part.file) ?? part))];
    default:
      return [unknownBlock(wire)];
  }
}

/** Content is a string, a part or a list of parts. */
export function contentBlocks(content: Json | undefined): Block[] {
  return listOf(content).flatMap(convert);
}

export function textsOf(content: Json | undefined): string[] {
  return listOf(content).flatMap((part) => asString(part) ?? asText(asObject(part)?.text) ?? []);
}

/** The media among the details of a count of tokens. */
export function mediaIn(details: Json | undefined): MediaCounts {
  const { audio_tokens: audio, image_tokens: image, video_tokens: video } = asObject(details) ?? {};
  return { audio: asCount(audio), image: asCount(image), video: asCount(video) };
}

export function hasBreakpoint(content: Json | undefined): boolean {
  return objectsOf(content).some((part) => part.prompt_cache_breakpoint);
}

/** The lifetime of a breakpoint is set once, for the whole request. */
export function breakpointsOf(
  section: CacheMarker['section'],
  parts: readonly { hasBreakpoint: boolean }[],
  body: JsonObject,
): CacheMarker[] {
  const ttlMs = ttlOf(body.prompt_cache_options, DEFAULT_CACHE_TTL);
  return parts.flatMap((part, index) => (part.hasBreakpoint ? { section, index, ttlMs } : []));
}

/** Cuts a list before its first element that fails the test. */
export function splitLeading<T>(
  list: readonly T[],
  isLeading: (element: T) => boolean,
): [T[], T[]] {
  const found = list.findIndex((element) => !isLeading(element));
  const end = found === -1 ? list.length : found;
  return [list.slice(0, end), list.slice(end)];
}
