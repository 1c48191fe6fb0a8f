import { groupBy } from '../util/group-by';
import { hasTokens, TOKEN_LENGTH, wordsIn } from './prints/keys';

/** A line that stands this often in a text says nothing of where a run starts. */
const MAX_STARTS = 64;
const OPENING_LENGTH = 4 * TOKEN_LENGTH;

/** The lines of a text that hold tokens. Runs pass over the others. */
export class TokenLines {
  readonly keys: string[] = [];
  /** Where each stands among all the lines. */
  readonly places: number[] = [];

  constructor(readonly all: readonly string[]) {
    for (const [place, key] of all.entries()) {
      if (!hasTokens(key)) continue;
      this.keys.push(key);
      this.places.push(place);
    }
  }

  /** Whether a blank line, or the start or the end of all, comes just before a line. */
  hasBreakBefore(at: number): boolean {
    const [above, place] = [this.places[at - 1], this.places[at]];
    return above === undefined || place === undefined || this.all.slice(above, place).includes('');
  }

  /** The first few tokens from a line on, which are the same however the lines are wrapped. */
  openingAt(at: number): string {
    let opening = '';
    while (opening.length < OPENING_LENGTH && at < this.keys.length)
      opening += this.keys[at++] ?? '';
    return opening.slice(0, OPENING_LENGTH);
  }
}

/** Lines of a hunk and of a text that hold the same tokens. It is one of each, unless they were rewrapped. */
export interface Pair {
  inHunk: number;
  hunkLines: number;
  inText: number;
  textLines: number;
}

/** Pairs that follow one another on both sides. */
export interface Run {
  pairs: Pair[];
  words: number;
  /** The pairs that hold any word. */
  wordedLines: number;
}

/** Finds the stretches of a hunk that stand in one text. */
export class RunFinder {
  private readonly byKey: Map<string, number[]>;
  private readonly byOpening: Map<string, number[]>;

  constructor(readonly text: TokenLines) {
    const lines = [...text.keys.keys()];
    this.byKey = groupBy(lines, (at) => text.keys[at] ?? '');
    this.byOpening = groupBy(lines, (at) => text.openingAt(at));
  }

  countOf(key: string): number {
    return this.byKey.get(key)?.length ?? 0;
  }

  runsOf(hunk: TokenLines): Run[] {
    const runs: Run[] = [];
    const seen = new Set<number>();
    let isWhole = false;
    const idOf = (inHunk: number, inText: number) => inHunk * this.text.keys.length + inText;
    for (const [inHunk, key] of hunk.keys.entries()) {
      if (wordsIn(key) === 0) continue;
      if (isWhole) break;
      for (const starts of [this.byKey.get(key), this.byOpening.get(hunk.openingAt(inHunk))]) {
        for (const inText of starts && starts.length <= MAX_STARTS ? starts : []) {
          const run = seen.has(idOf(inHunk, inText)) ? null : this.runFrom(hunk, inHunk, inText);
          if (!run) continue;
          for (const pair of run.pairs) seen.add(idOf(pair.inHunk, pair.inText));
          runs.push(run);
          isWhole ||= run.pairs.length === hunk.keys.length;
        }
      }
    }
    return runs;
  }

  private runFrom(hunk: TokenLines, inHunk: number, inText: number): Run | null {
    if (!this.pairAt(hunk, inHunk, inText)) return null;
    // Beyond a blank line, a `}` or a `/**` may be that of any other function.
    while (
      !this.text.hasBreakBefore(inText) &&
      hunk.keys[inHunk - 1] === this.text.keys[inText - 1]
    ) {
      inHunk--;
      inText--;
    }
    const run: Run = { pairs: [], words: 0, wordedLines: 0 };
    for (let pair; (pair = this.pairAt(hunk, inHunk, inText));) {
      const words = wordsIn(hunk.keys.slice(inHunk, inHunk + pair.hunkLines).join(''));
      if (words === 0 && this.isStray(hunk, pair)) break;
      run.pairs.push(pair);
      run.words += words;
      run.wordedLines += Math.sign(words);
      inHunk += pair.hunkLines;
      inText += pair.textLines;
    }
    return run;
  }

  private isStray(hunk: TokenLines, { inHunk, hunkLines, inText, textLines }: Pair): boolean {
    const isLast = inHunk + hunkLines === hunk.keys.length;
    const goesOn = isLast || this.pairAt(hunk, inHunk + hunkLines, inText + textLines) !== null;
    return !goesOn && this.text.hasBreakBefore(inText);
  }

  /** Takes lines from whichever side is behind, until both end at the same token. */
  private pairAt(hunk: TokenLines, inHunk: number, inText: number): Pair | null {
    const pair = { inHunk, hunkLines: 1, inText, textLines: 1 };
    let written = hunk.keys[inHunk];
    let found = this.text.keys[inText];
    while (written !== undefined && found !== undefined) {
      if (written === found) return pair;
      if (found.startsWith(written)) {
        found = found.slice(written.length);
        written = hunk.keys[inHunk + pair.hunkLines++];
      } else if (written.startsWith(found)) {
        written = written.slice(found.length);
        found = this.text.keys[inText + pair.textLines++];
      } else {
        return null;
      }
    }
    return null;
  }
}
