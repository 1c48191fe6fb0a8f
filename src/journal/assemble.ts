import { asObject, tryParseJson, type Json } from '../util/json';
import { isTooDeep } from './split';

/** What a piece means. `first` says that no comma leads it. */
type Part =
  | { kind: 'member' | 'array-start'; first: boolean; key: string; value: Json }
  | { kind: 'element'; first: boolean; value: Json }
  | { kind: 'array-end' | 'object-end' | 'other' };

/** A piece that remembers its meaning, so that every body that holds it shares one parse. */
export interface ParsedOnce {
  readonly bytes: Buffer;
  part?: Part;
}

const OBJECT_END = /^[ \t\r\n]*\}[ \t\r\n]*$/;
const ARRAY_END = /^[ \t\r\n]*\]$/;
const MEMBER_LEAD = /^[ \t\r\n]*([{,])/;
const ELEMENT_LEAD = /^[ \t\r\n]*,/;

export function joinPieces(pieces: readonly ParsedOnce[]): Buffer {
  return Buffer.concat(pieces.map((piece) => piece.bytes));
}

/** What parsing the joined pieces would give, or undefined where they are not JSON or too deep. */
export function assembleJson(pieces: readonly ParsedOnce[]): Json | undefined {
  return assembleObject(pieces) ?? parseWhole(joinPieces(pieces));
}

function parseWhole(body: Buffer): Json | undefined {
  return isTooDeep(body) ? undefined : tryParseJson(new TextDecoder().decode(body));
}

function assembleObject(pieces: readonly ParsedOnce[]): Json | undefined {
  const members: [string, Json][] = [];
  let array: Json[] | null = null;
  for (const [index, piece] of pieces.entries()) {
    const part: Part = (piece.part ??= parsePiece(piece.bytes, array !== null));
    if (array) {
      if (part.kind === 'element' && part.first === (array.length === 0)) array.push(part.value);
      else if (part.kind === 'array-end') array = null;
      else return undefined;
    } else if ('key' in part && part.first === (index === 0)) {
      array = part.kind === 'array-start' ? [] : null;
      members.push([part.key, array ?? part.value]);
    } else {
      const isWhole = part.kind === 'object-end' && index > 0 && index === pieces.length - 1;
      return isWhole ? Object.fromEntries(members) : undefined;
    }
  }
  return undefined;
}

function parsePiece(bytes: Buffer, isInArray: boolean): Part {
  if (isTooDeep(bytes)) return { kind: 'other' };
  return isInArray ? parseInArray(bytes.toString()) : parseInObject(bytes.toString());
}

function parseInArray(text: string): Part {
  if (ARRAY_END.test(text)) return { kind: 'array-end' };
  const lead = ELEMENT_LEAD.exec(text)?.[0] ?? '';
  const value = tryParseJson(text.slice(lead.length));
  return value === undefined ? { kind: 'other' } : { kind: 'element', first: lead === '', value };
}

function parseInObject(text: string): Part {
  if (OBJECT_END.test(text)) return { kind: 'object-end' };
  const lead = MEMBER_LEAD.exec(text);
  if (!lead) return { kind: 'other' };
  const opensArray = text.endsWith('[');
  const object = tryParseJson(`{${text.slice(lead[0].length)}${opensArray ? ']' : ''}}`);
  const [member, another] = Object.entries(asObject(object) ?? {});
  if (!member || another) return { kind: 'other' };
  const [key, value = null] = member;
  return { kind: opensArray ? 'array-start' : 'member', first: lead[1] === '{', key, value };
}
