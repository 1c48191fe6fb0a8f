import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { AGENT_COMMANDS, WINDOW_VARIABLE } from '../../launch';
import { lineageOf } from '../../launch/ancestors';
import { runningAgents } from '../../launch/processes';
import { agentHomesOf, type Span } from '../../model/transcript-choice';
import { MINUTE, SECOND, type EpochMs } from '../../model/units';
import { messageOf } from '../../util/errors';
import { agentStartedBy } from '../capture/agent-command';
import { UNCAPTURED_TERMINAL } from '../capture/uncaptured-terminal';
import type { Feature, Services } from '../services';
import { note } from './spans';

/** The waits between looks at a command that has begun. An alias starts its agent at once. */
const LOOKS = [150, 350, SECOND, 2 * SECOND];
/** An agent may start in one of these at any time. */
const MULTIPLEXER = /\b(tmux|screen|zellij|byobu)\b/;
const MULTIPLEXER_LOOK = 2 * SECOND;

/** The agents that have this window's variable and that no shim announced. */
async function missedAgents({ origin, link }: Services, commandStartedAt: EpochMs) {
  const ours = (await runningAgents())
    .filter(({ env }) => env[WINDOW_VARIABLE] === origin.id)
    .map((agent) => ({ ...agent, lineage: lineageOf(agent.pid) }));
  if (ours.length === 0) return [];
  // A launch may have ended since its agent was seen. An older one's process id may be another's now.
  const launches = (await (await link.engine()).launches()).filter(({ ended, startedAt }) => {
    return !ended || Date.parse(startedAt) > commandStartedAt - MINUTE;
  });
  return ours.filter(({ lineage }) => !launches.some(({ pid }) => lineage.includes(pid)));
}

/** An agent that missed its shim in a captured terminal still shows, by its transcript. */
export const missedAgentSpans: Feature = (services) => {
  const { capture, origin, log } = services;
  /** The commands that run, with the spans that end when they do. */
  const running = new Map<vscode.TerminalShellExecution, Span[]>();
  const seen = new Set<number>();
  let launchedAt: EpochMs = 0;

  function begin(agent: Pick<Span, 'command' | 'folder' | 'pid' | 'homes'>, from: EpochMs): Span {
    const span: Span = { id: randomUUID(), kind: 'missed', from, to: null, ...agent };
    note(services, span);
    return span;
  }

  async function lookAtProcesses(execution: vscode.TerminalShellExecution, startedAt: EpochMs) {
    const waits = [...LOOKS];
    const last = MULTIPLEXER.test(execution.commandLine.value) ? MULTIPLEXER_LOOK : undefined;
    let since = startedAt;
    for (let wait = waits.shift(); wait && running.has(execution); wait = waits.shift() ?? last) {
      await sleep(wait);
      const lookedAt = Date.now();
      for (const { pid, command, cwd, env } of await missedAgents(services, startedAt)) {
        if (!seen.has(pid)) begin({ pid, command, folder: cwd, homes: agentHomesOf(env) }, since);
        seen.add(pid);
      }
      since = lookedAt;
    }
  }

  /** Windows has only the command line to go by, which shows a full path but no alias. */
  async function lookAtCommand(event: vscode.TerminalShellExecutionStartEvent, from: EpochMs) {
    const { terminal, execution } = event;
    const command = agentStartedBy(execution.commandLine.value, AGENT_COMMANDS);
    const [folder, pid] = [execution.cwd?.fsPath, await terminal.processId];
    if (command === undefined || folder === undefined) return;
    await sleep(MULTIPLEXER_LOOK);
    if (launchedAt >= from) return;
    const span = begin({ command, folder, pid }, from);
    if (running.has(execution)) running.get(execution)?.push(span);
    else note(services, { ...span, to: Date.now() });
  }

  function started(event: vscode.TerminalShellExecutionStartEvent): void {
    if (capture.state.kind !== 'on' || event.terminal.name === UNCAPTURED_TERMINAL) return;
    running.set(event.execution, []);
    const looking =
      process.platform === 'win32'
        ? lookAtCommand(event, Date.now())
        : lookAtProcesses(event.execution, Date.now());
    looking.catch((error: unknown) => log.warn(`Cannot look for agents: ${messageOf(error)}`));
  }

  return [
    origin.onLaunch(({ ended }) => {
      if (!ended) launchedAt = Date.now();
    }),
    vscode.window.onDidStartTerminalShellExecution(started),
    vscode.window.onDidEndTerminalShellExecution(({ execution }) => {
      for (const span of running.get(execution) ?? []) note(services, { ...span, to: Date.now() });
      running.delete(execution);
    }),
    { dispose: () => running.clear() },
  ];
};
