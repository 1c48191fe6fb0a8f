import type { SessionDetail } from '../../model/api';
import type { Step } from '../../model/comparison';
import type { Agent, ToolCall, Turn } from '../../model/trace';

/**
 * A session's steps, each subagent's under the tool call that started it. In order of time, two
 * subagents at work together would mix differently in every run.
 */
export function stepsOf({ agents, turns, toolCalls }: SessionDetail): Step[] {
  const promptsOf = (agent: Agent) => turns.filter(({ agentId }) => agentId === agent.id);
  const toolsByAgent = new Map<string, ToolCall[]>(agents.map(({ id }) => [id, []]));
  for (const toolCall of toolCalls) toolsByAgent.get(toolCall.agentId)?.push(toolCall);

  function walk(agent: Agent, depth: number): Step[] {
    const children = agents.filter(({ parentId }) => parentId === agent.id);
    const under = (toolCallId: string | null) =>
      children.flatMap((child) => (child.spawnedBy === toolCallId ? walk(child, depth + 1) : []));
    const own = [...(toolsByAgent.get(agent.id) ?? []), ...promptsOf(agent)];
    own.sort((first, second) => Date.parse(first.startedAt) - Date.parse(second.startedAt));
    const steps = own.flatMap((item) => {
      return 'prompt' in item ? promptStep(item) : [toolStep(item, depth), ...under(item.id)];
    });
    return [...steps, ...under(null)];
  }
  return agents.flatMap((agent) => (agent.parentId === null ? walk(agent, 0) : []));
}

function promptStep({ id, prompt }: Turn): Step {
  const unmeasured = { status: null, durationMs: null, resultTokens: null };
  return { type: 'prompt', id, name: '', target: prompt, depth: 0, ...unmeasured };
}

function toolStep(toolCall: ToolCall, depth: number): Step {
  const { id, name, target, status, durationMs, resultTokens } = toolCall;
  return { type: 'tool', id, name, target, depth, status, durationMs, resultTokens };
}
