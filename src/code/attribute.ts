import { hunksIn, isAdded, type PrintLine } from './prints';
import { hasTokens, holdsTokens, PUNCTUATION, wordsIn } from './prints/keys';
import { RunFinder, TokenLines, type Pair, type Run } from './runs';

/** How far a short line may stand from a line of its hunk that was found. */
const NEIGHBOURHOOD = 3;
/** How many lines may have been put in between the two, or taken out. */
const DRIFTS = [0, 1, -1, 2, -2, 3, 4, 5, 6, 7, 8];

export interface PrintedEdit {
  print: string;
  /** It was made to another file, so only a long stretch shows that its lines were moved here. */
  isForeign?: boolean;
}

/** Who wrote a line. `line` counts the lines of the edit's print, and so names it in any text. */
export interface Claim<Edit> {
  edit: Edit;
  line: number;
}

interface Hunk<Edit> {
  edit: Edit;
  /** The place of its edit in time. */
  order: number;
  /** The lines that it left in the file. */
  lines: (PrintLine & { number: number })[];
  removed: string[];
  tokenLines: TokenLines;
  /** For each of its token lines that was found, the token line of the text. */
  found: Map<number, number>;
  /** A line that was written once is claimed once, so a person's copy of it is theirs. */
  spent: Set<PrintLine>;
}

/** How sure a run is. The surer ones claim their lines first. */
const RANKS = { inPlace: 0, own: 1, foreign: 2, lone: 3 };

/** One text is matched against the edits of several files in turn. */
const finders = new WeakMap<readonly string[], RunFinder>();

/** For each line of a text, given as keys, the edit that wrote it. The edits come oldest first. */
export function attribute<Edit extends PrintedEdit>(
  keys: readonly string[],
  edits: readonly Edit[],
): (Claim<Edit> | undefined)[] {
  return new Attribution(keys, edits.flatMap(hunksOf)).claimAll();
}

function hunksOf<Edit extends PrintedEdit>(edit: Edit, order: number): Hunk<Edit>[] {
  let number = 0;
  return hunksIn(edit.print).map((hunk) => {
    const numbered = hunk.map(({ mark, text }) => ({ mark, text, number: number++ }));
    const lines = numbered.filter(({ mark }) => mark !== '-');
    const removed = hunk.filter(({ mark }) => mark === '-').map(({ text }) => text);
    const tokenLines = new TokenLines(lines.map(({ text }) => text));
    return { edit, order, lines, removed, tokenLines, found: new Map(), spent: new Set() };
  });
}

class Attribution<Edit extends PrintedEdit> {
  private readonly claims: (Claim<Edit> | undefined)[];
  private readonly text: TokenLines;
  private readonly finder: RunFinder;
  /** By key, the last edit that removed such a line. */
  private readonly removedBy = new Map<string, number>();

  constructor(
    keys: readonly string[],
    private readonly hunks: Hunk<Edit>[],
  ) {
    this.claims = keys.map(() => undefined);
    this.finder = finders.get(keys) ?? new RunFinder(new TokenLines(keys));
    finders.set(keys, this.finder);
    this.text = this.finder.text;
    for (const { removed, order } of hunks)
      for (const key of removed) this.removedBy.set(key, order);
  }

  claimAll(): (Claim<Edit> | undefined)[] {
    const newestFirst = this.hunks.filter(({ lines }) => lines.some(isAdded)).reverse();
    for (const { hunk, run } of this.rankedRuns(newestFirst)) {
      // The rest of a run that is mostly taken would be a few common lines in the wrong place.
      const free = run.pairs.filter((pair) => this.isFree(hunk, pair));
      const isTelling = free.some((pair) => wordsIn(hunk.tokenLines.keys[pair.inHunk] ?? '') > 0);
      if (isTelling) for (const pair of free) this.take(hunk, pair);
    }
    for (const hunk of newestFirst) this.claimNeighbours(hunk);
    for (const hunk of newestFirst) this.claimFragment(hunk);
    for (const hunk of newestFirst) this.claimGaps(hunk);
    return this.claims;
  }

  private rankedRuns(hunks: Hunk<Edit>[]) {
    const ranked = hunks.flatMap((hunk) => {
      return this.finder.runsOf(hunk.tokenLines).flatMap((run) => {
        const rank = this.rankOf(hunk, run);
        return rank === null ? [] : { hunk, run, rank };
      });
    });
    // Of two edits that both stand whole, the later wrote over the earlier.
    return ranked.sort((first, second) => {
      const byTime = first.rank === RANKS.inPlace ? second.hunk.order - first.hunk.order : 0;
      return first.rank - second.rank || byTime || second.run.words - first.run.words;
    });
  }

  /** Null for a run that anyone might have typed. */
  private rankOf(hunk: Hunk<Edit>, run: Run): number | null {
    const { pairs, words, wordedLines } = run;
    const { keys } = hunk.tokenLines;
    const isWhole = pairs.reduce((count, pair) => count + pair.hunkLines, 0) === keys.length;
    if (hunk.edit.isForeign) return this.wasMoved(hunk, run) ? RANKS.foreign : null;
    if (wordedLines >= 2 && words >= 4) return isWhole ? RANKS.inPlace : RANKS.own;

    const isUnlikely = pairs.some(({ inHunk }) => {
      const key = keys[inHunk] ?? '';
      const wasRemoved = (this.removedBy.get(key) ?? -1) > hunk.order;
      return wordsIn(key) > 0 && (wasRemoved || this.finder.countOf(key) > 1);
    });
    return !isUnlikely && words >= (isWhole ? 1 : 3) ? RANKS.lone : null;
  }

