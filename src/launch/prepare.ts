import { posix } from 'node:path';
import type { EngineClient, LaunchRegistration, Uncaptured } from '../attach';
import { ConfigError } from '../config/error';
import { upstreamsFromEnvironment } from '../config/variables';
import { messageOf } from '../model/errors';
import type { Invocation, Launcher } from './agents/launcher';
import { lineageOf } from './ancestors';
import { BASE_URL_NAMES, BASE_URL_VARIABLES, hasPrefix, prefixOf } from './base-url';
import { decide, undoCapture } from './decide';
import { conflictFor, findDotenvConflicts } from './dotenv-rule';
import { WINDOW_VARIABLE, withChanges } from './environment';
import type { Environment, EnvironmentChanges } from './environment';
import { inert, inertLines } from './inert';
import { loopbackBypass } from './no-proxy';

export interface LaunchRequest {
  launcher: Launcher;
  args: readonly string[];
  env: Environment;
  cwd: string;
  /** The process that the agent becomes, or that waits for it, and that one's parent. */
  pid: number;
  parentPid: number;
  /** Rejects, with the cause in words for the user, where no engine is to be had. */
  connect: () => Promise<EngineClient>;
  replay?: LaunchRegistration['replay'];
}

/** How to run the agent, captured or not. */
export interface PreparedLaunch {
  args: readonly string[];
  changes: EnvironmentChanges;
  /** Null where it was not registered. */
  launchId: string | null;
  uncaptured: Uncaptured | null;
  /** A window has been told of it, and will tell the user if it is uncaptured. */
  hasWindow: boolean;
  gaps: string[];
  /** Faults of the configuration, for stderr even where nobody watches: they may cost money. */
  warnings: string[];
}

const HELP_FLAGS = ['--help', '-h', '--version'];

/** Of an unknown program nothing is one: its `-h` may well mean a host. */
export function isChore(launcher: Launcher, [first = '']: readonly string[]): boolean {
  return launcher.chores.length > 0 && [...HELP_FLAGS, ...launcher.chores].includes(first);
}

/** What shims and `tracepane run` share. It never rejects: at worst the agent runs untouched. */
export async function prepareLaunch(request: LaunchRequest): Promise<PreparedLaunch> {
  const { launcher, args, env } = request;
  const untouched: PreparedLaunch = {
    args,
    changes: undoCapture(env),
    launchId: null,
    uncaptured: null,
    hasWindow: false,
    gaps: [],
    warnings: [],
  };
  if (isChore(launcher, args)) return untouched;

  try {
    return await register(request, untouched);
  } catch (error) {
    if (error instanceof ConfigError) return { ...untouched, ...unconfigured(error) };
    const fix = 'Run "tracepane doctor", or "Tracepane: Check Capture" in the editor.';
    return { ...untouched, uncaptured: { cause: messageOf(error), fix } };
  }
}

function unconfigured({ message }: ConfigError) {
  const uncaptured = { cause: "Tracepane's configuration has a fault.", fix: 'Correct it.' };
  return { uncaptured, warnings: [`Your upstreams and budgets do not apply. ${message}`] };
}

export function describeWarning(warning: string): string {
  return inertLines(`Tracepane: ${warning}`);
}

export function describeUncaptured(name: string, { cause, fix }: Uncaptured): string {
  return inert(`Tracepane: ${name} is not captured. ${cause} ${fix}`);
}

/** The relay's address for an origin, without a provider. */
export function relayUrlOf(engine: EngineClient, originId?: string): string {
  return posix.dirname(engine.baseUrl('anthropic', originId));
}

async function register(
  request: LaunchRequest,
  untouched: PreparedLaunch,
): Promise<PreparedLaunch> {
  const { launcher, args, cwd, pid } = request;
  const env = withChanges(request.env, untouched.changes);
  const invocation = { args, env, cwd, dotenv: findDotenvConflicts([cwd]) };
  const { capture, network, uncaptured } = decide(launcher, invocation);

  const engine = await request.connect();
  const launch = await engine.registerLaunch({
    pid,
    ancestorPids: lineageOf(request.parentPid),
    command: launcher.command,
    cwd,
    parentOriginId: env[WINDOW_VARIABLE] || null,
    network,
    upstreams: upstreamsFromEnvironment(env),
    uncaptured,
    replay: request.replay,
    revivesEngine: true,
  });
  if (request.replay && !launch.replay) throw new Error('The running engine is too old to replay.');
  const registered = {
    launchId: launch.id,
    hasWindow: launch.windowId !== null,
    uncaptured,
    warnings: launch.warnings ?? [],
  };
  if (!capture) return { ...untouched, ...registered };

  const relayUrl = relayUrlOf(engine, launch.id);
  const redirection = capture.redirect(relayUrl);
  return {
    ...registered,
    args: redirection.args ?? args,
    changes: {
      ...untouched.changes,
      ...renewedPrefixes(request.env, invocation, relayUrl),
      ...loopbackBypass(capture.loadedEnv),
      ...redirection.env,
    },
    gaps: capture.gaps ?? [],
  };
}

/** What the terminal captured stays captured, for the programs that the agent runs. */
function renewedPrefixes(terminal: Environment, { env, dotenv }: Invocation, relayUrl: string) {
  const renewed: Record<string, string> = {};
  for (const name of BASE_URL_NAMES) {
    if (!hasPrefix(terminal[name]) || conflictFor(name, env, dotenv)) continue;
    renewed[name] = prefixOf(relayUrl, BASE_URL_VARIABLES[name]) + (env[name] ?? '');
  }
  return renewed;
}
