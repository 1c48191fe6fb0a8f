// The entry of `dist/shim.js`, kept apart from the CLI so that it loads quickly. It prints what the
// shim is to run. If it fails or prints nothing, the shim runs the agent untouched.

import { connectLaunch, LAUNCH_TIMEOUT, reachEngine } from '../../attach';
import { SECOND } from '../../model/units';
import { launcherFor } from '../agents';
import { WINDOW_VARIABLE, withChanges } from '../environment';
import { ancestorsOf, homeOf } from '../files';
import { describeUncaptured, describeWarning, prepareLaunch, type LaunchRequest } from '../prepare';
import { findExecutable, pathOf, withoutShims } from './executables';
import { cmdPlan, shPlan, type ShimPlan } from './plan';

/** An engine that has not started by then must not keep the agent waiting. */
const ENGINE_TIMEOUT = 15 * SECOND;

/** Names the agent whose shim last ran. */
const AGENT_VARIABLE = 'TRACEPANE_AGENT';

type Caller = Omit<LaunchRequest, 'launcher' | 'connect'> & { command: string; dataDir: string };

async function planShim(caller: Caller): Promise<ShimPlan | null> {
  const { command, dataDir, env } = caller;
  const executable = findExecutable(command, pathOf(env));
  if (executable === null) return null;

  const launcher = launcherFor(command);
  const connect = () => connectLaunch({ dataDir, distDir: __dirname, env, isExplicit: false });
  const launch = await prepareLaunch({ ...caller, launcher, connect });
  const changes = { ...launch.changes, [AGENT_VARIABLE]: command };
  // A wrapper of the user's that looks the agent up again would find this shim for ever.
  const pathChange = env[AGENT_VARIABLE] === command ? { PATH: withoutShims(pathOf(env)) } : null;
  const { uncaptured, hasWindow, args } = launch;
  const notice = uncaptured && !hasWindow ? describeUncaptured(launcher.name, uncaptured) : null;
  return {
    executable,
    args,
    changes: { ...changes, ...pathChange },
    notice,
    warnings: launch.warnings.map(describeWarning),
  };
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
  if (!engine || !window || launcher.command !== 'claude') return null;

  const env = { ...caller.env, [WINDOW_VARIABLE]: window.id };
  const launch = await prepareLaunch({
    ...caller,
    env,
    launcher,
    connect: () => Promise.resolve(engine),
  });
  return { executable: caller.command, args: launch.args, changes: launch.changes, notice: null };
}

async function main(argv: string[]): Promise<string> {
  const [kind, dataDir = '', pid, parentPid, command = '', ...args] = argv;
  const env = withChanges(process.env, { ELECTRON_RUN_AS_NODE: null });
  // A batch file does not know its own process id.
  const ids = { pid: Number(pid) || process.ppid, parentPid: Number(parentPid) || process.ppid };
  const caller = { command, args, env, cwd: process.cwd(), dataDir, ...ids };

  const plan = await (kind === 'panel' ? planPanel(caller) : planShim(caller));
  if (!plan) return '';
  if (kind === 'cmd') return cmdPlan(plan);
  return shPlan(plan, kind === 'panel' ? [command, ...args] : args);
}

setTimeout(() => process.exit(1), ENGINE_TIMEOUT).unref();
void main(process.argv.slice(2)).then((plan) => process.stdout.write(plan));
