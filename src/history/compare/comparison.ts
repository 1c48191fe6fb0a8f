import type { SessionDetail } from '../../model/api';
import type { Comparison, SetupDifference, ToolDifference } from '../../model/comparison';
import { textOf, type Prompt, type ToolDefinition } from '../../model/message';
import { asYaml } from '../../trace/prompt-text';
import { Bodies, findCall, type History } from '../queries/history';
import { sessionDetail } from '../queries/session';
import { align, lineHunks } from './align';
import { stepsOf } from './steps';

/** Of each session. Aligning takes time in the square of this. */
const MAX_STEPS = 5000;

export async function compareSessions(
  history: History,
  firstId: string,
  secondId: string,
): Promise<Comparison> {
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

function openingOf(history: History, { turns }: SessionDetail): Promise<Prompt | null> {
  // A turn has the id of its first step.
  return new Bodies(history).prompt(findCall(history, turns[0]?.id ?? null));
}

function setupDifference(first: Prompt, second: Prompt): SetupDifference {
  const [before, after] = [toolsByName(first), toolsByName(second)];
  const names = [...new Set([...before.keys(), ...after.keys()])];
  const tools = names.flatMap((name): ToolDifference[] => {
    const [was, is] = [before.get(name), after.get(name)];
    const hunks = was?.hash === is?.hash ? [] : lineHunks(definitionOf(was), definitionOf(is));
    if (hunks.length === 0) return [];
    if (was && is) return [{ name, change: 'changed', hunks }];
    return [{ name, change: was ? 'removed' : 'added', hunks }];
  });
  const system = lineHunks(systemOf(first), systemOf(second));
  return { system, tools, sameToolCount: names.length - tools.length };
}

/** Some dialects put the system prompt among the first messages. */
function systemOf({ system, messages }: Prompt): string {
  const parts = [...system, ...messages.filter(({ role }) => role === 'system')];
  return parts.map(({ blocks }) => textOf(blocks)).join('\n');
}

function toolsByName({ tools }: Prompt): Map<string, ToolDefinition> {
  const nameOf = ({ name, group }: ToolDefinition) =>
    group === null || name.includes(group) ? name : `${group}.${name}`;
  return new Map(tools.map((tool) => [nameOf(tool), tool]));
}

function definitionOf(tool: ToolDefinition | undefined): string {
  return tool ? asYaml(tool.definition) : '';
}
