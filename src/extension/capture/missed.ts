import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { AGENT_COMMANDS, launcherFor, WINDOW_VARIABLE } from '../../launch';
import type { Uncaptured } from '../../model/origin';
import { SECOND } from '../../model/units';
import { execute } from '../common/commands';
import { notify, type Buttons } from '../common/notify';
import { Service } from '../common/service';
import type { Feature, Services } from '../services';
import { agentStartedBy } from './agent-command';
import { UNCAPTURED_TERMINAL } from './uncaptured-terminal';

interface Miss extends Uncaptured {
  buttons: Buttons;
}

/** How far apart a shell's report of a command and its shim's report of the launch may arrive. */
const SHIM_DELAY = 8 * SECOND;
/** A bare terminal has no shim, unless an earlier failure left it one. */
const BARE_DELAY = 2 * SECOND;

const CHECK: Buttons = { 'Check Capture': () => execute('tracepane.checkCapture') };

function olderTerminal(terminal: vscode.Terminal): Miss {
  const relaunch = () => {
    terminal.show();
    return execute('workbench.action.terminal.relaunch');
  };
  return {
    cause: 'Its terminal was opened before Tracepane was ready.',
    fix: 'Relaunch the terminal, which ends what runs in it, and start the agent again.',
    buttons: { 'Relaunch Terminal': relaunch },
  };
}

function noEngine(cause: string): Miss {
  const buttons = { 'Start Engine': () => execute('tracepane.startEngine') };
  return { cause, fix: 'Start the engine, then open a new terminal.', buttons };
}

/** Why an agent that no shim announced is not captured, or null if it is captured anyway. */
function missWithoutShim({ capture, link }: Services, agent: string, bare: vscode.Terminal | null) {
  const { state } = capture;
  if (state.kind === 'stopped') return noEngine("Tracepane's engine is stopped.");
  if (state.kind === 'failed') {
    if (link.state.kind !== 'up') return noEngine(state.cause);
    return { cause: state.cause, fix: 'Correct that, then open a new terminal.', buttons: CHECK };
  }
  if (state.kind !== 'on') return null;
  if (bare) return olderTerminal(bare);

  // With `all`, a program that reads a base URL needs no shim.
  const given = state.setup.variables.map(({ name }) => name);
  if (agent === 'claude' && given.includes('ANTHROPIC_BASE_URL')) return null;
  if (!AGENT_COMMANDS.includes(agent) && given.includes('OPENAI_BASE_URL')) return null;
  return {
    cause:
      "It was started without Tracepane's shim, as by a full path, an alias, npx or a changed PATH.",
    fix: `Start it as plain "${agent}" in a new terminal, or put "tracepane run --" before it.`,
    buttons: CHECK,
  };
}

const MEMORY_KEY = 'bareShells';
const MAX_REMEMBERED = 100;

/**
 * Knows the terminals that were opened while there were no variables to give them. It goes by the
 * shell's process, which a reload keeps and a relaunch replaces.
 */
class BareTerminals extends Service {
  constructor(private readonly context: vscode.ExtensionContext) {
    super();
    for (const terminal of vscode.window.terminals) void this.note(terminal);
    this.own(vscode.window.onDidOpenTerminal((terminal) => void this.note(terminal)));
  }

  async has(terminal: vscode.Terminal): Promise<boolean> {
    const pid = await terminal.processId;
    return pid !== undefined && this.shellPids().includes(pid);
  }

  private shellPids(): number[] {
    return this.context.workspaceState.get(MEMORY_KEY, []);
  }

  private async note(terminal: vscode.Terminal): Promise<void> {
    if (this.context.environmentVariableCollection.get(WINDOW_VARIABLE)) return;
    const pid = await terminal.processId;
    if (pid === undefined) return;
    const pids = [...this.shellPids(), pid].slice(-MAX_REMEMBERED);
    await this.context.workspaceState.update(MEMORY_KEY, pids);
  }
}

/** When a known agent starts uncaptured, one notification gives the cause and the fix. */
export const missedAgentNotices: Feature = (services) => {
  const { context, origin, capture, log } = services;
  const bareTerminals = new BareTerminals(context);
  const launchedAt = new Map<string, number>();
  const told = new Set<string>();

  function tell(agent: string, { cause, fix, buttons }: Miss, about = ''): void {
    const message = `${launcherFor(agent).name} is not being captured. ${cause} ${fix}`;
    const muteKey = `muted.${message}`;
    log.warn(message);
    if (told.has(about + message) || context.globalState.get(muteKey)) return;
    told.add(about + message);
    const mute = () => context.globalState.update(muteKey, true);
    notify('warning', message, { ...buttons, "Don't Show Again": mute });
  }

  async function watch({ terminal, execution }: vscode.TerminalShellExecutionStartEvent) {
    const commands = capture.state.kind === 'on' ? capture.state.commands : AGENT_COMMANDS;
    const agent = agentStartedBy(execution.commandLine.value, commands);
    if (agent === undefined || terminal.name === UNCAPTURED_TERMINAL) return;
    const startedAt = performance.now();
    const isBare = await bareTerminals.has(terminal);
    await sleep(isBare ? BARE_DELAY : SHIM_DELAY);
    if ((launchedAt.get(agent) ?? -Infinity) > startedAt - SECOND) return;
    const miss = missWithoutShim(services, agent, isBare ? terminal : null);
    if (miss) tell(agent, miss, isBare ? String(await terminal.processId) : '');
  }

  return [
    bareTerminals,
    vscode.window.onDidStartTerminalShellExecution((event) => void watch(event)),
    origin.onLaunch(({ command, ended, uncaptured }) => {
      if (ended) return;
      launchedAt.set(command, performance.now());
      if (uncaptured) tell(command, { ...uncaptured, buttons: CHECK });
    }),
  ];
};
