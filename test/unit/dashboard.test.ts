import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { EngineFile } from '../../src/attach';
import { signInLink } from '../../src/attach/pass';
import { hashOf, placeOf } from '../../src/model/place-link';
import { changedRanges, diffLines, type Line } from '../../webview/content/lines';

describe('a link', () => {
  it('that signs in is unlike any other of the same moment', () => {
    const file = { host: '127.0.0.1', port: 7411, apiToken: 'made-up' } as EngineFile;
    expect(new Set(Array.from({ length: 50 }, () => signInLink(file))).size).toBe(50);
  });

  it('brings back any place', () => {
    const text = fc.string({ unit: 'grapheme', minLength: 1 });
    const fields = { view: fc.constant('session'), sessionId: text, toolCallId: text, q: text };
    fc.assert(
      fc.property(fc.record(fields, { requiredKeys: ['view'] }), (place) => {
        expect(placeOf(new URL(`http://localhost/${hashOf(place)}`).hash)).toEqual(place);
      }),
    );
  });

  it.each(['', '#', '#/', '#top', '#/session/%E0%A4%A'])('%j names no place', (hash) => {
    expect(placeOf(hash)).toBeNull();
  });
});

describe('a diff', () => {
  it('holds every line of both sides, in order and numbered', () => {
    const lines = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 40, size: 'max' });
    fc.assert(
      fc.property(lines, lines, (...sides) => {
        const rows = diffLines(sides[0].join('\n'), sides[1].join('\n'));
        const all = rows.flatMap((row) => (row.kind === 'fold' ? row.lines : [row]));
        sides.forEach((side, index) => {
          const own = all.filter(({ numbers }) => numbers[index] !== null);
          const found = own.map(({ numbers, text }) => [numbers[index], text]);
          expect(found).toEqual(side.map((text, offset) => [offset + 1, text]));
        });
      }),
    );
  });

  it('folds what is far from a change, and marks the words that changed', () => {
    const rows = diffLines(
      `${'same\n'.repeat(9)}date is Monday`,
      `${'same\n'.repeat(9)}date is Friday`,
    );
    expect(rows.map(({ kind }) => kind).join(' ')).toBe('fold same same same removed added');
    const marked = (rows.slice(-2) as Line[]).map((line) =>
      changedRanges(line).map((range) => line.text.slice(...range)),
    );
    expect(marked).toEqual([['Monday'], ['Friday']]);
  });
});
