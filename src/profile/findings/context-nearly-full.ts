import { contextText, formatShare, plural } from '../../model/format';
import { groupBy } from '../../util/group-by';
import type { MeasuredCall } from '../session';
import type { Detector, Draft } from './finding';

/** Clients compact by themselves soon after this, at a moment that the user does not choose. */
const NEARLY_FULL = 0.85;
const LONG_WINDOW = 1_000_000;

function windowOf({ call, reading }: MeasuredCall): number | null {
  return reading.facts.context?.hasLongWindow
    ? Math.max(LONG_WINDOW, call.contextWindow ?? 0)
    : call.contextWindow;
}

function fullness(measured: MeasuredCall): number {
  return (measured.call.contextTokens ?? 0) / (windowOf(measured) ?? Infinity);
}

export const contextNearlyFull: Detector = (session) => {
  const steps = session.calls.filter(({ call }) => call.kind === 'step');
  // A call that overflows and succeeds shows that the listed window is not this account's.
  const mislisted = new Set(steps.filter((it) => fullness(it) > 1).map(({ call }) => call.model));
  const full = steps.filter((it) => fullness(it) > NEARLY_FULL && !mislisted.has(it.call.model));

  return [...groupBy(full, ({ call }) => call.agentId)].map(([agentId, calls]): Draft => {
    const peak = calls.reduce((most, it) => (fullness(it) > fullness(most) ? it : most));
    return {
      kind: 'context-nearly-full',
      key: agentId,
      title: `The context of ${session.agentName(agentId)} reached ${formatShare(fullness(peak))} of its window`,
      evidence: [
        `Step ${peak.step} held ${contextText({ ...peak.call, contextWindow: windowOf(peak) })}.`,
        `${plural(calls.length, 'call')} went over ${formatShare(NEARLY_FULL)}.`,
      ],
      advice: 'Compact at a natural break, or start a new session for the next task.',
      calls,
    };
  });
};
