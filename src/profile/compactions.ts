import type { Compaction } from '../model/profile';
import { amountOf } from './bands';
import { listPieces } from './make-up';
import { startsWith, type Piece } from './piece';
import { costAt } from './rates';
import { isCompaction, type MeasuredCall, type MeasuredSession } from './session';

/** Some clients send the history to be summarised as one text, so the step before shows it better. */
function holderOfHistory(compaction: MeasuredCall): MeasuredCall {
  const { previous, reading } = compaction;
  return previous && !startsWith(reading.pieces, previous.reading.pieces) ? previous : compaction;
}

/** The order to summarise was never part of the conversation. */
function withoutOrder(pieces: Piece[]): Piece[] {
  const last = pieces.findLastIndex(({ kind, fromModel }) => fromModel || kind === 'result');
  return last < 0 ? pieces : pieces.slice(0, last + 1);
}

function describe(
  session: MeasuredSession,
  compaction: MeasuredCall,
  later: MeasuredCall[],
): Compaction {
  const { call, reading } = compaction;
  const steps = later.filter((it) => it.call.kind === 'step' && it.call.agentId === call.agentId);
  const next = steps.find((it) => it.reading.reportedTokens !== null) ?? steps[0];
  const isByServer = call.kind !== 'compaction';
  const holder = holderOfHistory(compaction);
  const kept = new Set(next?.reading.pieces);
  const history = isByServer ? reading.pieces : withoutOrder(holder.reading.pieces);
  const dropped = next ? history.filter((piece) => !kept.has(piece)) : [];
  const passUsd = reading.meter ? costAt(reading.meter.rates, reading.meter.pass) : 0;
  return {
    callId: call.id,
    agentId: call.agentId,
    at: call.startedAt,
    ...amountOf(call, isByServer ? passUsd : (call.costUsd ?? call.estimatedUsd ?? 0)),
    tokensBefore: holder.reading.reportedTokens,
    tokensAfter: isByServer ? call.contextTokens : (next?.reading.reportedTokens ?? null),
    summary: reading.facts.summary,
    dropped: listPieces(session, dropped, holder.scale),
  };
}

export function compactionsOf(session: MeasuredSession): Compaction[] {
  return session.calls.flatMap((measured, at) => {
    if (!isCompaction(measured) || measured.call.outcome !== 'ok') return [];
    return describe(session, measured, session.calls.slice(at + 1));
  });
}
