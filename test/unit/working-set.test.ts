import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PieceTable } from '../../src/journal/piece-table';
import { WorkingSet, type Member } from '../../src/journal/working-set';
import { MIB, MINUTE } from '../../src/model/units';
import { Secrets } from '../../src/recorder/masking/secrets';
import { PieceCache } from '../../src/recorder/piece-cache';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const members = (count: number) =>
  Array.from({ length: count }, (): Member => ({ bytes: 10, usedIn: null }));

test('it holds at most two full generations, and keeps what stays in use', () => {
  const dropped: Member[] = [];
  const set = new WorkingSet<Member>((item) => dropped.push(item));
  const [inUse, ...others] = members(20);
  for (const other of others) for (const item of [other, inUse]) set.use(item, 30);

  const held = others.filter(({ usedIn }) => usedIn !== null);
  expect(held).toEqual(others.slice(-3));
  expect(dropped).toEqual(others.slice(0, -3));
  expect(dropped).not.toContain(inUse);
});

test('it empties once nothing is used, and leaves no timer', () => {
  const onDrop = vi.fn();
  const set = new WorkingSet<Member>(onDrop);
  for (const item of members(3)) set.use(item, Infinity);
  vi.advanceTimersByTime(3 * MINUTE);
  expect(onDrop).not.toHaveBeenCalled();
  vi.advanceTimersByTime(3 * MINUTE);
  expect([onDrop.mock.calls.length, vi.getTimerCount()]).toEqual([3, 0]);
});

test('the recorder knows a resent piece, and cuts and masks it anew after a long pause', () => {
  const key = 'a-made-up-key-0123456789';
  const cache = new PieceCache(new Secrets([key]));
  const piecesOf = () => cache.maskedPieces(Buffer.from(`{"messages":[{"text":"${key}"}]}`));
  const first = piecesOf();
  expect(piecesOf()[1]).toBe(first[1]);

  vi.advanceTimersByTime(6 * MINUTE);
  const later = piecesOf();
  expect(later[1]).not.toBe(first[1]);
  expect(later[1].bytes.toString()).toBe(`{"text":"${'*'.repeat(key.length)}"}`);
});

test('the recorder lets go of a piece that came once, when another takes its place', () => {
  const cache = new PieceCache(new Secrets([]));
  const pieceOf = (text: string) =>
    cache.maskedPieces(Buffer.from(`{"messages":[{"text":"${text}"}]}`))[1];
  const once = pieceOf('once');
  const twice = pieceOf('twice');
  expect(pieceOf('twice')).toBe(twice);
  expect(pieceOf('once')).not.toBe(once);
  expect(pieceOf('twice')).toBe(twice);
});

test("reading through a live journal keeps the latest call's pieces, and not the others", () => {
  // With no file behind it, the table has only what it holds in memory.
  const table = new PieceTable('no-such-journal');
  const content = Buffer.alloc(8 * MIB);
  const add = (first: number) =>
    table.add({ type: 'pieces', first, sizes: [content.length] }, content, {
      offset: 0,
      size: 0,
      checksum: 0,
    });
  const isHeld = (start: number, startedAt: number) =>
    table.get([{ start, end: start + 1 }], { startedAt, requestBytes: content.length }) !== null;
  table.lastCallAt = Date.now();
  const earlier = table.lastCallAt - 1;

  add(0);
  expect(isHeld(0, table.lastCallAt)).toBe(true);
  for (let number = 1; number <= 6; number++) {
    add(number);
    expect(isHeld(number, earlier)).toBe(true);
  }
  expect([isHeld(0, earlier), isHeld(1, earlier)]).toEqual([true, false]);
  table.release();
});
