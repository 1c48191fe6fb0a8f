import { posix } from 'node:path';
import { engineUrl, type EngineClient, type LaunchRegistration } from '../attach';
import { ConfigError } from '../config/error';
import { upstreamsFromEnvironment } from '../config/variables';
import type { Uncaptured } from '../model/origin';
import { agentHomesOf } from '../model/transcript-choice';
import { messageOf } from '../util/errors';
import { lineageOf } from './ancestors';
import { decide, undoCapture } from './decide';
import {
  WINDOW_VARIABLE,
  withChanges,
  type Environment,
  type EnvironmentChanges,
} from './environment';
import { inert, inertLines } from './inert';
import type { Launcher } from './launcher';

export interface LaunchRequest {
  launcher: Launcher;
  executable: string;
  args: readonly string[];
  env: Environment;
  cwd: string;
  dataDir: string;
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
  /** Capture would also have applied a replay, a budget or a configured upstream. */
  isSteered: boolean;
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
    isSteered: false,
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
  const { launcher, executable, args, cwd, pid } = request;
  const env = withChanges(request.env, untouched.changes);
  const { capture, uncaptured } = decide(launcher, { executable, args, env, cwd });

  const engine = await request.connect();
  const launch = await engine.registerLaunch({
    pid,
    ancestorPids: lineageOf(request.parentPid),
    command: launcher.command,
    cwd,
    parentOriginId: env[WINDOW_VARIABLE] || null,
    network: capture?.network ?? {},
    tunnel: capture?.tunnel,
    compaction: capture?.compaction,
    upstreams: upstreamsFromEnvironment(env),
    homes: agentHomesOf(env),
    uncaptured,
    replay: request.replay,
    revivesEngine: true,
  });
  if (request.replay && !launch.replay) throw new Error('The running engine is too old to replay.');
  const registered = {
    launchId: launch.id,
    hasWindow: launch.windowId !== null,
    isSteered: launch.isSteered ?? false,
    uncaptured,
    warnings: launch.warnings ?? [],
  };
  if (!capture) return { ...untouched, ...registered };

  const redirection = capture.redirect({
    baseUrl: relayUrlOf(engine, launch.id),
    proxyUrl: proxyUrlOf(engine, launch.id),
    authorityFile: launch.authorityFile ?? null,
    dataDir: request.dataDir,
  });
  return {
    ...registered,
    args: redirection.args ?? args,
    changes: { ...untouched.changes, ...redirection.env },
    gaps: capture.gaps ?? [],
  };
}

function proxyUrlOf({ file }: EngineClient, launchId: string): string {
  return engineUrl(file).replace('//', `//${launchId}:${file.captureKey}@`);
}
