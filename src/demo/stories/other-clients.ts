import type { Agent } from '../agent';
import { findings } from '../content/prose';
import { collaboration } from '../personas/codex';
import { taskTool } from '../personas/opencode';
import { text } from '../thread';
import { explore, finish, investigate, solve, work } from './routines';
import { delegate, delegateInBackground, type Errand } from './subagents';

function errand(type: string, description: string, steps: number): Errand {
  const prompt = `${description}, and report each with its file and line.`;
  return { type, description, prompt, run: (child) => investigate(child, steps) };
}

export function codexWithHelpers(agent: Agent): void {
  const [task, next] = agent.stage.project.tasks;
  agent.hear(text(task.prompt));
  explore(agent, 3);
  const hearBack = delegateInBackground(agent, collaboration, [
    errand('time_zones', 'Find every use of local time', 5),
    errand('partitions', 'Find what names a partition', 4),
  ]);
  work(agent, 4);
  hearBack();
  work(agent, 5);
  agent.beCutOff('reset');
  finish(agent, task);
  solve(agent, next, 9);
}

export function openCodeWithTask(agent: Agent): void {
  const task = agent.stage.project.tasks[3];
  agent.hear(text(task.prompt));
  explore(agent, 2);
  delegate(agent, taskTool, [errand('explore', 'Find what reads the filters', 5)]);
  work(agent, 9);
  finish(agent, task);
}

export function oneTask(taskIndex: number, steps: number): (agent: Agent) => void {
  return (agent) => {
    const { tasks } = agent.stage.project;
    solve(agent, tasks[taskIndex] ?? tasks[0], steps);
  };
}

export function nightlyReview(agent: Agent): void {
  agent.hear(text("Review yesterday's commits, and list anything that breaks the checklist."));
  explore(agent, 11);
  agent.say(findings(agent.stage.project, agent.stage.random));
}
