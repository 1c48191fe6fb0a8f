import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { writeFile } from 'atomically';
import { LAUNCHERS } from '../../clients/launchers';
import { configuredShimCommands } from '../../config/shim-commands';
import { asString } from '../../util/json';
import { AGENT_COMMANDS, launcherFor } from '../agents';
import type { Environment } from '../environment';
import { homeOf, readJson, readText } from '../files';
import { cmdCli, cmdShim, type Files } from './cmd';
import { findExecutable, pathOf, SHIM_MARKER } from './executables';
import { POWERSHELL, powerShellShim } from './powershell';
import { shCli, shPanelWrapper, shShim, type ShimTarget } from './scripts';

/** Where installers put agents, which an rc file may add to PATH unknown to the editor. */
const HOME_BINS = [
  '.local/bin',
  ...LAUNCHERS.flatMap(({ installFolder }) => installFolder ?? []),
  '.bun/bin',
  '.npm-global/bin',
  '.volta/bin',
  'AppData/Roaming/npm',
];

const CLI = 'tracepane';
const ON_WINDOWS = process.platform === 'win32';

export function ownShimTarget(dataDir: string, distDir: string): ShimTarget {
  return { dataDir, nodePath: process.execPath, scriptPath: join(distDir, 'shim.js') };
}

export function panelWrapperOf(dataDir: string): string {
  return join(dataDir, 'claude-panel-wrapper');
}

export function findAgent(command: string, env: Environment): string | null {
  const homeBins = HOME_BINS.map((directory) => join(homeOf(env), directory));
  return findExecutable(command, [pathOf(env), ...homeBins].join(delimiter));
}

/** The agents, and the commands that the configuration and the editor's setting add to them. */
export async function commandsToShim(env: Environment, fromEditor: readonly string[] = []) {
  const named = [...(await configuredShimCommands(env)), ...fromEditor]
    .map((name) => launcherFor(name).command)
    .filter((name) => name !== CLI);
  return [...new Set([...AGENT_COMMANDS, ...named.sort()])];
}

/** Each list has a directory of its own, so that one workspace's list changes no other's terminals. */
function directoryFor(dataDir: string, commands: readonly string[]): string {
  const named = commands.filter((command) => !AGENT_COMMANDS.includes(command));
  if (named.length === 0) return join(dataDir, 'shims');
  const digest = createHash('sha256').update(named.join()).digest('hex');
  return join(dataDir, 'shims', `with-${digest.slice(0, 8)}`);
}

/**
 * Brings the shims in line with what is installed, and returns their directory. What is not
 * installed gets none, or an rc file's `command -v codex` would be told a lie.
 */
export async function writeShims(
  target: ShimTarget,
  env: Environment,
  fromEditor: readonly string[] = [],
): Promise<string> {
  const commands = await commandsToShim(env, fromEditor);
  const directory = directoryFor(target.dataDir, commands);
  await mkdir(directory, { recursive: true, mode: 0o700 });

  // Windows differ in their PATH, so an agent that another one found stays while it exists.
  const known = readJson(join(directory, SHIM_MARKER));
  const installed: Record<string, string> = {};
  for (const command of commands) {
    const executable = findAgent(command, env) ?? asString(known[command]);
    if (executable !== undefined && existsSync(executable)) installed[command] = executable;
  }

  const wanted: Files = {
    [SHIM_MARKER]: JSON.stringify(installed),
    [CLI]: shCli(target),
    ...(ON_WINDOWS && { ...cmdCli(target), [join(POWERSHELL, SHIM_MARKER)]: '{}' }),
  };
  for (const command of Object.keys(installed)) Object.assign(wanted, shimsOf(command, target));
  for (const [name, text] of Object.entries(wanted)) await update(join(directory, name), text);
  for (const name of commands.flatMap((command) => Object.keys(shimsOf(command, target)))) {
    if (!(name in wanted)) await rm(join(directory, name), { force: true });
  }
  return directory;
}

/** Windows has three kinds of shell, and each looks for a file of its own. */
function shimsOf(command: string, target: ShimTarget): Files {
  const forSh = { [command]: shShim(command, target) };
  if (!ON_WINDOWS) return forSh;
  const forPowerShell = { [join(POWERSHELL, `${command}.ps1`)]: powerShellShim(command, target) };
  return { ...forSh, ...cmdShim(command, target), ...forPowerShell };
}

/** Writes the script for `claudeCode.claudeProcessWrapper` (POSIX only), and returns its path. */
export async function writePanelWrapper(target: ShimTarget): Promise<string> {
  const path = panelWrapperOf(target.dataDir);
  await mkdir(target.dataDir, { recursive: true, mode: 0o700 });
  await update(path, shPanelWrapper(target));
  return path;
}

async function update(path: string, text: string): Promise<void> {
  if (readText(path) !== text) await writeFile(path, text, { mode: 0o700, fsync: false });
}
