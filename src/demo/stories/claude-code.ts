import { MINUTE } from '../../model/units';
import type { Agent } from '../agent';
import { runTests } from '../content/actions';
import { SCREENSHOT } from '../content/screenshot';
import { agentTool, mcpServer } from '../personas/claude-code';
import { text } from '../thread';
import { begin, explore, finish, followUp, investigate, solve, work } from './routines';
import { delegate, delegateInBackground, type Errand } from './subagents';

export function scout(description: string, steps: number): Errand {
  return {
    type: 'Explore',
    model: 'claude-haiku-4-5',
    description,
    prompt: `${description}. Change nothing, and report each place with its file and line.`,
    run: (child) => investigate(child, steps),
  };
}

export function reviewer(steps: number): Errand {
  return {
    type: 'general-purpose',
    model: 'claude-sonnet-5-6',
    description: 'Review the changes so far',
    prompt: 'Review the uncommitted changes for races and for missing tests. Report what you find.',
    run(child) {
      explore(child, 2);
      delegate(child, agentTool, [scout('Find tests that cover the change', 3)]);
      return investigate(child, steps);
    },
  };
}

/** Parallel, nested and background subagents, and a test that fails before it passes. */
export function teamEffort(agent: Agent): void {
  const { project, random } = agent.stage;
  const [task] = project.tasks;
  begin(agent, task);
  explore(agent, 2);
  agent.act([runTests(project, random, false)]);
  delegate(agent, agentTool, [
    scout('Find where tokens are refreshed', 5),
    scout('Find timers in the test setup', 3),
    reviewer(2),
  ]);
  work(agent, 6);
  finish(agent, task);

  followUp(agent, 'Good. Have it reviewed while you add a regression test.');
  const hearBack = delegateInBackground(agent, agentTool, [reviewer(9)]);
  work(agent, 4);
  agent.say('The regression test is in. The review is still running.');
  hearBack();
  work(agent, 2);
  agent.say('The review found one more caller that skipped the lock. It is **fixed** and tested.');
}

/** A picture in the prompt, and a user who breaks in. */
export function fromScreenshot(agent: Agent): void {
  const [task] = agent.stage.project.tasks;
  begin(agent, task, SCREENSHOT);
  explore(agent, 3);
  agent.beCutOff('aborted');
  agent.wait(MINUTE / 4);
  agent.hear(text('[Request interrupted by user]'), text('Leave the grid alone. Only the button.'));
  work(agent, 4);
  finish(agent, task);
}

/** An MCP server that is never used, a cache that runs out over lunch, and Explore on Opus. */
export function overLunch(agent: Agent): void {
  const [, first, second] = agent.stage.project.tasks;
  const tracker = mcpServer('tracker', ['ticket', 'comment', 'sprint', 'label', 'milestone']);
  agent.change({ tools: [...agent.request.tools, ...tracker] });
  begin(agent, first);
  work(agent, 18);
  finish(agent, first);
  agent.wait(48 * MINUTE);
  solve(agent, second, 11);
  followUp(agent, 'Where else do we do this?');
  // Left to itself, Explore runs on the main agent's model.
  delegate(agent, agentTool, [{ ...scout('Find similar code', 8), model: agent.request.model }]);
  agent.say('Two other components do, and both are already correct.');
}

/** Rate limits slow it down, and an empty account ends it. */
export function outOfCredit(agent: Agent): void {
  begin(agent, agent.stage.project.tasks[3]);
  work(agent, 6);
  agent.beRefused('rate-limited', 18);
  agent.beRefused('rate-limited', 34);
  work(agent, 3);
  agent.beRefused('out-of-credit', 0);
}

/** Nothing goes wrong. */
export function quickFix(agent: Agent): void {
  const task = agent.stage.project.tasks[2];
  begin(agent, task);
  explore(agent, 2);
  work(agent, 4);
  finish(agent, task);
}

/** Keeps busy for a quarter of an hour or so, for watching as it happens. */
export function inProgress(agent: Agent): void {
  const [, , , task, next = task] = agent.stage.project.tasks;
  begin(agent, task);
  explore(agent, 4);
  work(agent, 4);
  delegate(agent, agentTool, [scout('Find every list endpoint', 7), reviewer(4)]);
  work(agent, 45);
  finish(agent, task);
  agent.wait(MINUTE / 6);
  agent.hear(text(next.prompt));
  delegate(agent, agentTool, [scout('Find who takes a connection', 9)]);
  work(agent, 70);
  finish(agent, next);
}
