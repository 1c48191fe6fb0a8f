import { createHash } from 'node:crypto';
import type { Block, CacheMarker, Message, ToolDefinition } from '../model/message';
import { HOUR, MINUTE, type Ms } from '../model/units';
import { asObject, asString, type Json, type JsonObject } from '../util/json';
import { CACHE_MARKER_FIELDS } from './blocks';
import { objectsOf, without } from './fields';

const HASH_LENGTH = 22;
const MCP_TOOL_NAME = /^mcp__(.+?)__/;
const CACHE_TTLS = new Map([
  ['5m', 5 * MINUTE],
  ['30m', 30 * MINUTE],
  ['1h', HOUR],
  ['12h', 12 * HOUR],
]);

function hashOf(value: unknown): string {
  const digest = createHash('sha256').update(JSON.stringify(value)).digest('base64url');
  return digest.slice(0, HASH_LENGTH);
}

export function createMessage(role: Message['role'], blocks: Block[]): Message {
  return { role, blocks, hash: hashOf([role, blocks]) };
}

export function roleOf(wireRole: Json | undefined): Message['role'] {
  if (wireRole === 'assistant' || wireRole === 'model') return 'assistant';
  return wireRole === 'system' || wireRole === 'developer' ? 'system' : 'user';
}

/** `overrides` is for what a dialect does not keep in the usual fields of `wire`. */
export function createTool(
  wire: JsonObject,
  overrides: Partial<Pick<ToolDefinition, 'name' | 'group' | 'description' | 'runBy'>> = {},
): ToolDefinition {
  const definition = without(wire, ...CACHE_MARKER_FIELDS);
  const name = overrides.name ?? asString(wire.name) ?? asString(wire.type) ?? '';
  const group = overrides.group ?? MCP_TOOL_NAME.exec(name)?.[1] ?? null;
  return {
    name,
    group,
    description: overrides.description ?? asString(wire.description) ?? '',
    definition,
    runBy: overrides.runBy ?? 'client',
    deferred: wire.defer_loading === true,
    hash: hashOf([group, definition]),
  };
}

export function ttlOf(options: Json | undefined, fallback: Ms): Ms {
  return CACHE_TTLS.get(asString(asObject(options)?.ttl) ?? '') ?? fallback;
}

/** The lifetimes that `cache_control` asks for, on an element or on the blocks inside it. */
export function cacheControlsIn(element: Json | undefined): Ms[] {
  const fields = asObject(element);
  if (!fields) return [];
  const inner = objectsOf(fields.content).flatMap(cacheControlsIn);
  return fields.cache_control ? [...inner, ttlOf(fields.cache_control, 5 * MINUTE)] : inner;
}

/** A message or a tool, with the lifetimes of the cache markers that it carried. */
export interface Marked<T> {
  value: T;
  ttls: Ms[];
}

export function markersOf(
  section: CacheMarker['section'],
  parts: readonly Marked<unknown>[],
): CacheMarker[] {
  const markers: CacheMarker[] = [];
  for (const [index, { ttls }] of parts.entries()) {
    for (const ttlMs of ttls) markers.push({ section, index, ttlMs });
  }
  return markers;
}

/** A top-level `cache_control` marks the end of the prompt. */
export function automaticMarkers(body: JsonObject, messageCount: number): CacheMarker[] {
  if (!body.cache_control || messageCount === 0) return [];
  const ttlMs = ttlOf(body.cache_control, 5 * MINUTE);
  return [{ section: 'messages', index: messageCount - 1, ttlMs }];
}

export function valuesOf<T>(parts: readonly { value: T }[]): T[] {
  return parts.map((part) => part.value);
}
