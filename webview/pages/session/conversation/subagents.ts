import type { Agent, Call } from '../../../../src/model/trace';
import { groupBy, memo } from '../../../core/collections';
import { selectedAgentId } from '../selection';
import { storyOf, lineageOf, type Trace } from '../trace';
import type { SessionView } from '../view';

/** The step of its parent that a subagent goes under: the one that spawned it, else the last before it. */
export function stepLeadingTo(trace: Trace, agent: Agent): string | undefined {
  const spawner = trace.toolCalls.get(agent.spawnedBy ?? '');
  if (spawner || agent.parentId === null) return spawner?.callId;
  const story = storyOf(trace, agent.parentId);
  const start = Date.parse(agent.startedAt);
  return (story.findLast((step) => step.start <= start) ?? story[0])?.id;
}

/** Subagents by the tool call that spawned them, and those that none claims by their step. */
export const subagentsOf = memo((trace: Trace) => {
  const subagents = [...trace.agents.values()].filter(({ parentId }) => parentId !== null);
  const unclaimed = subagents.filter(({ spawnedBy }) => !trace.toolCalls.has(spawnedBy ?? ''));
  return {
    byToolCall: groupBy(subagents, (agent) => agent.spawnedBy),
    byStep: groupBy(unclaimed, (agent) => stepLeadingTo(trace, agent)),
  };
});

/** The position in an agent's story of the step that holds the selection, or that leads to it; else -1. */
export function selectedStep(
  { trace, selection }: SessionView,
  agentId: string,
  story: readonly Call[],
): number {
  const lineage = lineageOf(trace, selectedAgentId(trace, selection));
  const depth = lineage.findIndex(({ id }) => id === agentId);
  if (depth < 0) return -1;
  const child = lineage[depth - 1];
  const ownCallId = trace.toolCalls.get(selection.toolCallId ?? '')?.callId ?? selection.callId;
  const callId = child ? stepLeadingTo(trace, child) : ownCallId;
  if (callId) return story.findIndex(({ id }) => id === callId);
  return story.findIndex(({ turnId }) => turnId === selection.turnId);
}
