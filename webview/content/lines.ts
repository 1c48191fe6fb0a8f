import { type ChangeObject, diffArrays, diffWordsWithSpace } from 'diff';
import { SECOND, type Ms } from '../../src/model/units';
import type { Range, Run } from './runs';

/** One line of a document or a diff. */
export interface Line {
  kind: 'same' | 'added' | 'removed';
  /** Its number in a document, or on each side of a diff. */
  numbers: (number | null)[];
  text: string;
  /** Its text in colour. */
  runs?: Run[];
  /** The line that it replaces, or that replaces it. */
  counterpart?: string;
}

/** Unchanged lines, kept out of sight until they are asked for. */
export interface Fold {
  kind: 'fold';
  lines: Line[];
}

const CONTEXT_LINES = 3;
const SMALLEST_FOLD = 4;
const LINES_TIMEOUT: Ms = 2 * SECOND;
/** Lines that differ in more words than this are different lines, and marks would only be noise. */
const MOST_CHANGED_WORDS = 60;
const MOST_CHANGED_SHARE = 0.7;

function split(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function documentLines(text: string): Line[] {
  return split(text).map((line, index) => ({ kind: 'same', numbers: [index + 1], text: line }));
}

function folded(lines: Line[], isFirst: boolean, isLast: boolean): (Line | Fold)[] {
  const start = isFirst ? 0 : CONTEXT_LINES;
  const end = lines.length - (isLast ? 0 : CONTEXT_LINES);
  if (end - start < SMALLEST_FOLD) return lines;
  const fold: Fold = { kind: 'fold', lines: lines.slice(start, end) };
  return [...lines.slice(0, start), fold, ...lines.slice(end)];
}

function changesBetween(before: string[], after: string[]): ChangeObject<string[]>[] {
  return (
    diffArrays(before, after, { timeout: LINES_TIMEOUT }) ?? [
      { value: before, count: before.length, added: false, removed: true },
      { value: after, count: after.length, added: true, removed: false },
    ]
  );
}

export function diffLines(before: string, after: string): (Line | Fold)[] {
  const changes = changesBetween(split(before), split(after));
  let [oldNumber, newNumber] = [0, 0];
  return changes.flatMap(({ value, added, removed }, index) => {
    const neighbour = changes[added ? index - 1 : index + 1];
    const counterparts = neighbour?.added || neighbour?.removed ? neighbour.value : [];
    const lines = value.map((text, offset): Line => {
      const numbers = [added ? null : ++oldNumber, removed ? null : ++newNumber];
      if (!added && !removed) return { kind: 'same', numbers, text };
      return {
        kind: added ? 'added' : 'removed',
        numbers,
        text,
        counterpart: counterparts[offset],
      };
    });
    return added || removed ? lines : folded(lines, index === 0, index === changes.length - 1);
  });
}

/** Where a line has words that its counterpart lacks. */
export function changedRanges({ text, counterpart }: Line): Range[] {
  const options = { maxEditLength: MOST_CHANGED_WORDS };
  const parts = counterpart ? diffWordsWithSpace(counterpart, text, options) : undefined;
  const ranges: Range[] = [];
  let end = 0;
  for (const { value, added } of parts?.filter(({ removed }) => !removed) ?? []) {
    end += value.length;
    if (added) ranges.push([end - value.length, end]);
  }
  const changed = ranges.reduce((sum, [from, to]) => sum + to - from, 0);
  return changed > text.length * MOST_CHANGED_SHARE ? [] : ranges;
}
