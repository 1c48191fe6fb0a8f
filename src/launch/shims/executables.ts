import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import which from 'which';
import { KIB } from '../../model/units';
import type { Environment } from '../environment';
import { readText } from '../files';

/** A file by which any directory of shims is known, whichever data directory it belongs to. */
export const SHIM_MARKER = '.tracepane-shims';

/** What Windows can start by itself. */
export const PROGRAM_ENDINGS = ['.com', '.exe', '.bat', '.cmd'];

/** The last line of the batch file that npm writes for a program: Node's flags, and the program. */
const NPM_COMMAND = /^(?:.* & "%_prog%" (.*))?"%dp0%\\([^"]+)" +%\*\s*$/m;

const LONGEST_WRAPPER_BYTES = 16 * KIB;

export interface Program {
  executable: string;
  args: readonly string[];
}

export function pathOf(env: Environment): string {
  return env.PATH ?? env.Path ?? '';
}

export function isShimDirectory(directory: string): boolean {
  return existsSync(join(directory, SHIM_MARKER));
}

export function withoutShims(path: string): string {
  const directories = path.split(delimiter);
  return directories.filter((directory) => !isShimDirectory(directory)).join(delimiter);
}

/**
 * The first program of that name on a path, shim or not. `which` is asked about one directory at a
 * time, since on Windows it would search the current one first, and run a project's own file.
 */
export function firstOnPath(
  command: string,
  path: string,
  endings = PROGRAM_ENDINGS,
): string | null {
  if (basename(command) !== command) return which.sync(command, { nothrow: true });
  // An empty entry means the current directory to a POSIX shell, and nothing to Windows.
  const skipsEmpty = process.platform === 'win32' || path === '';
  for (const entry of path.split(delimiter)) {
    if (entry === '' && skipsEmpty) continue;
    const file = resolve(entry.replace(/^"(.*)"$/, '$1'), command);
    const found = which.sync(file, { pathExt: endings.join(delimiter), nothrow: true });
    if (found !== null) return found;
  }
  return null;
}

/** The program that a command would run if there were no shims. */
export function findExecutable(command: string, path: string, endings?: string[]): string | null {
  return firstOnPath(command, withoutShims(path), endings);
}

/** One of Windows's own programs, which by its bare name would be sought in the current directory. */
export function systemProgram(name: string): string {
  return join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

export function isBatchFile(executable: string): boolean {
  return process.platform === 'win32' && /\.(bat|cmd)$/i.test(executable);
}

/** The text of a short shell script or batch file, which may be the user's wrapper for an agent. */
export function wrapperText(executable: string): string | undefined {
  const text = readText(executable, LONGEST_WRAPPER_BYTES);
  return isBatchFile(executable) || /^#!.*sh\b/.test(text ?? '') ? text : undefined;
}

/**
 * What npm's script for a program would start, or else the program as given. On Windows those
 * scripts drop the caller's variables, cut an argument at a line break and lose a `--`.
 */
export function pastNpmScript(program: Program, path: string): Program {
  if (process.platform !== 'win32' || !/\.(cmd|ps1)$/i.test(program.executable)) return program;
  const text = readText(program.executable.replace(/ps1$/i, 'cmd')) ?? '';
  const [, flags, target] = NPM_COMMAND.exec(text) ?? [];
  // `@SET` gives the program a variable of its own.
  if (target === undefined || !text.includes(':find_dp0') || text.includes('@SET ')) return program;

  const directory = dirname(program.executable);
  const file = join(directory, target);
  if (flags === undefined) return { executable: file, args: program.args };
  const node = findExecutable('node', directory + delimiter + path, ['.exe']);
  if (node === null || !text.includes('"_prog=node"')) return program;
  return { executable: node, args: [...(flags.match(/\S+/g) ?? []), file, ...program.args] };
}