  /** Code is moved in whole blocks. A few lines in the midst of others are more likely an idiom. */
  private wasMoved({ tokenLines }: Hunk<Edit>, { pairs, words, wordedLines }: Run): boolean {
    const [first, last] = [pairs[0], pairs.at(-1)];
    if (!first || !last) return false;
    const opensBlock =
      tokenLines.hasBreakBefore(first.inHunk) && this.text.hasBreakBefore(first.inText);
    if (!opensBlock) return wordedLines >= 8 && words >= 30;
    const closesBlock = this.text.hasBreakBefore(last.inText + last.textLines);
    return closesBlock ? wordedLines >= 2 && words >= 6 : wordedLines >= 3 && words >= 10;
  }

  private linesOf(hunk: Hunk<Edit>, { inHunk, hunkLines }: Pair) {
    const places = hunk.tokenLines.places.slice(inHunk, inHunk + hunkLines);
    return places.flatMap((place) => hunk.lines[place] ?? []);
  }

  private isFree(hunk: Hunk<Edit>, pair: Pair): boolean {
    if (hunk.found.has(pair.inHunk)) return false;
    const isClaimed = this.claims[this.text.places[pair.inText] ?? -1] !== undefined;
    return !isClaimed || !this.linesOf(hunk, pair).some(isAdded);
  }

  private take(hunk: Hunk<Edit>, pair: Pair): void {
    const { inHunk, hunkLines, inText, textLines } = pair;
    const last = inText + textLines - 1;
    for (let at = 0; at < hunkLines; at++) hunk.found.set(inHunk + at, at === 0 ? inText : last);
    const added = this.linesOf(hunk, pair).find(isAdded);
    if (!added) return;

    const { all, places } = this.text;
    let end = (places[last] ?? 0) + 1;
    // A formatter that wraps a line may leave its closing bracket alone on the last.
    while (textLines > 1 && all[end] === PUNCTUATION) end++;
    for (let place = places[inText] ?? end; place < end; place++) {
      if (all[place] !== '') this.claims[place] ??= { edit: hunk.edit, line: added.number };
    }
  }

  /** A short line, such as a lone `}`, counts where it stands beside others of its hunk as it did. */
  private claimNeighbours(hunk: Hunk<Edit>): void {
    const { found, tokenLines } = hunk;
    // The loop also visits what it adds.
    for (const [from, fromInText] of found) {
      for (let step = -NEIGHBOURHOOD; step <= NEIGHBOURHOOD; step++) {
        const inHunk = from + step;
        const key = tokenLines.keys[inHunk];
        if (key === undefined || found.has(inHunk)) continue;
        if (wordsIn(key) === 0 && isApart(tokenLines, from, inHunk)) continue;
        const drifts = wordsIn(key) > 0 ? DRIFTS : [0];
        const pair = drifts
          .map((drift) => ({
            inHunk,
            hunkLines: 1,
            inText: fromInText + step + Math.sign(step) * drift,
            textLines: 1,
          }))
          .find((near) => this.text.keys[near.inText] === key && this.isFree(hunk, near));
        if (pair) this.take(hunk, pair);
      }
    }
  }

  /** For a replacement within a line, where nothing told what the rest of the line was. */
  private claimFragment(hunk: Hunk<Edit>): void {
    const [fragment] = hunk.lines;
    if (fragment?.mark !== '~' || !hasTokens(fragment.text)) return;
    if (hunk.found.has(0) || hunk.edit.isForeign) return;
    const { all, places } = this.text;
    const holders = places.filter((place) => holdsTokens(all[place] ?? '', fragment.text));
    const isUnique = holders.length === 1 && wordsIn(fragment.text) >= 2;
    for (const place of holders) {
      const undone = all[place]?.replaceAll(fragment.text, hunk.removed[0] ?? '');
      const wasWritten = (earlier: Hunk<Edit>) =>
        earlier.order < hunk.order && earlier.tokenLines.keys.includes(undone ?? '');
      if (this.claims[place] || !(isUnique || this.hunks.some(wasWritten))) continue;
      this.claims[place] = { edit: hunk.edit, line: fragment.number };
    }
  }

  /** Blank lines, and those of punctuation alone, go with the claimed line that they follow or precede. */
  private claimGaps(hunk: Hunk<Edit>): void {
    const { all, places } = this.text;
    for (const step of [1, -1]) {
      for (const [inHunk, inText] of hunk.found) {
        let written = (hunk.tokenLines.places[inHunk] ?? 0) + step;
        let place = (places[inText] ?? 0) + step;
        const own = this.claims[place - step];
        if (own?.edit !== hunk.edit) continue;
        // Pass over the rest of a line that was wrapped.
        while (this.claims[place]?.edit === own.edit && this.claims[place]?.line === own.line)
          place += step;
        for (; ; written += step, place += step) {
          const line = hunk.lines[written];
          if (!line || hasTokens(line.text) || all[place] !== line.text) break;
          if (!isAdded(line) || hunk.spent.has(line) || this.claims[place]) continue;
          hunk.spent.add(line);
          this.claims[place] = { edit: hunk.edit, line: line.number };
        }
      }
    }
  }
}

function isApart(lines: TokenLines, one: number, other: number): boolean {
  for (let at = Math.max(one, other); at > Math.min(one, other); at--) {
    if (lines.hasBreakBefore(at)) return true;
  }
  return false;
}
