import type { Block } from '../../model/message';
import { SECOND, type Tokens } from '../../model/units';
import type { Agent } from '../agent';
import { exploring, runTests, working } from '../content/actions';
import type { Task } from '../content/projects';
import { findings, guidance, report, summary } from '../content/prose';
import { extend, text } from '../thread';

const TITLE_FORMAT = {
  type: 'json_schema',
  schema: { type: 'object', properties: { title: { type: 'string' } } },
};

/** Claude Code asks for a title just before the first step. */
export function begin(agent: Agent, task: Task, ...attachments: Block[]): void {
  agent.hear(...attachments, text(task.prompt));
  const request = {
    model: 'claude-haiku-4-5',
    system: [guidance('Name this coding session in a few words.', 700)],
    tools: [],
    history: extend(null, { role: 'user', blocks: [text(task.prompt)] }),
    cacheTtlMs: null,
    settings: { max_tokens: 512, stream: true, output_config: { format: TITLE_FORMAT } },
  };
  agent.callAside('title', request, JSON.stringify({ title: task.title }));
}

/** The user reads the last reply, and types the next prompt. */
export function followUp(agent: Agent, prompt: string): void {
  agent.wait(agent.stage.random.between(20 * SECOND, 150 * SECOND));
  agent.hear(text(prompt));
}

export function explore(agent: Agent, steps: number): void {
  const { project, random } = agent.stage;
  for (let step = 0; step < steps; step++) agent.act(exploring(project, random));
}

export function work(agent: Agent, steps: number): void {
  const { project, random } = agent.stage;
  for (let step = 0; step < steps; step++) agent.act(working(project, random));
}

export function finish(agent: Agent, task: Task): void {
  const { project, random } = agent.stage;
  agent.act([runTests(project, random, true)]);
  agent.say(report(project, task, random));
}

/** Takes a task from its prompt to its report. */
export function solve(agent: Agent, task: Task, steps: number): void {
  if (agent.history) followUp(agent, task.prompt);
  else agent.hear(text(task.prompt));
  explore(agent, 2);
  work(agent, steps);
  finish(agent, task);
}

/** A subagent's whole job: it looks around, and gives its report. */
export function investigate(agent: Agent, steps: number): string {
  explore(agent, steps);
  return findings(agent.stage.project, agent.stage.random);
}

/** Claude Code has the conversation summed up, and goes on from the summary. */
export function compact(agent: Agent): void {
  const order = text(guidance('Sum up the conversation so far, in text only.', 6000));
  const history = extend(agent.history, { role: 'user', blocks: [order] });
  const { persona, project, random } = agent.stage;
  const digest = summary(project, random);
  agent.callAside('compaction', { history }, digest);
  const resumption = text(`This session is being continued from a summary.\n\n${digest}`);
  const blocks = [...persona.preamble(project), resumption];
  agent.change({ history: extend(null, { role: 'user', blocks }) });
}

export function workUntil(agent: Agent, historyTokens: Tokens): void {
  while ((agent.history?.tokens ?? 0) < historyTokens) work(agent, 1);
}
