/** A stretch of text that looks the same throughout. */
export interface Run {
  text: string;
  className?: string;
  style?: string;
  /** Part of the phrase that the user is looking for. */
  isFound?: boolean;
  /** A word that the other side of a diff lacks. */
  isChanged?: boolean;
}

export type Range = [start: number, end: number];

/** More marks than these in one text would only be slow. */
const MOST_MARKS = 1000;

export function rangesOf(text: string, pattern: RegExp | null): Range[] {
  const ranges: Range[] = [];
  for (const { 0: match, index } of pattern ? text.matchAll(new RegExp(pattern, 'giu')) : []) {
    if (ranges.push([index, index + match.length]) === MOST_MARKS) break;
  }
  return ranges;
}

/** Cuts the runs at the ends of the ranges, which are in order, and gives `look` to what is inside. */
export function overlay(runs: Run[], ranges: Range[], look: Partial<Run>): Run[] {
  if (ranges.length === 0) return runs;
  const cuts = ranges.flat();
  const result: Run[] = [];
  let [position, cutsPassed] = [0, 0];
  for (const run of runs) {
    const [start, end] = [position, position + run.text.length];
    while (position < end) {
      while ((cuts[cutsPassed] ?? Infinity) <= position) cutsPassed++;
      const until = Math.min(end, cuts[cutsPassed] ?? Infinity);
      const text = run.text.slice(position - start, until - start);
      result.push({ ...run, ...(cutsPassed % 2 === 1 ? look : {}), text });
      position = until;
    }
  }
  return result;
}

export function markFound(runs: Run[], pattern: RegExp | null): Run[] {
  if (!pattern) return runs;
  return overlay(runs, rangesOf(runs.map(({ text }) => text).join(''), pattern), { isFound: true });
}

export function splitLines(runs: Run[]): Run[][] {
  const lines: Run[][] = [[]];
  for (const run of runs) {
    for (const [at, text] of run.text.split('\n').entries()) {
      if (at > 0) lines.push([]);
      if (text !== '') lines.at(-1)?.push({ ...run, text });
    }
  }
  return lines;
}

function nodeOf({ text, className = '', style, isFound, isChanged }: Run): Node {
  if (!className && !style && !isFound && !isChanged) return new Text(text);
  const node = document.createElement(isFound ? 'mark' : 'span');
  node.className = isChanged ? `${className} changed` : className;
  if (style) node.style.cssText = style;
  node.textContent = text;
  return node;
}

/** Built by hand, since a file has thousands of runs and none of them changes by itself. */
export function elementOf(tag: string, className: string, runs: Run[]): HTMLElement {
  const element = Object.assign(document.createElement(tag), { className });
  for (const run of runs) element.append(nodeOf(run));
  return element;
}
