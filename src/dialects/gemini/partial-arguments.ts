import { asObject, asString, type Json, type JsonObject } from '../../util/json';

const PATH_STEP = /\.([^.[]+)|\['([^']*)'\]|\[(\d+)\]/g;

type Step = string | number;

function stepsOf(jsonPath: string): Step[] {
  return [...jsonPath.matchAll(PATH_STEP)].map(([, name, quoted, index]) => {
    return name ?? quoted ?? Number(index);
  });
}

function merged(current: Json | undefined, [step, ...rest]: Step[], value: Json): Json {
  if (step === undefined) {
    return typeof value === 'string' ? (asString(current) ?? '') + value : value;
  }
  if (typeof step === 'number') {
    const list = Array.isArray(current) ? current : [];
    const index = Math.min(step, list.length);
    list[index] = merged(list[index], rest, value);
    return list;
  }
  const fields = asObject(current) ?? {};
  const own = Object.hasOwn(fields, step) ? fields[step] : undefined;
  // Plain assignment would let a field named `__proto__` through.
  const field = { value: merged(own, rest, value), enumerable: true, writable: true };
  return Object.defineProperty(fields, step, field);
}

/** Vertex can stream a function's arguments, each piece with the path where it belongs. */
export function withPartialArgument(input: Json, piece: JsonObject): Json {
  const value = piece.stringValue ?? piece.numberValue ?? piece.boolValue ?? null;
  return merged(input, stepsOf(asString(piece.jsonPath) ?? ''), value);
}
