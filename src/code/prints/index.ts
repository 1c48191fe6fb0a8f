import { operationsOf, type FileOperation } from '../../clients/tools/edits';
import type { Message, ToolUseBlock } from '../../model/message';
import type { LineCounts } from '../../model/trace';
import { hasTokens, keyOf, keysOf, linesOf, TOKEN_LENGTH, wordsIn } from './keys';
import { knownTextsOf, textsAfter, withoutReturns } from './known-text';
import { diffLines, hunksOf, type DiffLine, type Mark } from './line-diff';

const CONTEXT_LINES = 3;
/** A text past this length is data, whose lines nobody asks about. */
const MAX_TEXT_LENGTH = 1_000_000;
const MAX_REPLACEMENTS = 500;
const ANCHOR_LENGTH = 5 * TOKEN_LENGTH;
const LINES_PER_ANCHOR = 3;
const HUNK_BREAK = '\n@\n';

/** The print of an edit that deletes its file. */
export const DELETION = '!';

/** A print is an edit's diff with keys in place of lines. It is all that the index keeps of it. */
export interface FilePrint {
  path: string;
  print: string;
}

/**
 * `~` marks an added line that may be only a part of its line in the file, and `=` a line whose key
 * stayed the same, in an edit that changed no more than that.
 */
export interface PrintLine {
  mark: Mark | '~' | '=';
  text: string;
}

/** Makes the prints of the tool uses of one reply, given in order. */
export class Printer {
  private readonly known = new Map<string, string[]>();

  constructor(private readonly messages: readonly Message[]) {}

  printsOf({ input }: ToolUseBlock): FilePrint[] {
    return operationsOf(input).flatMap((operation) => {
      const { kind, path, movedTo = path, before, after } = operation;
      if (kind === 'delete') return { path, print: DELETION };
      if (before.length + after.length > MAX_TEXT_LENGTH) return [];
      const diffs = kind === 'patch' ? diffsOfPatch(operation) : this.diffsOf(operation);
      const print = printOf(diffs) || printOf([reformattedLinesOf(operation)]);
      return print === '' ? [] : { path: movedTo, print };
    });
  }

  private diffsOf(operation: FileOperation): PrintLine[][] {
    const { kind, path, before, after } = operation;
    const texts = this.known.get(path) ?? knownTextsOf(this.messages, path);
    this.known.set(path, textsAfter(texts, operation));
    if (kind === 'write') return [diffOfWrite(texts, keysOf(after))];
    const text = texts.find((known) => before !== '' && known.includes(withoutReturns(before)));
    return text === undefined ? [bareDiffOf(operation)] : diffsInPlace(text, operation);
  }
}

/** The lines of an edit's own diff. None where its input does not tell how many it changes. */
export function lineCountsOf({ input }: ToolUseBlock): LineCounts | undefined {
  const operations = operationsOf(input);
  const isUntold = ({ kind, before, after }: FileOperation) =>
    kind === 'delete' || kind === 'replace-all' || before.length + after.length > MAX_TEXT_LENGTH;
  if (operations.length === 0 || operations.some(isUntold)) return undefined;
  const lines = operations.flatMap(({ before, after }) => {
    return diffLines(linesOf(before), linesOf(after));
  });
  const count = (sought: Mark) => lines.filter(({ mark }) => mark === sought).length;
  return { added: count('+'), removed: count('-') };
}

export function printOf(diffs: PrintLine[][]): string {
  const hunks = diffs.flatMap((diff) => hunksOf(diff, CONTEXT_LINES));
  return hunks.map((hunk) => hunk.map(({ mark, text }) => mark + text).join('\n')).join(HUNK_BREAK);
}

export function hunksIn(print: string): PrintLine[][] {
  if (print === DELETION || print === '') return [];
  return print.split(HUNK_BREAK).map((hunk) => {
    return hunk.split('\n').map((line) => ({ mark: line[0] as Mark, text: line.slice(1) }));
  });
}

