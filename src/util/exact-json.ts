import { tryParseJson, type Json } from './json';

// A double holds 15 digits for certain. For showing JSON, longer numbers keep their own text.

const LONG_NUMBER = /-?\d[\d.]{15,}(?:e[+-]?\d+)?/gi;
/** The fields in which streams send a tool's arguments, cut anywhere. */
const ARGUMENT_PIECE = /"(?:partial_json|arguments|delta)":\s*"([^"\\]*(?:\\.[^"\\]*)*)"/g;

/** The editor and current browsers have these, though TypeScript's library does not yet. */
const { rawJSON, isRawJSON } = JSON as unknown as {
  rawJSON?: (text: string) => Json;
  isRawJSON?: (value: unknown) => boolean;
};

/** An object that stands for a number, and that `JSON.stringify` writes as its digits. */
export function isExactNumber(value: unknown): boolean {
  return isRawJSON?.(value) ?? false;
}

function mayBeRounded(value: unknown): value is number {
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/** Like `tryParseJson`, with exact numbers in the place of those that would be rounded. */
export function parseExactJson(text: string): Json | undefined {
  const plain = tryParseJson(text);
  if (plain === undefined || !rawJSON || text.search(LONG_NUMBER) < 0) return plain;
  const revive = (_: string, value: Json, { source = '' }: { source?: string } = {}) =>
    typeof value === 'number' && String(value) !== source ? rawJSON(source) : value;
  return JSON.parse(text, revive) as Json;
}

export function holdsRoundedNumber(value: Json | undefined): boolean {
  if (typeof value !== 'object') return mayBeRounded(value);
  return Object.values(value ?? {}).some(holdsRoundedNumber);
}

/** Gives a tool's input its long numbers back, from the body of the response that held it. */
export function withExactNumbers(input: Json, response: string): Json {
  const pieces = [...response.matchAll(ARGUMENT_PIECE)].map(([, piece]) => piece);
  const written = `${pieces.join('')} ${response}`.match(LONG_NUMBER) ?? [];
  const unused = [...written];
  const restore = (_: string, value: Json) => {
    if (!mayBeRounded(value)) return value;
    const at = unused.findIndex((digits) => Number(digits) === value);
    const [digits] = at < 0 ? [] : unused.splice(at, 1);
    return digits && rawJSON && tryParseJson(digits) ? rawJSON(digits) : value;
  };
  return JSON.parse(JSON.stringify(input), restore) as Json;
}

/** A body is one line on the wire, which no viewer shows well. Other text stays as it is. */
export function indentedJson(text: string): string {
  const json = parseExactJson(text);
  return json === undefined ? text : JSON.stringify(json, null, 2);
}
