import { delimiter } from 'node:path';
import {
  connectLaunch,
  EngineClient,
  findEngine,
  LAUNCH_TIMEOUT,
  reachEngine,
  type LaunchRegistration,
} from '../attach';
import type { CallListing } from '../model/api';
import { plural } from '../model/format';
import { messageOf } from '../util/errors';
import { AGENT_COMMANDS, launcherFor, recognise } from './agents';
import { runToEnd, type Ending } from './child';
import { costOfLaunch, callsOfLaunches, launchesWithin } from './cost-line';
import { withChanges, type Environment } from './environment';
import { inert, inertLines } from './inert';
import { describeUncaptured, describeWarning, prepareLaunch } from './prepare';
import { findExecutable, pathOf, wrapperText } from './shims/executables';
import { ownShimTarget, writeShims } from './shims/write';

export interface RunOptions {
  command: string;
  args: readonly string[];
  env: Environment;
  dataDir: string;
  distDir: string;
  replay?: LaunchRegistration['replay'];
}

/** What a shell gives for a command that it cannot find. */
const NOT_FOUND = 127;

const NOTHING_REPLAYED =
  'Tracepane: no call was replayed. If the command made any, they went to the provider uncaptured.';

/** `tracepane run`: everything that it says goes to stderr, so stdout is the command's alone. */
export async function runCaptured(options: RunOptions): Promise<Ending> {
  const { command, args, env, dataDir, distDir, replay } = options;
  const executable = findExecutable(command, pathOf(env));
  if (executable === null) {
    console.error(inert(`Tracepane: ${command} was not found, or is not executable.`));
    return { exitCode: NOT_FOUND, signal: null };
  }

  const { launcher, ownArgsStart } = recognise(command, args);
  const launch = await prepareLaunch({
    launcher,
    executable,
    args: args.slice(ownArgsStart),
    env,
    cwd: process.cwd(),
    dataDir,
    pid: process.pid,
    parentPid: process.ppid,
    connect: () => connectLaunch({ dataDir, distDir, env, isExplicit: true }),
    replay,
  });
  for (const warning of launch.warnings) console.error(describeWarning(warning));
  if (replay && launch.uncaptured) {
    const refusal = 'Nothing was run, since its calls would reach the provider.';
    throw new Error(`${describeUncaptured(launcher.name, launch.uncaptured)} ${refusal}`);
  }
  if (launch.uncaptured) console.error(describeUncaptured(launcher.name, launch.uncaptured));
  for (const gap of launch.gaps) console.error(inert(`Tracepane: ${gap}`));

  const capturedAs = launch.uncaptured ? null : launch.launchId;
  const childEnv = withChanges(env, launch.changes);
  // A wrapper that looks its agent up by name would find the shim, and through that itself.
  const isAgent = ownArgsStart === 0 && AGENT_COMMANDS.includes(launcher.command);
  const isWrapper = isAgent && wrapperText(executable) !== undefined;
  if (capturedAs !== null && !isWrapper) {
    // A script or an agent may start an agent, which no variable would capture.
    const shims = await writeShims(ownShimTarget(dataDir, distDir), env).catch(() => null);
    if (shims !== null) childEnv.PATH = shims + delimiter + pathOf(env);
  }

  const allArgs = [...args.slice(0, ownArgsStart), ...launch.args];
  const ending = await runToEnd(executable, allArgs, childEnv);
  if (capturedAs === null) return ending;
  if (replay) return endReplay(dataDir, capturedAs, ending);
  console.error(await lastLine(dataDir, capturedAs, launcher.name));
  return ending;
}

/** A run that strayed fails, even where the agent got over the error. */
async function endReplay(dataDir: string, launchId: string, ending: Ending): Promise<Ending> {
  const engine = await findEngine(dataDir);
  if (!engine) throw new Error('Tracepane: the engine stopped during the replay.');
  const { text, hasStrayed } = await reportReplay(engine, launchId);
  console.error(text);
  return hasStrayed && ending.exitCode === 0 ? { ...ending, exitCode: 1 } : ending;
}

async function lastLine(dataDir: string, launchId: string, name: string): Promise<string> {
  try {
    // The engine may have been replaced since the launch.
    const engine = await reachEngine(dataDir, LAUNCH_TIMEOUT);
    if (!engine) return 'Tracepane: cost unknown. The engine is no longer running.';
    const launch = (await engine.launches()).find(({ id }) => id === launchId);
    if (launch?.uncaptured) return describeUncaptured(name, launch.uncaptured);
    // It is not frozen, and a busy index may take longer than that.
    return await costOfLaunch(new EngineClient(engine.file), launchId);
  } catch (error) {
    return `Tracepane: cost unknown. ${messageOf(error)}`;
  }
}

/** A title or a token count that the recording lacks does not change how a run goes. */
function hasStrayed({ kind, status }: CallListing): boolean {
  return (kind === 'step' || kind === 'compaction') && status !== null && status >= 400;
}

/** How a replay went, with the diff of the first request that strayed. */
async function reportReplay(engine: EngineClient, launchId: string) {
  const launches = await launchesWithin(engine, launchId);
  const calls = await callsOfLaunches(engine, launches);
  const replayed = calls.filter(({ kind, status }) => kind !== 'other' && status === 200);
  const strayed = calls.filter(hasStrayed);
  const escaped = launches.find(({ uncaptured }) => uncaptured);
  if (escaped?.uncaptured) {
    const cause = describeUncaptured(launcherFor(escaped.command).name, escaped.uncaptured);
    return { text: `${cause} Its calls were not replayed.`, hasStrayed: true };
  }
  if (replayed.length + strayed.length === 0) return { text: NOTHING_REPLAYED, hasStrayed: true };

  const line = `Tracepane: replayed ${plural(replayed.length, 'call')} at no cost`;
  const first = strayed.at(-1);
  if (!first) return { text: `${line}.`, hasStrayed: false };

  const { reply } = await engine.api.get('/api/calls/:id', { id: first.id });
  const diff = inertLines(reply?.error?.message ?? '');
  return {
    text: `${diff}\n${line}; ${plural(strayed.length, 'request')} strayed.`,
    hasStrayed: true,
  };
}
