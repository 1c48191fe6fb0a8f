import { MINUTE } from '../../model/units';
import type { Agent } from '../agent';
import { readLines, shell } from '../content/actions';
import { linesOf, lockFile } from '../content/code';
import { agentTool, mcpServer } from '../personas/claude-code';
import { extend, linksOf, text, type Thread } from '../thread';
import { reviewer, scout } from './claude-code';
import { begin, compact, explore, finish, followUp, solve, work, workUntil } from './routines';
import { delegate, delegateInBackground } from './subagents';

/** With the system prompt and tools, nearly nine tenths of a 200,000-token window. */
const NEARLY_FULL = 158_000;
const COMPACT_AT = 120_000;

function goInCircles(agent: Agent): void {
  const { project, random } = agent.stage;
  const [file = ''] = project.files;
  const refused = 'Error: connect ECONNREFUSED 127.0.0.1:5432';
  for (let attempt = 0; attempt < 3; attempt++) {
    agent.act([shell('npm run migrate', refused, true, random.between(900, 1500))]);
    agent.act([readLines(project, file, linesOf(project, file))]);
  }
  agent.act([shell('docker compose up -d db', 'Container db started', false, 6200)]);
}

/** The client drops a large old result, which changes the history from there on. */
function clearLargestResult(agent: Agent): void {
  const links = linksOf(agent.history);
  const sizeOf = (link: Thread) => link.tokens - (link.previous?.tokens ?? 0);
  const [largest] = links.toSorted((first, second) => sizeOf(second) - sizeOf(first));
  if (!largest) return;
  const blocks = largest.entry.blocks.map((block) => {
    return block.type === 'tool-result' ? { ...block, content: [text('[cleared]')] } : block;
  });
  const later = links.slice(links.indexOf(largest) + 1).map((link) => link.entry);
  agent.change({
    history: later.reduce(extend, extend(largest.previous, { role: 'user', blocks })),
  });
}

/** One turn for each way to lose the cache that the user brings about. */
function loseTheCache(agent: Agent): void {
  const { tools, system, settings } = agent.request;
  const turns = [
    {
      prompt: 'I connected the GitHub server. Carry on with the ledger.',
      changes: { tools: [...tools, ...mcpServer('github', ['issue', 'pull_request'])] },
    },
    {
      prompt: 'I changed the output style. Now do the same for plans.',
      changes: { system: system.with(-1, `${system.at(-1) ?? ''}\nOutput style: explanatory`) },
    },
    {
      prompt: 'Think harder about rollbacks. What if the second write fails?',
      changes: { settings: { ...settings, output_config: { effort: 'high' } } },
    },
    {
      prompt: 'Trying the newer model. Finish the webhooks.',
      changes: { model: 'claude-opus-5-6' },
    },
  ];
  for (const { prompt, changes } of turns) {
    agent.change(changes);
    followUp(agent, prompt);
    work(agent, 13);
    agent.say('That part is done, and the tests pass. What should I take next?');
  }
}

/** An afternoon in which nearly everything that can waste money does. */
export function messyAfternoon(agent: Agent): void {
  const { project, random } = agent.stage;
  const [, task, next] = project.tasks;
  agent.change({ tools: [...agent.request.tools, ...mcpServer('designs', ['frame', 'layer'])] });
  begin(agent, task);
  explore(agent, 5);
  delegate(agent, agentTool, [scout('Map the billing callbacks', 9), scout('List raw queries', 7)]);
  work(agent, 5);
  agent.act([readLines(project, 'package-lock.json', lockFile(random))]);
  work(agent, 16);
  for (const seconds of [1, 2]) agent.beRefused('overloaded', seconds);
  goInCircles(agent);
  work(agent, 14);
  agent.beCutOff('stream-error');
  work(agent, 10);
  clearLargestResult(agent);
  workUntil(agent, NEARLY_FULL);
  compact(agent);
  work(agent, 8);
  finish(agent, task);

  loseTheCache(agent);
  agent.wait(75 * MINUTE);
  followUp(agent, 'Back from a meeting. Get a review of all this.');
  const hearBack = delegateInBackground(agent, agentTool, [reviewer(10)]);
  agent.say('A review is under way. I will report when it is back.');
  hearBack();
  agent.beCutOff('reset');
  work(agent, 6);
  agent.say('The review raised two points, and both are dealt with.');
  solve(agent, next, 12);
}

/** Goes on, turn after turn, until the session has at least this many calls. */
export function marathon(agent: Agent, calls: number): void {
  const { project, random, exchanges } = agent.stage;
  begin(agent, project.tasks[0]);
  while (exchanges.length < calls) {
    if (random.chance(0.3)) delegate(agent, agentTool, [scout('Find the callers', 4), reviewer(2)]);
    if (random.chance(0.1)) agent.beRefused('overloaded', 1);
    work(agent, random.between(8, 30));
    if ((agent.history?.tokens ?? 0) > COMPACT_AT) compact(agent);
    const task = random.pick(project.tasks);
    finish(agent, task);
    followUp(agent, random.pick(project.tasks).prompt);
  }
}
