import { labelOf } from '../../facts/labels';
import { sumAmounts, type Amount } from '../../model/amount';
import type { PlacedToolCall } from '../../trace/tool-calls';
import { groupBy } from '../../util/group-by';
import type { Ledger } from '../ledger';
import type { MeasuredCall, MeasuredSession } from '../session';
import type { Detector, Draft } from './finding';

const LEAST_FAILURES = 3;

type Loop = [PlacedToolCall, ...PlacedToolCall[]];

/** A test that fails again after an edit, or in a new way, is work in progress and no loop. */
function loopsOf(session: MeasuredSession, toolCalls: PlacedToolCall[]): Loop[] {
  const loops: Loop[] = [];
  const open = new Map<string, { wording: string | undefined; loop: Loop }>();
  for (const toolCall of toolCalls) {
    const uses = session.call(toolCall.callId)?.reading.facts.toolUses;
    const input = uses?.find(({ block }) => block === toolCall.inputBlock)?.inputKey;
    if (toolCall.status === 'ok' && toolCall.files.some(({ action }) => action === 'change'))
      open.clear();
    if (input === undefined) continue;
    if (toolCall.status === 'ok') open.delete(input);
    if (toolCall.status !== 'error') continue;

    const wording = session.resultOf(toolCall)?.result?.wording;
    const earlier = open.get(input);
    if (earlier && earlier.wording === wording) {
      earlier.loop.push(toolCall);
    } else {
      const loop: Loop = [toolCall];
      open.set(input, { wording, loop });
      loops.push(loop);
    }
  }
  return loops.filter(({ length }) => length >= LEAST_FAILURES);
}

/** A call that did nothing but try again need not have been made. What it cached was still used. */
function claimCall(measured: MeasuredCall, ledger: Ledger): Amount[] {
  const usage = measured.reading.meter?.pass.usage;
  if (!usage || measured.call.toolNames.length > 1) return [];
  return [
    ledger.claimOutput(measured),
    ledger.claimStretch(measured, 0, usage.cacheRead),
    ledger.claimStretch(measured, usage.cacheRead + usage.cacheWrite, Infinity),
  ];
}

export const failingLoop: Detector = (session, ledger) => {
  const byAgent = groupBy(session.toolCalls, ({ agentId }) => agentId);
  const loops = [...byAgent.values()].flatMap((toolCalls) => loopsOf(session, toolCalls));
  return loops.map((loop): Draft => {
    const [{ id, name, target }] = loop;
    const calls = [...new Set(loop.flatMap(({ callId }) => session.call(callId) ?? []))];
    return {
      kind: 'failing-loop',
      key: id,
      money: 'lost',
      amount: sumAmounts(calls.slice(1).flatMap((measured) => claimCall(measured, ledger))),
      title: `${name} failed ${loop.length} times in the same way: ${labelOf(target)}`,
      evidence: [
        `Steps ${calls.map(({ step }) => step).join(', ')} gave the same input and got the same error, with no edit in between.`,
        'The cost is that of the calls that did nothing but try again.',
      ],
      advice: 'Stop the agent and tell it what is missing, or fix the cause yourself.',
      calls,
      toolCallIds: loop.map((toolCall) => toolCall.id),
    };
  });
};
