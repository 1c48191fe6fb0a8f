import diffSequences from 'diff-sequences';

export type Mark = ' ' | '+' | '-';

export interface DiffLine {
  mark: Mark;
  text: string;
}

/** Past this many pairs of differing lines, a diff would hold up the index. */
const MAX_PAIRS = 4_000_000;

/** Every line of both sides, with the removed ones before the added ones of each change. */
export function diffLines(before: string[], after: string[]): DiffLine[] {
  const lines: DiffLine[] = [];
  let [old, next] = [0, 0];
  function keep(count: number, oldStart: number, nextStart: number): void {
    for (const text of before.slice(old, oldStart)) lines.push({ mark: '-', text });
    for (const text of after.slice(next, nextStart)) lines.push({ mark: '+', text });
    for (const text of after.slice(nextStart, nextStart + count)) lines.push({ mark: ' ', text });
    [old, next] = [oldStart + count, nextStart + count];
  }

  if (!isRewrite(before, after)) {
    diffSequences(before.length, after.length, (a, b) => before[a] === after[b], keep);
  }
  keep(0, before.length, after.length);
  slideInsertions(lines);
  return lines;
}

/**
 * A function that is added above another may begin as that one does, with `/**` for example. Of the
 * equal ways to mark it, the one that ends on a blank line is what was meant.
 */
function slideInsertions(lines: DiffLine[]): void {
  for (let start = 0, end = 0; start < lines.length; start = end + 1) {
    for (end = start; lines[end]?.mark === '+';) end++;
    const canSlide = (by: number) =>
      lines[start - by]?.mark === ' ' && lines[start - by]?.text === lines[end - by]?.text;
    let by = 0;
    while (end > start && lines[end - by - 1]?.text !== '' && canSlide(by + 1)) by++;
    if (by === 0 || lines[end - by - 1]?.text !== '') continue;
    for (const [at, line] of lines.slice(start - by, end).entries()) {
      line.mark = at < end - start ? '+' : ' ';
    }
  }
}

function isRewrite(before: string[], after: string[]): boolean {
  if (before.length * after.length <= MAX_PAIRS) return false;
  const lacking = (lines: string[], others: Set<string>) =>
    lines.filter((line) => !others.has(line)).length;
  return lacking(before, new Set(after)) * lacking(after, new Set(before)) > MAX_PAIRS;
}

/** The changes of a diff, each with the unchanged lines around it. */
export function hunksOf<Line extends { mark: string }>(lines: Line[], context: number): Line[][] {
  const spans: { from: number; to: number }[] = [];
  for (const [at, { mark }] of lines.entries()) {
    if (mark === ' ') continue;
    const last = spans.at(-1);
    if (last && at - context <= last.to) last.to = at + context + 1;
    else spans.push({ from: Math.max(0, at - context), to: at + context + 1 });
  }
  return spans.map(({ from, to }) => lines.slice(from, to));
}
