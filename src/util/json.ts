export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

// Wire formats are open lists written by many vendors, so a field of the wrong type reads as absent.

export function asObject(value: Json | undefined): JsonObject | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;
}

export function asArray(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: Json | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function asNumber(value: Json | undefined): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

/** The parsed text, or undefined where it is not JSON. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** For JSON values. It runs on every row that may have changed, and is much quicker than Node's. */
export function isSameJson(first: unknown, second: unknown): boolean {
  if (first === second) return true;
  if (!isRecord(first) || !isRecord(second)) return false;
  let keys = 0;
  for (const key in first) {
    if (!isSameJson(first[key], second[key])) return false;
    keys++;
  }
  return keys === Object.keys(second).length;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
