import { labelOf } from '../facts/labels';
import type { PieceKind, Source } from '../model/profile';
import type { Agent, Call } from '../model/trace';
import type { EpochMs } from '../model/units';
import type { CallRows } from '../trace/call-rows';
import type { PlacedToolCall } from '../trace/tool-calls';
import type { ProfileFold, Reading } from './fold';
import type { Piece } from './piece';
import { Sizes, type Measure } from './sizes';

/** A call with what was read of it and the size of its context. */
export interface MeasuredCall extends Measure {
  call: Call;
  reading: Reading;
  startedAt: EpochMs;
  /** Its place among its agent's steps, from 1. Other calls share that of the step before. */
  step: number;
  /** The last call with a count whose history this one continues. */
  previous: MeasuredCall | null;
  /** Its prompt took the place of earlier turns. */
  rewinds: boolean;
  /** Its agent compacted between the two. */
  followsCompaction: boolean;
}

export function isCompaction({ call, reading }: Pick<MeasuredCall, 'call' | 'reading'>): boolean {
  return call.kind === 'compaction' || reading.meter?.pass.kind === 'compaction';
}

/** An edited history continues the step before the edit, but the latest step is what it rewrote. */
function closerOf(
  { pieces }: Reading,
  continued: MeasuredCall | null,
  latest: MeasuredCall | undefined,
) {
  if (!continued || !latest || latest === continued) return continued;
  const carried = new Set(pieces);
  const overlap = ({ reading }: MeasuredCall) =>
    reading.pieces.concat(reading.replyPieces).filter((piece) => carried.has(piece)).length;
  return overlap(latest) > overlap(continued) ? latest : continued;
}

/** A session with its contexts measured: what attribution and every finding start from. */
export class MeasuredSession {
  readonly calls: MeasuredCall[] = [];
  readonly toolCalls: PlacedToolCall[];
  readonly pieces: readonly Piece[];
  readonly usedServers: ReadonlySet<string>;
  readonly sizes: Sizes;
  private readonly byId = new Map<string | null, MeasuredCall>();
  private readonly toolCallOfPiece = new Map<Piece, PlacedToolCall>();
  private readonly results = new Map<PlacedToolCall, Piece>();

  /** `calls` are in order of start, and `fold` has had them all. */
  constructor(
    readonly agents: Agent[],
    calls: CallRows[],
    fold: ProfileFold,
  ) {
    this.toolCalls = calls
      .toSorted((first, second) => first.facts.endedAt - second.facts.endedAt)
      .flatMap(({ toolCalls }) => toolCalls);
    this.pieces = [...fold.pieces];
    this.usedServers = fold.usedServers;
    this.sizes = new Sizes(this.pieces);
    this.place(calls, fold.readings);
    this.linkResults();
  }

  call(id: string | null): MeasuredCall | undefined {
    return this.byId.get(id);
  }

  resultOf(toolCall: PlacedToolCall): Piece | undefined {
    return this.results.get(toolCall);
  }

  agentName(agentId: string): string {
    return this.agents.find(({ id }) => id === agentId)?.name ?? 'main';
  }

  /** A result is told under the call that asked for it. */
  sourceOf(piece: Piece, firstCarrier = this.call(piece.callId)): Source<PieceKind> {
    const toolCall = this.toolCallOfPiece.get(piece);
    const bringer = this.call(toolCall?.callId ?? null) ?? firstCarrier;
    return {
      kind: piece.kind,
      group: piece.group ?? toolCall?.name ?? null,
      name: piece.name ?? (toolCall?.target ? labelOf(toolCall.target) : null),
      callId: bringer?.call.id ?? piece.callId,
      step: bringer?.step ?? 1,
      toolCallId: toolCall?.id ?? null,
    };
  }

  private place(calls: CallRows[], readings: ReadonlyMap<string, Reading>): void {
    const steps = new Map<string, number>();
    const latestSteps = new Map<string, MeasuredCall>();
    const compactedAt = new Map<string, EpochMs>();
    for (const { call, rewinds } of calls) {
      const reading = readings.get(call.id);
      if (!reading) continue;
      const { agentId, kind } = call;
      if (kind === 'step') steps.set(agentId, (steps.get(agentId) ?? 0) + 1);
      const before = this.call(reading.continues ?? call.previousCallId) ?? null;
      const continued = before?.reading.reportedTokens === null ? before.previous : before;
      const previous = closerOf(reading, continued, latestSteps.get(agentId));
      const ratio = this.sizes.settle(
        reading,
        previous?.call.model === call.model ? previous : null,
      );
      const { startedAt } = reading.facts;
      const measured: MeasuredCall = {
        call,
        reading,
        startedAt,
        step: steps.get(agentId) ?? 1,
        previous,
        rewinds,
        followsCompaction: !!previous && (compactedAt.get(agentId) ?? -1) >= previous.startedAt,
        ...this.sizes.measure(reading, ratio),
      };
      if (isCompaction(measured) && call.outcome === 'ok') compactedAt.set(agentId, startedAt);
      if (kind === 'step' && reading.reportedTokens !== null) latestSteps.set(agentId, measured);
      this.calls.push(measured);
      this.byId.set(call.id, measured);
    }
    // A call with no count may hold pieces that a later one settled.
    for (const measured of this.calls) {
      if (measured.reading.reportedTokens !== null) continue;
      Object.assign(measured, this.sizes.measure(measured.reading, measured.ratio));
    }
  }

  private linkResults(): void {
    const placeKey = (callId: string | null, place: number[] | null) =>
      `${callId} ${String(place)}`;
    const byPlace = new Map(
      this.toolCalls.map((it) => [placeKey(it.resultCallId, it.resultPlace), it]),
    );
    const byId = new Map(this.toolCalls.map((it) => [it.id, it]));
    for (const piece of this.pieces) {
      if (piece.toolUseId === undefined) continue;
      const toolCall =
        byPlace.get(placeKey(piece.callId, piece.place)) ?? byId.get(piece.toolUseId ?? '');
      if (!toolCall) continue;
      // A client may later replace a result with a stub under the same id, which is not the result.
      if (piece.result && this.results.has(toolCall)) continue;
      this.toolCallOfPiece.set(piece, toolCall);
      if (piece.result) this.results.set(toolCall, piece);
    }
  }
}

export function usedCache({ reading }: MeasuredCall): boolean {
  const usage = reading.meter?.pass.usage;
  return !!usage && usage.cacheRead + usage.cacheWrite > 0;
}
