import type { Place } from '../../../src/model/panel-protocol';
import type { Trace } from './trace';

/** The one thing that the tree, the charts, the conversation and the details all point at. */
export type Selection = Pick<Place, 'turnId' | 'agentId' | 'callId' | 'toolCallId'>;

export const NO_SELECTION: Selection = {
  turnId: undefined,
  agentId: undefined,
  callId: undefined,
  toolCallId: undefined,
};

/** Equal for equal selections, and empty for none. */
export function selectionKey({ turnId, agentId, callId, toolCallId }: Selection): string {
  if (toolCallId) return `tool/${toolCallId}`;
  if (callId) return `call/${callId}`;
  if (agentId) return turnId ? `agent/${agentId}/${turnId}` : `agent/${agentId}`;
  return turnId ? `turn/${turnId}` : '';
}

/** The agent whose work is selected. */
export function selectedAgentId(trace: Trace, selection: Selection): string | undefined {
  const { turnId = '', callId = '', toolCallId = '' } = selection;
  const work = trace.toolCalls.get(toolCallId) ?? trace.calls.get(callId);
  return work?.agentId ?? selection.agentId ?? trace.turns.get(turnId)?.agentId;
}
