import type { Tokens } from '../model/units';
import { promptTokens } from '../model/usage';
import { startsWith, type Piece } from './piece';
import type { Reading } from './fold';

/** Outside these, a count holds something other than the text: a hidden tool, stripped reasoning. */
const LEAST_RATIO = 0.4;
const GREATEST_RATIO = 2.5;
/** The framing of a few messages, which outweighs the text of short ones. */
const FRAMING: Tokens = 200;

export interface Measure {
  /** The size of the whole prompt. */
  tokens: Tokens;
  /** Turns the sizes of its pieces into ones that add up to `tokens`. */
  scale: number;
  /** Real tokens for each estimated one, as far as the thread has shown. */
  ratio: number;
}

export interface Earlier extends Measure {
  reading: Reading;
}

function estimateOf(pieces: readonly Piece[]): Tokens {
  return pieces.reduce((sum, { estimate }) => sum + estimate, 0);
}

/** The size of each piece, settled by the first call that carries it and has a count. */
export class Sizes {
  private readonly tokens: Float64Array;
  private readonly settled: Uint8Array;

  constructor(pieces: readonly Piece[]) {
    this.tokens = Float64Array.from(pieces, ({ estimate }) => estimate);
    this.settled = new Uint8Array(pieces.length);
  }

  of({ index }: Piece): Tokens {
    return this.tokens[index] ?? 0;
  }

  sum(pieces: readonly Piece[]): Tokens {
    let sum = 0;
    for (const piece of pieces) sum += this.of(piece);
    return sum;
  }

  /** `earlier` is the last counted call of the thread, on the same model. */
  settle({ pieces, reportedTokens }: Reading, earlier: Earlier | null): number {
    const ratio = earlier?.ratio ?? 1;
    if (reportedTokens === null) return ratio;
    if (earlier && startsWith(pieces, earlier.reading.pieces)) {
      this.shareGrowth(
        pieces.slice(earlier.reading.pieces.length),
        reportedTokens - earlier.tokens,
        ratio,
      );
      return ratio;
    }
    const unseen = pieces.find(({ kind }) => kind === 'unseen');
    const shown = reportedTokens / estimateOf(pieces);
    const likely = !unseen && shown >= LEAST_RATIO && shown <= GREATEST_RATIO ? shown : ratio;
    if (unseen) this.set([unseen], Math.max(1, reportedTokens - likely * estimateOf(pieces)));
    this.set(pieces, likely);
    return likely;
  }

  measure({ pieces, reportedTokens, meter }: Reading, ratio: number): Measure {
    const sum = this.sum(pieces);
    // A count that is a sum over passes still bounds the prompt.
    const bound = meter ? promptTokens(meter.pass.usage) : 0;
    const tokens = reportedTokens ?? Math.min(Math.round(sum), bound || Infinity);
    return { tokens, scale: sum > 0 ? tokens / sum : 1, ratio };
  }

  /** What a call added to the one before it is as large as the difference of their counts. */
  private shareGrowth(added: Piece[], growth: Tokens, ratio: number): void {
    const fresh = added.filter(({ index }) => !this.settled[index]);
    const left = growth - (this.sum(added) - this.sum(fresh));
    const opaque = fresh.filter((piece) => piece.opaque);
    const estimate = estimateOf(fresh);
    const beyondText = left - ratio * (estimate - estimateOf(opaque));
    const isLikely = left >= LEAST_RATIO * estimate && left <= GREATEST_RATIO * estimate + FRAMING;
    if (opaque.length > 0 && beyondText > 0 && !(isLikely && isMostlyText(fresh))) {
      this.set(opaque, beyondText / estimateOf(opaque));
      this.set(fresh, ratio);
    } else {
      this.set(fresh, isLikely ? left / estimate : ratio);
    }
  }

  private set(pieces: readonly Piece[], ratio: number): void {
    for (const { index, estimate } of pieces) {
      if (this.settled[index]) continue;
      this.tokens[index] = estimate * ratio;
      this.settled[index] = 1;
    }
  }
}

/** Then an error in the estimate of the text would swamp what little is opaque. */
function isMostlyText(pieces: readonly Piece[]): boolean {
  return estimateOf(pieces.filter(({ opaque }) => opaque)) < estimateOf(pieces) / 10;
}
