import { connectLaunch, type EngineClient } from '../attach';
import { networkFromEnvironment } from '../config/network';
import { upstreamsFromEnvironment } from '../config/variables';
import { lineageOf } from './ancestors';
import { baseUrlHazards } from './program';
import { undoCapture } from './decide';
import { findDotenvConflicts } from './dotenv-rule';
import {
  WINDOW_VARIABLE,
  withChanges,
  type Environment,
  type EnvironmentChanges,
} from './environment';
import { inert } from './inert';
import { relayUrlOf } from './prepare';
import { pathOf, withoutShims } from './shims/executables';
import { ownShimTarget, writeShims } from './shims/write';
import { applyVariables, terminalSetup, type CaptureMode } from './terminal';

export interface ShellOptions {
  mode: CaptureMode;
  env: Environment;
  cwd: string;
  dataDir: string;
  distDir: string;
}

/** `tracepane env`: gives any shell what the editor gives its terminals. Doing so twice is safe. */
export async function setUpShell(options: ShellOptions) {
  const { mode, cwd, dataDir, distDir } = options;
  const undone: EnvironmentChanges = {
    ...undoCapture(options.env),
    PATH: withoutShims(pathOf(options.env)),
  };
  if (mode === 'off') return { changes: undone, notes: [], shimDirectory: null };

  const env = withChanges(options.env, undone);
  const engine = await connectLaunch({ dataDir, distDir, env, isExplicit: true });
  const shimDirectory = await writeShims(ownShimTarget(dataDir, distDir), env);
  const { variables, leftAlone } = terminalSetup({
    mode,
    relayUrl: relayUrlOf(engine, await registerShell(engine, env, options)),
    windowId: null,
    env,
    dotenv: mode === 'all' ? findDotenvConflicts([cwd]) : [],
    hazards: mode === 'all' ? baseUrlHazards(env, [cwd]) : [],
    shimDirectory,
  });
  return {
    changes: { ...undone, ...applyVariables(variables, env) },
    notes: leftAlone.map(({ explanation }) => inert(explanation)),
    shimDirectory,
  };
}

/** Its calls then travel under its own proxy and upstreams, and the engine stays while it lives. */
async function registerShell(
  engine: EngineClient,
  env: Environment,
  { cwd, mode }: ShellOptions,
): Promise<string> {
  const [parent = process.ppid, ...ancestorPids] = lineageOf(process.ppid);
  const launch = await engine.registerLaunch({
    pid: parent,
    ancestorPids,
    command: 'shell',
    cwd,
    parentOriginId: env[WINDOW_VARIABLE] || null,
    network: networkFromEnvironment(env),
    upstreams: upstreamsFromEnvironment(env),
    // Otherwise it holds no base URL, and each of its agents is a launch of its own.
    revivesEngine: mode === 'all',
  });
  return launch.id;
}
