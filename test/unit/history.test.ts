import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { align } from '../../src/history/compare/align';
import { Retention } from '../../src/history/upkeep/retention';
import type { StoredSession } from '../../src/history/upkeep/usage';
import { DAY, HOUR } from '../../src/model/units';

afterEach(() => vi.useRealTimers());

function longestCommonLength(first: string[], second: string[]): number {
  let above = Array<number>(second.length + 1).fill(0);
  for (const item of first) {
    const row = [0];
    for (const [at, other] of second.entries()) {
      row.push(item === other ? above[at] + 1 : Math.max(above[at + 1], row[at]));
    }
    above = row;
  }
  return above[second.length];
}

test('an alignment keeps both sequences whole, and matches as much as can be matched', () => {
  const steps = fc.array(fc.constantFrom('Ra', 'Rb', 'Rc', 'Ea', 'Eb', 'B'), { maxLength: 30 });
  const check = fc.property(steps, steps, (first, second) => {
    const pairs = align(first, second, String, (step) => step[0]);
    expect(pairs.flatMap((pair) => pair.first ?? [])).toEqual(first);
    expect(pairs.flatMap((pair) => pair.second ?? [])).toEqual(second);
    const same = pairs.filter(({ change }) => change === 'same');
    expect(same).toEqual(pairs.filter((pair) => pair.first === pair.second));
    expect(same).toHaveLength(longestCommonLength(first, second));
  });
  fc.assert(check);
});

test('retention waits for the index, and then comes back every four hours', async () => {
  vi.useFakeTimers();
  const idleFor = (id: string, age: number): StoredSession => {
    const times = { startedAt: 0, lastActiveAt: Date.now() - age };
    const flags = { isListed: true, isPinned: false, isOpen: false };
    return { id, workspace: null, callCount: 1, journalBytes: 1, ...times, ...flags };
  };
  let sessions = [idleFor('past', 8 * DAY), idleFor('nearly', 7 * DAY - HOUR), idleFor('new', 0)];
  let isIndexing = true;
  const retention = new Retention({
    dataDir: '',
    usage: () => ({ sessions, journalBytes: sessions.length, indexBytes: 0, freeIndexBytes: 0 }),
    isIndexing: () => isIndexing,
    async deleteChosen(choose) {
      const ids = choose();
      sessions = sessions.filter(({ id }) => !ids.includes(id));
      return ids.length;
    },
    logger: { info: vi.fn(), warn: vi.fn(), error: vi.fn() },
  });
  const leftAfter = async (time: number) => {
    await vi.advanceTimersByTimeAsync(time);
    return sessions.map(({ id }) => id);
  };

  retention.configure({ retentionDays: 7, maxStorageMb: 0, figuresOnly: [] }, true);
  expect(await leftAfter(0)).toEqual(['past', 'nearly', 'new']);
  isIndexing = false;
  retention.pruneIfDue();
  expect(await leftAfter(3 * HOUR)).toEqual(['nearly', 'new']);
  expect(await leftAfter(HOUR)).toEqual(['new']);
});
