import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { assembleJson, joinPieces } from '../../src/journal/assemble';
import { MAX_NESTING, MAX_PIECES, splitBody } from '../../src/journal/split';
import { Secrets } from '../../src/recorder/masking/secrets';
import { PieceCache } from '../../src/recorder/piece-cache';
import { tryParseJson, type JsonObject } from '../../src/util/json';
import { decodeRuns, encodeRuns } from '../../src/util/runs';

const key = fc.oneof(fc.constantFrom('messages', '__proto__', '"]', '\\'), fc.string());
const value = fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' });
const document = fc.dictionary(key, fc.oneof(value, fc.array(value, { maxLength: 4 })));
const indent = fc.constantFrom('', '  ', '\t', '\r\n');
const json = fc.tuple(document, indent).map(([body, space]) => {
  return Buffer.from(space + JSON.stringify(body, null, space) + space);
});
const TOKENS = ['{"a":', ',"a":', '[', ']', '{', '}', ',', '1', '2', '"b"', '"', '\\', ' ', ':'];
const nearlyJson = fc
  .array(fc.constantFrom(...TOKENS), { maxLength: 12 })
  .map((tokens) => Buffer.from(`{"a":[${tokens.join('')}]}`));
const cutJson = fc.tuple(json, fc.nat()).map(([body, at]) => body.subarray(0, at % body.length));
const anyBody = fc.oneof(json, nearlyJson, cutJson, fc.uint8Array().map(Buffer.from<Uint8Array>));

function piecesOf(body: Buffer | string) {
  return splitBody(Buffer.from(body)).map((bytes) => ({ bytes }));
}

describe('splitting a body', () => {
  it('cuts after members and after the elements of top-level arrays', () => {
    const body = '{"model":"m", "messages":[{"a":[1,"]\\""]} , 12], "tools":[]}\n';
    expect(splitBody(Buffer.from(body)).map(String)).toEqual([
      '{"model":"m"',
      ', "messages":[',
      '{"a":[1,"]\\""]}',
      ' , 12',
      ']',
      ', "tools":[',
      ']',
      '}\n',
    ]);
  });

  it('gives back any bytes exactly, and parses them as JSON.parse would', () => {
    const property = fc.property(anyBody, (body) => {
      const pieces = piecesOf(body);
      expect(joinPieces(pieces).equals(body)).toBe(true);
      const expected = tryParseJson(new TextDecoder().decode(body));
      expect(JSON.stringify(assembleJson(pieces))).toBe(JSON.stringify(expected));
    });
    fc.assert(property, { numRuns: 3000 });
  });

  it('parses each piece of any JSON object once', () => {
    const property = fc.property(document, indent, (members, space) => {
      const pieces = piecesOf(JSON.stringify({ ...members, list: [{}] }, null, space));
      const element = () => ((assembleJson(pieces) as JsonObject).list as JsonObject[])[0];
      expect(element()).toBe(element());
    });
    fc.assert(property);
  });

  it('cuts a body the same whatever bodies came before it', () => {
    const cache = new PieceCache(new Secrets());
    const property = fc.property(fc.oneof(nearlyJson, anyBody), (body) => {
      const pieces = cache.maskedPieces(body).map(({ bytes }) => bytes.toString('hex'));
      expect(pieces).toEqual(splitBody(body).map((bytes) => bytes.toString('hex')));
    });
    fc.assert(property, { numRuns: 3000 });
  });

  it('keeps no more memory for a cached piece than the piece takes', () => {
    const body = Buffer.from('{"model":"m","api_key":"made-up-key-of-some-length","input":[1,2]}');
    const pieces = new PieceCache(new Secrets()).maskedPieces(body).map(({ bytes }) => bytes);
    expect(Buffer.concat(pieces).toString()).not.toContain('made-up-key');
    expect(pieces.map(({ buffer }) => buffer.byteLength)).toEqual(
      pieces.map(({ length }) => length),
    );
  });

  it('reads a body with a byte order mark', () => {
    expect(assembleJson(piecesOf('\ufeff{"a":[1]}'))).toEqual({ a: [1] });
  });

  it('keeps the rest of a very long list as one piece', () => {
    const input = Array.from({ length: 2 * MAX_PIECES }, (_, index) => index);
    const pieces = piecesOf(JSON.stringify({ input }));
    expect(pieces).toHaveLength(MAX_PIECES + 1);
    expect(assembleJson(pieces)).toEqual({ input });
  });

  it('does not parse JSON that is nested past the limit', () => {
    const nested = (depth: number) => `{"a":[${'['.repeat(depth)}${']'.repeat(depth)}]}`;
    expect(assembleJson(piecesOf(nested(MAX_NESTING)))).toBeDefined();
    expect(assembleJson(piecesOf(nested(MAX_NESTING + 1)))).toBeUndefined();
  });
});

describe('runs of piece numbers', () => {
  it('give back any numbers', () => {
    const property = fc.property(fc.array(fc.nat(9)), (numbers) => {
      const decoded = decodeRuns(encodeRuns(numbers)).flatMap(({ start, end }) =>
        Array.from({ length: end - start }, (_, index) => start + index),
      );
      expect(decoded).toEqual(numbers);
    });
    fc.assert(property);
  });

  it('are stored as distances and lengths', () => {
    expect(encodeRuns([3, 4, 5, 8, 0])).toEqual([3, 3, 2, 1, -9, 1]);
  });
});
