// The entry of `dist/shim.js`, kept apart from the CLI so that it loads quickly. It tells the shim
// what to run. If it fails or says nothing, the shim runs the agent untouched.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectLaunch, LAUNCH_TIMEOUT, reachEngine } from '../../attach';
import { SECOND } from '../../model/units';
import { AGENT_COMMANDS, launcherFor } from '../agents';
import type { Launcher } from '../launcher';
import { WINDOW_VARIABLE, withChanges } from '../environment';
import { ancestorsOf, homeOf } from '../files';
import { describeUncaptured, describeWarning, prepareLaunch } from '../prepare';
import type { LaunchRequest, PreparedLaunch } from '../prepare';
import { cmdPlan } from './cmd';
import {
  findExecutable,
  pastNpmScript,
  pathOf,
  PROGRAM_ENDINGS,
  withoutShims,
} from './executables';
import { shPlan, type ShimPlan } from './plan';
import { powerShellPlan } from './powershell';

/** An engine that has not started by then must not keep the agent waiting. */
const ENGINE_TIMEOUT = 15 * SECOND;

/** Names the agent whose shim last ran. */
const AGENT_VARIABLE = 'TRACEPANE_AGENT';

/** The files that each of Windows's shells would run for a command. */
const ENDINGS: Record<string, string[]> = {
  sh: ['', '.exe'],
  cmd: PROGRAM_ENDINGS,
  powershell: ['.ps1', ...PROGRAM_ENDINGS],
};

type Caller = Omit<LaunchRequest, 'launcher' | 'executable' | 'connect'> & {
  command: string;
  dataDir: string;
};

async function planShim(caller: Caller, shell: string): Promise<ShimPlan | null> {
  const { command, dataDir, env } = caller;
  const executable = findExecutable(command, pathOf(env), ENDINGS[shell]);
  if (executable === null) return null;

  const launcher = launcherFor(command);
  const connect = () => connectLaunch({ dataDir, distDir: __dirname, env, isExplicit: false });
  const launch = await prepareLaunch({ ...caller, launcher, executable, connect });
  const changes = { ...launch.changes, [AGENT_VARIABLE]: command };
  // A wrapper of the user's that looks the agent up again would find this shim for ever.
  const pathChange = env[AGENT_VARIABLE] === command ? { PATH: withoutShims(pathOf(env)) } : null;
  const notice = noticeOf(launcher, launch);
  const warnings = launch.warnings.map(describeWarning);
  // A call that passes a budget or a gateway by costs money, also where nobody watches.
  const isWarning = notice !== null && launch.uncaptured !== null && launch.isSteered;
  return {
    ...pastNpmScript({ executable, args: launch.args }, pathOf(env)),
    changes: { ...changes, ...pathChange },
    notice: isWarning ? null : notice,
    warnings: isWarning ? [...warnings, notice] : warnings,
  };
}

function noticeOf(launcher: Launcher, { uncaptured, hasWindow, gaps }: PreparedLaunch) {
  if (uncaptured) return hasWindow ? null : describeUncaptured(launcher.name, uncaptured);
  // Of a command that the user named, the missing base URL may be the only one that it reads.
  const isNamed = !AGENT_COMMANDS.includes(launcher.command);
  return isNamed && gaps.length > 0 ? describeWarning(gaps.join(' ')) : null;
}

/** The panel's setting outlives the extension, so it captures only for a window that is attached. */
async function planPanel(caller: Caller): Promise<ShimPlan | null> {
  const engine = await reachEngine(caller.dataDir, LAUNCH_TIMEOUT);
  const windows = (await engine?.windows())?.filter(({ alive }) => alive) ?? [];
  const [window] = ancestorsOf(caller.cwd).flatMap((folder) => {
    return windows.filter(({ workspace }) => (workspace ?? homeOf(caller.env)) === folder);
  });
  // Where the panel runs a script through Node, our flags would have no place to go.
  const launcher = launcherFor(caller.command);
  if (!engine || !window || !launcher.panel?.wrapperSetting) return null;

  const env = { ...caller.env, [WINDOW_VARIABLE]: window.id };
  const launch = await prepareLaunch({
    ...caller,
    env,
    launcher,
    executable: caller.command,
    connect: () => Promise.resolve(engine),
  });
  return { executable: caller.command, args: launch.args, changes: launch.changes, notice: null };
}

async function main(argv: string[]): Promise<void> {
  const [kind = '', dataDir = '', pid, parentPid, command = '', ...args] = argv;
  const env = withChanges(process.env, { ELECTRON_RUN_AS_NODE: null });
  // The shims of cmd and PowerShell give no process id: their shell is our parent.
  const ids = { pid: Number(pid) || process.ppid, parentPid: Number(parentPid) || process.ppid };
  const caller = { command, args, env, cwd: process.cwd(), dataDir, ...ids };

  const plan = await (kind === 'panel' ? planPanel(caller) : planShim(caller, kind));
  if (!plan) return;
  if (kind === 'cmd') {
    for (const [name, text] of Object.entries(cmdPlan(plan, args))) {
      writeFileSync(join(env.TRACEPANE_PLAN ?? '', name), text);
    }
  } else if (kind === 'powershell') {
    process.stdout.write(powerShellPlan(plan));
  } else {
    process.stdout.write(shPlan(plan, kind === 'panel' ? [command, ...args] : args));
  }
}

setTimeout(() => process.exit(1), ENGINE_TIMEOUT).unref();
void main(process.argv.slice(2));
