import { DAY, HOUR, MINUTE, SECOND, type EpochMs, type Ms } from '../../../../src/model/units';
import { memo } from '../../../core/collections';
import { spanOf, type Span, type Trace } from '../trace';

/** A quiet stretch longer than this is folded. */
const IDLE_GAP: Ms = 30 * SECOND;
/** A tool's time counts as work up to this. Past it, it is most likely a wait for approval. */
const LONGEST_TOOL: Ms = 5 * MINUTE;
/** The width of one fold, and of all together, as shares of the time that is not folded. */
const FOLD_SHARE = 0.02;
const ALL_FOLDS_SHARE = 0.15;

const TICK_STEPS: Ms[] = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 6, 12].map((count) => count * HOUR),
];

/** A stretch of time, and the stretch of the axis that it takes. */
export interface Segment extends Span {
  from: number;
  to: number;
  folded: boolean;
}

function busyStretches(spans: Span[]): Span[] {
  const stretches: Span[] = [];
  for (const { start, end } of spans.toSorted((first, second) => first.start - second.start)) {
    const last = stretches.at(-1);
    if (last && start - last.end <= IDLE_GAP) last.end = Math.max(last.end, end);
    else stretches.push({ start, end });
  }
  return stretches;
}

/** Maps time to positions, which are milliseconds with the idle gaps squeezed. */
export class Axis {
  readonly segments: Segment[] = [];
  readonly start: EpochMs;
  readonly length: number;

  constructor(busy: Span[]) {
    const stretches = busyStretches(busy);
    const busyMs = stretches.reduce((sum, { start, end }) => sum + end - start, 0);
    const foldLength = Math.max(
      1,
      busyMs * Math.min(FOLD_SHARE, ALL_FOLDS_SHARE / stretches.length),
    );
    for (const stretch of stretches) {
      const last = this.segments.at(-1);
      if (last) this.append({ start: last.end, end: stretch.start }, foldLength);
      this.append(stretch, Infinity);
    }
    this.start = this.segments[0]?.start ?? 0;
    this.length = Math.max(1, this.segments.at(-1)?.to ?? 0);
  }

  positionOf(time: EpochMs): number {
    const segment = this.lastSegment(({ start }) => start <= time);
    if (!segment) return 0;
    if (time >= segment.end) return segment.to;
    const share = (time - segment.start) / (segment.end - segment.start);
    return segment.from + share * (segment.to - segment.from);
  }

  timeAt(position: number): EpochMs {
    const segment = this.lastSegment(({ from }) => from <= position);
    if (!segment) return this.start;
    if (position >= segment.to) return segment.end;
    const share = (position - segment.from) / (segment.to - segment.from);
    return segment.start + share * (segment.end - segment.start);
  }

  /** Round times between two positions, at least `spacing` apart on the axis. */
  ticks(from: number, to: number, spacing: number): EpochMs[] {
    const step = TICK_STEPS.find((size) => size >= spacing) ?? DAY * Math.ceil(spacing / DAY);
    const ticks: EpochMs[] = [];
    for (let position = from; position < to;) {
      const tick = this.start + Math.ceil((this.timeAt(position) - this.start) / step) * step;
      const segment = this.lastSegment(({ start }) => start <= tick);
      const at = this.positionOf(tick);
      // Past the end of the axis, and on one of no length, time stands still.
      if (at >= to || tick === ticks.at(-1)) break;
      if (segment?.folded) position = Math.max(segment.to, position + spacing / 10);
      else {
        ticks.push(tick);
        position = at + spacing;
      }
    }
    return ticks;
  }

  private append(span: Span, longest: number): void {
    const from = this.segments.at(-1)?.to ?? 0;
    const length = span.end - span.start;
    this.segments.push({
      ...span,
      from,
      to: from + Math.min(length, longest),
      folded: length > longest,
    });
  }

  private lastSegment(holds: (segment: Segment) => boolean): Segment | undefined {
    let low = 0;
    let high = this.segments.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const segment = this.segments[middle];
      if (segment && holds(segment)) low = middle + 1;
      else high = middle;
    }
    return this.segments[low - 1];
  }
}

export const axisOf = memo((trace: Trace, now: EpochMs): Axis => {
  const until = ({ start, end }: Span, limit: Ms) => {
    const reached = end === Infinity ? Math.max(start, now) : end;
    return { start, end: Math.min(reached, start + limit) };
  };
  const tools = [...trace.toolCalls.values()];
  const busy = [
    ...[...trace.calls.values()].map((call) => until(call, Infinity)),
    ...tools.map((tool) => until(tool, LONGEST_TOOL)),
  ];
  const { end } = spanOf(tools.map((tool) => until(tool, Infinity)));
  return new Axis(tools.length > 0 ? [...busy, { start: end, end }] : busy);
});
