import { groupBy } from '../../util/group-by';
import type { Piece } from '../piece';
import type { MeasuredCall, MeasuredSession } from '../session';
import type { Digest, DigestAgent } from './digest';
import type { SubjectTable } from './subject-table';

const NONE = -1;
/** Sizes are estimates, and whole decimals keep a stored digest small. */
const SIZE_STEPS = 10;

/** A prompt, in the table's numbers. */
export interface Placed {
  agent: number;
  runs: number[];
  tokens: number;
  /** The subjects that the user called on in it, without a tool. */
  uses: number[];
}

/** Numbers the pieces of a session agent by agent. */
export class PieceTable {
  readonly pieces: Digest['pieces'] = { tokens: [], subject: [] };
  readonly results = new Map<string, number[]>();
  readonly agents: DigestAgent[] = [];
  readonly placed = new Map<MeasuredCall, Placed>();
  /** By a piece's index, its number for the agent at hand. */
  private readonly numbers: Int32Array;
  /** By a piece's index, the count of steps at the last one that carried it. */
  private readonly lastSteps: Int32Array;
  private stepCount = 0;
  private readonly counted = new Set<Piece>();

  constructor(
    private readonly session: MeasuredSession,
    private readonly subjects: SubjectTable,
  ) {
    this.numbers = new Int32Array(session.pieces.length);
    this.lastSteps = new Int32Array(session.pieces.length);
  }

  /** Steps go first, so that what only a side call carried breaks none of their runs. */
  addAgent(calls: [MeasuredCall, ...MeasuredCall[]]): void {
    const isStep = ({ call }: MeasuredCall) => call.kind === 'step';
    const first = calls.find(isStep) ?? calls[0];
    const from = this.pieces.tokens.length;
    this.numbers.fill(NONE);
    for (const measured of calls.filter(isStep)) this.place(measured);
    for (const measured of calls.filter((it) => !isStep(it))) this.place(measured);

    const type = this.subjects.typeOf(first);
    const opening = openingOf(first);
    if (type === undefined && !this.agents.some(({ name }) => name === 'main')) {
      for (const [at, piece] of opening.entries()) {
        const [subject = NONE, tokens = 0] = [
          this.pieces.subject[from + at],
          this.pieces.tokens[from + at],
        ];
        if (!piece.isUse) this.subjects.addStanding(subject, piece, tokens * first.scale);
      }
    }
    this.agents.push({
      name: type ?? 'main',
      model: usualModelOf(calls.filter(isStep)) ?? first.call.model,
      opening: [from, from + opening.length],
      subject: type === undefined ? NONE : this.subjects.ofRest('system', first),
    });
  }

  private place(measured: MeasuredCall): void {
    const placed: Placed = { agent: this.agents.length, runs: [], tokens: 0, uses: [] };
    const { runs } = placed;
    const { numbers, lastSteps } = this;
    const { tokens } = this.pieces;
    const step = measured.call.kind === 'step' ? ++this.stepCount : NONE;
    let [end, sum] = [NONE, 0];
    for (const piece of measured.reading.pieces) {
      const { index } = piece;
      let number = numbers[index] ?? NONE;
      // What comes back after a compaction is numbered anew, or it would break the runs for good.
      const isBack = step !== NONE && lastSteps[index] !== step - 1;
      if (number === NONE || isBack) number = this.add(piece, measured, placed);
      if (step !== NONE) lastSteps[index] = step;
      if (number !== end) runs.push(number, number);
      end = number + 1;
      runs[runs.length - 1] = end;
      sum += tokens[number] ?? 0;
    }
    placed.tokens = sum;
    this.placed.set(measured, placed);
  }

  private add(piece: Piece, carrier: MeasuredCall, { uses }: Placed): number {
    const subject = this.subjects.ofPiece(piece, carrier);
    const number = this.pieces.subject.push(subject) - 1;
    const steps = Math.max(1, Math.round(this.session.sizes.of(piece) * SIZE_STEPS));
    this.pieces.tokens.push(steps / SIZE_STEPS);
    this.numbers[piece.index] = number;
    if (piece.result && piece.group !== null) {
      const results = this.results.get(piece.group) ?? [];
      this.results.set(piece.group, results);
      results.push(number);
    }
    // A tool use counts in the call that wrote it, and a fork repeats its parent's history.
    if (piece.isUse && !piece.fromModel && !this.counted.has(piece)) {
      this.counted.add(piece);
      uses.push(subject);
    }
    return number;
  }
}

function usualModelOf(steps: MeasuredCall[]): string | null | undefined {
  const byModel = [...groupBy(steps, ({ call }) => call.model)];
  return byModel.sort(([, first], [, second]) => second.length - first.length)[0]?.[0];
}

function openingOf({ reading: { pieces } }: MeasuredCall): Piece[] {
  const firstReply = pieces.findIndex(({ fromModel }) => fromModel);
  return firstReply < 0 ? pieces : pieces.slice(0, firstReply);
}
