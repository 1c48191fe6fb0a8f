import type { CallFacts } from '../facts/facts';
import { checkoutFieldsOf } from '../model/checkout';
import { firstWords } from '../model/text';
import type { Turn } from '../model/trace';
import { toTimestamp } from '../model/units';
import { isUnanswered, type PlacedCall } from './threads';
import type { UndoLog } from './undo-log';

/**
 * Gives a call its turn, before it joins its thread. A later call may yet show that the thread is
 * a subagent, so this works out both cases.
 */
export function placeInTurn(call: PlacedCall, log: UndoLog): void {
  const { thread, facts } = call;
  const { lastStep, typedAt } = thread;
  const previous = thread.calls.at(-1);
  call.turn = previous?.turn ?? null;
  call.wokenAt = previous?.wokenAt ?? null;
  if (facts.request.kind === 'compaction') log.assign(thread, 'mayRepeat', true);
  if (facts.request.kind !== 'step') return;

  const typed = facts.request.typed.filter((text) => !(thread.mayRepeat && typedAt.has(text)));
  if (!lastStep || opensTurn(facts, typed, lastStep.facts)) {
    call.turn = turnOpenedBy(facts, typed, thread.id);
  }
  if (facts.request.mayRewind) markRewoundTurns(call, log);
  if (lastStep && wakes(facts, lastStep)) call.wokenAt = facts.startedAt;
  for (const text of typed) log.set(typedAt, text, typedAt.get(text) ?? facts.startedAt);
  log.assign(thread, 'mayRepeat', isUnanswered(call));
}

/** The turns that were opened after the step that a call continues are no longer in its history. */
function markRewoundTurns(call: PlacedCall, log: UndoLog): void {
  const { thread, continues, facts } = call;
  const isOwn = ({ facts: { id } }: PlacedCall) => id === continues;
  const later = thread.calls.slice(thread.calls.findLastIndex(isOwn) + 1);
  const isLost = continues !== null && later.length === thread.calls.length;
  // A compaction also leaves a history that continues no call.
  const isSummary =
    continues === null && later.some((it) => it.facts.request.kind === 'compaction');
  if (call.turn?.id !== facts.id || isLost || isSummary) return;
  for (const earlier of later) {
    if (earlier.turn?.id !== earlier.facts.id || earlier.isRewound) continue;
    log.assign(earlier, 'isRewound', true);
    call.settles.push(earlier);
    call.rewinds = true;
  }
}

function turnOpenedBy(facts: CallFacts, newlyTyped: string[], agentId: string): Turn {
  const { id, request, hasText, startedAt } = facts;
  const prompt = firstWords(newlyTyped.join(' ')) || (request.typed.at(-1) ?? request.lastTyped);
  const opening = { prompt: (hasText && prompt) || '', startedAt: toTimestamp(startedAt) };
  return { id, agentId, ...opening, ...checkoutFieldsOf(facts.checkout), rewound: false };
}

/** Where the client numbers its turns, that also tells a prompt typed again from one resent. */
function opensTurn({ request }: CallFacts, newlyTyped: string[], lastStep: CallFacts): boolean {
  const lastKey = lastStep.request.turnKey;
  if (request.turnKey === undefined || lastKey === undefined) return newlyTyped.length > 0;
  return request.turnKey !== lastKey && request.typed.length > 0;
}

function wakes({ request }: CallFacts, { outcome, facts: last }: PlacedCall): boolean {
  const hadFinished = outcome === 'ok' && last.toolUses.length === 0;
  return hadFinished && (request.typed.length > 0 || request.turnKey !== last.request.turnKey);
}
