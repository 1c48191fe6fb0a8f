/** The piece numbers from `start` up to, but without, `end`. */
export interface Run {
  start: number;
  end: number;
}

/**
 * Piece numbers as pairs: the distance from the end of the run before, and the run's length.
 * Distances repeat from turn to turn, so they compress where the numbers themselves would not.
 */
export function encodeRuns(numbers: readonly number[]): number[] {
  const pairs: number[] = [];
  let end = 0;
  let length = 0;
  for (const number of numbers) {
    if (length > 0 && number === end) {
      pairs[pairs.length - 1] = ++length;
    } else {
      length = 1;
      pairs.push(number - end, length);
    }
    end = number + 1;
  }
  return pairs;
}

export function decodeRuns(pairs: readonly number[]): Run[] {
  const runs: Run[] = [];
  let end = 0;
  for (let at = 0; at < pairs.length; at += 2) {
    const start = end + (pairs[at] ?? 0);
    end = start + (pairs[at + 1] ?? 0);
    runs.push({ start, end });
  }
  return runs;
}

export function numbersIn(pairs: readonly number[]): number[] {
  const numbers: number[] = [];
  for (const { start, end } of decodeRuns(pairs)) {
    for (let number = start; number < end; number++) numbers.push(number);
  }
  return numbers;
}
