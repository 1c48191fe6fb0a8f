import type { SessionDetail } from '../../model/api';
import type { Comparison, Step } from '../../model/comparison';
import type { Agent, ToolCall, Turn } from '../../model/trace';
import { Bodies, findCall, type History } from '../queries/history';
import { sessionDetail } from '../queries/session';
import { align } from './align';
import { setupDifference, type Opening } from './setup';

/** Of each session. Aligning takes time in the square of this. */
const MAX_STEPS = 5000;

/**
 * A session's steps, each subagent's under the tool call that started it. In order of time, two
 * subagents at work together would mix differently in every run.
 */
function stepsOf({ agents, turns, toolCalls }: SessionDetail): Step[] {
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

export async function compareSessions(
  history: History,
  firstId: string,
  secondId: string,
): Promise<Omit<Comparison, 'edits' | 'causes'>> {
  const [first, second] = [sessionDetail(history, firstId), sessionDetail(history, secondId)];
  const [firstSteps, secondSteps] = [stepsOf(first), stepsOf(second)];
  const omittedSteps = firstSteps.splice(MAX_STEPS).length + secondSteps.splice(MAX_STEPS).length;
  const steps = align(
    firstSteps,
    secondSteps,
    ({ name, target }) => `${name}\0${target}`,
    ({ name }) => name,
  );
  const [before, after] = [await openingOf(history, first), await openingOf(history, second)];
  const setup = before && after && setupDifference(before, after);
  return { first: first.session, second: second.session, steps, omittedSteps, setup };
}

async function openingOf(
  history: History,
  { session, turns }: SessionDetail,
): Promise<Opening | null> {
  // A turn has the id of its first step.
  const call = findCall(history, turns[0]?.id ?? null);
  const lacksSetup = session.missing.some((part) => part === 'system prompt' || part === 'tools');
  if (call?.source === 'transcript' && lacksSetup) return null;
  const prompt = await new Bodies(history).prompt(call);
  return prompt && { prompt, session };
}