export function isAdded({ mark }: PrintLine): boolean {
  return mark === '+' || mark === '~';
}

/** The starts of the telling lines of a text, by which an edit is found under another file's name. */
export function anchorsIn(keys: readonly string[]): string[] {
  return keys.map((key) => key.slice(0, ANCHOR_LENGTH)).filter((anchor) => wordsIn(anchor) >= 3);
}

/** Some from all through an edit, since any part of it may be moved. Spaces divide them. */
export function anchorsOf(print: string): string {
  const lines = hunksIn(print)
    .flat()
    .filter(({ mark }) => mark !== '-');
  const anchors = anchorsIn(lines.map(({ text }) => text));
  return anchors.filter((_, at) => at % LINES_PER_ANCHOR === 0).join(' ');
}

/** A patch holds whole lines, and brings its own context. */
export function partsOfPatch({ before, after }: FileOperation): [string[], string[]][] {
  const split = (text: string) => text.split(/^@@.*\n/m).map(linesOf);
  const afters = split(after);
  return split(before).map((lines, at) => [lines, afters[at] ?? []]);
}

function diffsOfPatch(operation: FileOperation): DiffLine[][] {
  return partsOfPatch(operation).map(([before, after]) => {
    return diffLines(before.map(keyOf), after.map(keyOf));
  });
}

function reformattedLinesOf({ before, after }: FileOperation): PrintLine[] {
  const kept = new Set(linesOf(after));
  const keys = linesOf(before)
    .filter((line) => !kept.has(line))
    .map(keyOf);
  return keys.filter(hasTokens).map((text) => ({ mark: '=', text }));
}

/** A line is not new if it was in any part of the file that the agent saw. */
function diffOfWrite(texts: string[], keys: string[]): DiffLine[] {
  const [diff = diffLines([], keys), ...others] = texts
    .toReversed()
    .map((text) => diffLines(keysOf(text), keys));
  const written = (lines: DiffLine[]) => lines.filter(({ mark }) => mark !== '-');
  for (const other of others.map(written)) {
    for (const [at, line] of written(diff).entries()) {
      if (other[at]?.mark === ' ') line.mark = ' ';
    }
  }
  return diff;
}

/** Widens each replacement to whole lines, and adds those around them. */
function diffsInPlace(text: string, operation: FileOperation): DiffLine[][] {
  const before = withoutReturns(operation.before);
  const unchanged = (lines: string[]) =>
    lines.map((line): DiffLine => ({ mark: ' ', text: keyOf(line) }));
  const diffs: DiffLine[][] = [];
  for (let at = text.indexOf(before); at >= 0 && diffs.length < MAX_REPLACEMENTS;) {
    const start = at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
    const end = text.indexOf('\n', at + before.length - 1) + 1 || text.length;
    const old = text.slice(start, end);
    const [changed = ''] = textsAfter([old], operation);
    diffs.push([
      ...unchanged(linesAbove(text, start)),
      ...diffLines(keysOf(old), keysOf(changed)),
      ...unchanged(text.slice(end).split('\n', CONTEXT_LINES)),
    ]);
    at = operation.kind === 'replace-all' ? text.indexOf(before, end) : -1;
  }
  return diffs;
}

function linesAbove(text: string, start: number): string[] {
  let from = start;
  for (let count = 0; count < CONTEXT_LINES && from > 0; count++) {
    from = from < 2 ? 0 : text.lastIndexOf('\n', from - 2) + 1;
  }
  return linesOf(text.slice(from, start));
}

/** Where the file is not known, a replacement that starts with no indentation may start mid-line. */
function bareDiffOf({ before, after }: FileOperation): PrintLine[] {
  const diff: PrintLine[] = diffLines(keysOf(before), keysOf(after));
  const first = diff.find(({ mark }) => mark !== '-');
  const isWholeLine = before === '' || /^\s/.test(before) || /[;{}\n]$/.test(before);
  if (first?.mark === '+' && !isWholeLine) first.mark = '~';
  return diff;
}
