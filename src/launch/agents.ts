import { win32 } from 'node:path';
import { LAUNCHERS } from '../clients/launchers';
import type { Launcher } from './launcher';
import { otherProgram } from './program';

export const AGENT_COMMANDS = LAUNCHERS.map(({ command }) => command);

const EXECUTABLE_ENDING = /\.(exe|cmd|bat|js)$/i;
const PACKAGE_RUNNERS = ['npx', 'pnpx', 'bunx'];

function nameOf(command: string): string {
  return win32.basename(command).replace(EXECUTABLE_ENDING, '');
}

/** `command` is a name or a path. */
export function launcherFor(command: string): Launcher {
  const name = nameOf(command);
  return LAUNCHERS.find((launcher) => launcher.command === name) ?? otherProgram(name);
}

/** Also knows an agent behind `npx`, whose own arguments start after the package's name. */
export function recognise(command: string, args: readonly string[]) {
  const index = args.findIndex((arg) => !['-y', '--yes'].includes(arg));
  const name = args[index]?.replace(/(?<=.)@.*/, '');
  const packaged = LAUNCHERS.find((each) => name === each.npmPackage || name === each.command);
  if (packaged && PACKAGE_RUNNERS.includes(nameOf(command))) {
    return { launcher: packaged, ownArgsStart: index + 1 };
  }
  return { launcher: launcherFor(command), ownArgsStart: 0 };
}
