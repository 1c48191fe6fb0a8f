import type { Tokens } from '../model/units';
import { asArray, asNumber, asObject, type Json, type JsonObject } from '../util/json';

/** The objects in a list. */
export function objectsOf(value: Json | undefined): JsonObject[] {
  return asArray(value).filter((element): element is JsonObject => asObject(element) !== undefined);
}

/** For fields that hold either one value or a list of them. */
export function listOf(value: Json | undefined): Json[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

export function asCount(value: Json | undefined): Tokens | undefined {
  const count = asNumber(value);
  return count !== undefined && count >= 0 && Number.isSafeInteger(count) ? count : undefined;
}

export function without(object: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** A later report of the same fields. Null means "not reported"; zero is a value. */
export function overlay(earlier: JsonObject | undefined, later: Json | undefined): JsonObject {
  const reported = Object.entries(asObject(later) ?? {}).filter(([, value]) => value !== null);
  return { ...earlier, ...Object.fromEntries(reported) };
}

/**
 * Agents resend their history on every call, and the journal gives the same object for the same
 * bytes, so each is converted once.
 */
export function memoised<T extends object>(convert: (element: Json) => T): (element: Json) => T {
  const results = new WeakMap<object, T>();
  return (element) => {
    if (typeof element !== 'object' || element === null) return convert(element);
    let result = results.get(element);
    if (!result) {
      result = convert(element);
      results.set(element, result);
    }
    return result;
  };
}

/** A string that says something: vendors send `""` for an id or a name that they do not have. */
export function asText(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
