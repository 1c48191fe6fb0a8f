import diffSequences from 'diff-sequences';
import type { Hunk, Pair } from '../../model/comparison';

const CONTEXT_LINES = 2;

type KeyOf<Item> = (item: Item) => string;

/** Lines two sequences up on the most equal items, and what lies between those on the most alike. */
export function align<Item>(
  first: Item[],
  second: Item[],
  equalBy: KeyOf<Item>,
  alikeBy?: KeyOf<Item>,
): Pair<Item>[] {
  return pairUp(first, second, equalBy, 'same', (removed, added) =>
    alikeBy ? pairUp(removed, added, alikeBy, 'changed', unpaired) : unpaired(removed, added),
  );
}

function pairUp<Item>(
  first: Item[],
  second: Item[],
  keyOf: KeyOf<Item>,
  change: 'same' | 'changed',
  between: (removed: Item[], added: Item[]) => Pair<Item>[],
): Pair<Item>[] {
  const stretches: Pair<Item>[][] = [];
  let [nextFirst, nextSecond] = [0, 0];
  for (const [inFirst, inSecond] of commonPlaces(first.map(keyOf), second.map(keyOf))) {
    stretches.push(between(first.slice(nextFirst, inFirst), second.slice(nextSecond, inSecond)));
    stretches.push([{ change, first: first[inFirst] as Item, second: second[inSecond] as Item }]);
    [nextFirst, nextSecond] = [inFirst + 1, inSecond + 1];
  }
  return [...stretches.flat(), ...between(first.slice(nextFirst), second.slice(nextSecond))];
}

function unpaired<Item>(removed: Item[], added: Item[]): Pair<Item>[] {
  return [
    ...removed.map((first) => ({ change: 'removed' as const, first, second: null })),
    ...added.map((second) => ({ change: 'added' as const, first: null, second })),
  ];
}

/** Where a longest common subsequence stands in each list. */
function commonPlaces(first: string[], second: string[]): [number, number][] {
  // The time grows with the square of the differences, so keys that one side lacks are set aside.
  const [left, right] = [placesOfShared(first, second), placesOfShared(second, first)];
  const numbers = new Map(first.map((key, at) => [key, at]));
  const leftKeys = left.map((at) => numbers.get(first[at] ?? ''));
  const rightKeys = right.map((at) => numbers.get(second[at] ?? ''));
  const places: [number, number][] = [];
  diffSequences(
    left.length,
    right.length,
    (inLeft, inRight) => leftKeys[inLeft] === rightKeys[inRight],
    (length, inLeft, inRight) => {
      for (let at = 0; at < length; at++) {
        places.push([left[inLeft + at] ?? 0, right[inRight + at] ?? 0]);
      }
    },
  );
  return places;
}

function placesOfShared(keys: string[], others: string[]): number[] {
  const known = new Set(others);
  return keys.flatMap((key, at) => (known.has(key) ? at : []));
}

/** Empty where the texts are equal. */
export function lineHunks(first: string, second: string): Hunk[] {
  const linesOf = (text: string) => (text === '' ? [] : text.split('\n'));
  const pairs = align(linesOf(first), linesOf(second), (line) => line);
  const hunks: Hunk[] = [];
  let hunk: Hunk | null = null;
  for (const [at, pair] of pairs.entries()) {
    const near = pairs.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1);
    if (near.every(({ change }) => change === 'same')) {
      hunk = null;
      continue;
    }
    if (!hunk) hunks.push((hunk = []));
    const change = pair.change === 'changed' ? 'same' : pair.change;
    hunk.push({ change, text: pair.first ?? pair.second });
  }
  return hunks;
}
