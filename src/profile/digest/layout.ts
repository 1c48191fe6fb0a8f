import type { Tokens } from '../../model/units';

/** What adding floats may leave over. */
const SLACK: Tokens = 1e-6;

/** Sums a number for each piece, so that the sum over any run takes one subtraction. */
export function runningSums(values: ArrayLike<number>): Float64Array {
  const sums = new Float64Array(values.length + 1);
  for (let at = 0; at < values.length; at++) sums[at + 1] = (sums[at] ?? 0) + (values[at] ?? 0);
  return sums;
}

export function sumOf(sums: Float64Array, from: number, to: number): number {
  return (sums[to] ?? 0) - (sums[from] ?? 0);
}

/** Where a stretch that begins with the piece `from` ends: a piece, and the share of it taken. */
function placeAfter(sizes: Float64Array, from: number, to: number, tokens: Tokens) {
  const end = (sizes[from] ?? 0) + tokens;
  let [low, high] = [from, to - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((sizes[middle] ?? 0) <= end) low = middle;
    else high = middle - 1;
  }
  const size = sumOf(sizes, low, low + 1);
  return { piece: low, share: size > 0 ? Math.min(1, (end - (sizes[low] ?? 0)) / size) : 0 };
}

/**
 * Walks the first tokens of a prompt. `take` gets each run of pieces that lies within them, and
 * last the piece in which they end, with the share of it that does.
 */
export function walkUpTo(
  runs: readonly number[],
  sizes: Float64Array,
  tokens: Tokens,
  take: (from: number, to: number, share: number) => void,
): void {
  let left = tokens;
  for (let at = 0; at < runs.length && left > 0; at += 2) {
    const from = runs[at] ?? 0;
    const to = runs[at + 1] ?? 0;
    const size = sumOf(sizes, from, to);
    if (left >= size) {
      take(from, to, 1);
    } else {
      const { piece, share } = placeAfter(sizes, from, to, left);
      take(from, piece, 1);
      take(piece, piece + 1, share);
    }
    left -= size;
  }
}

/** The sum of another number for each piece, over the first tokens of a prompt. */
export function sumUpTo(
  runs: readonly number[],
  sizes: Float64Array,
  tokens: Tokens,
  sums: Float64Array,
): number {
  let left = tokens;
  let sum = 0;
  for (let at = 0; at < runs.length && left > 0; at += 2) {
    const from = runs[at] ?? 0;
    const to = runs[at + 1] ?? 0;
    const size = sumOf(sizes, from, to);
    if (left < size - SLACK) {
      const { piece, share } = placeAfter(sizes, from, to, left);
      return sum + sumOf(sums, from, piece) + share * sumOf(sums, piece, piece + 1);
    }
    sum += sumOf(sums, from, to);
    left -= size;
  }
  return sum;
}
