/**
 * Cuts a JSON object after each of its members, and within a member that is an array after the
 * opening bracket and after each element. Separators and white space go with what follows:
 *
 *     {"model":"m"   ,"messages":[   {...}   ,{...}   ]   ,"stream":true   }
 *
 * Whatever does not fit that shape is one last piece, so the pieces always join to the same bytes.
 */

/** Where in the body a piece starts. */
export type Place = 'start' | 'object' | 'array' | 'end';

export interface Cut {
  end: number;
  /** The place of the piece that follows. */
  next: Place;
}

/** Far above any conversation. It bounds the work for a body such as a long list of numbers. */
export const MAX_PIECES = 50_000;

/** Deeper JSON is stored but not parsed: code that walks it would run out of stack. */
export const MAX_NESTING = 500;

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const NOT_FOUND = -1;

export function splitBody(body: Buffer): Buffer[] {
  const pieces: Buffer[] = [];
  let place: Place = 'start';
  for (let start = 0; start < body.length;) {
    const { end, next } = cutAt(body, start, pieces.length < MAX_PIECES ? place : 'end');
    pieces.push(body.subarray(start, end));
    start = end;
    place = next;
  }
  return pieces;
}

/** Where the piece that begins at `start` ends. */
export function cutAt(body: Buffer, start: number, place: Place): Cut {
  const rest: Cut = { end: body.length, next: 'end' };
  if (place === 'end') return rest;
  const at = skipSpace(body, start);
  const cut = place === 'array' ? cutInArray(body, at) : cutInObject(body, at, place);
  return cut === null || cut.end === NOT_FOUND ? rest : cut;
}

/** Whether a piece ends where it does whatever follows it. A number, for one, could go on. */
export function endsItself(piece: Buffer): boolean {
  const last = piece[piece.length - 1];
  return last === QUOTE || last === CLOSE_OBJECT || last === CLOSE_ARRAY || last === OPEN_ARRAY;
}

export function isTooDeep(json: Buffer): boolean {
  let depth = 0;
  let at = 0;
  while (at !== NOT_FOUND && at < json.length && depth <= MAX_NESTING) {
    const byte = json[at];
    at = byte === QUOTE ? endOfString(json, at) : at + 1;
    depth += depthChange(byte);
  }
  return depth > MAX_NESTING;
}

function cutInArray(body: Buffer, at: number): Cut {
  if (body[at] === CLOSE_ARRAY) return { end: at + 1, next: 'object' };
  const value = body[at] === COMMA ? skipSpace(body, at + 1) : at;
  return { end: endOfValue(body, value), next: 'array' };
}

function cutInObject(body: Buffer, at: number, place: Place): Cut | null {
  if (body[at] !== (place === 'start' ? OPEN_OBJECT : COMMA)) return null;
  const key = skipSpace(body, at + 1);
  const keyEnd = body[key] === QUOTE ? endOfString(body, key) : NOT_FOUND;
  if (keyEnd === NOT_FOUND) return null;
  const colon = skipSpace(body, keyEnd);
  if (body[colon] !== COLON) return null;
  const value = skipSpace(body, colon + 1);
  if (body[value] === OPEN_ARRAY) return { end: value + 1, next: 'array' };
  return { end: endOfValue(body, value), next: 'object' };
}

function endOfValue(body: Buffer, start: number): number {
  const first = body[start];
  if (first === QUOTE) return endOfString(body, start);
  if (first === OPEN_OBJECT || first === OPEN_ARRAY) return endOfContainer(body, start);
  let at = start;
  while (at < body.length && !endsScalar(body[at])) at++;
  return at === start ? NOT_FOUND : at;
}

function endOfContainer(body: Buffer, start: number): number {
  let depth = 0;
  let at = start;
  while (at !== NOT_FOUND && at < body.length) {
    const byte = body[at];
    at = byte === QUOTE ? endOfString(body, at) : at + 1;
    depth += depthChange(byte);
    if (depth === 0) return at;
  }
  return NOT_FOUND;
}

function endOfString(body: Buffer, start: number): number {
  for (let at = body.indexOf(QUOTE, start + 1); at !== -1; at = body.indexOf(QUOTE, at + 1)) {
    let backslashes = 0;
    while (body[at - backslashes - 1] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at + 1;
  }
  return NOT_FOUND;
}

function skipSpace(body: Buffer, start: number): number {
  let at = start;
  while (isSpace(body[at])) at++;
  return at;
}

function depthChange(byte: number | undefined): number {
  if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) return 1;
  return byte === CLOSE_OBJECT || byte === CLOSE_ARRAY ? -1 : 0;
}

function isSpace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

function endsScalar(byte: number | undefined): boolean {
  return byte === COMMA || byte === QUOTE || depthChange(byte) !== 0 || isSpace(byte);
}
