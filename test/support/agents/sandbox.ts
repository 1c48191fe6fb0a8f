import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { cleanEnvironment, temporaryDirectory } from '../environment';
import { installPrograms } from './programs';

const RUN_LIMIT_MS = 100_000;

/** Nothing listens on the discard port, so neither a client nor its tunnel can leave this machine. */
export const OFFLINE = { HTTPS_PROXY: 'http://127.0.0.1:9', NO_PROXY: '127.0.0.1' };

export type Environment = Record<string, string>;

/** A command line, and the variables that it needs beside a clean environment. */
export interface Invocation {
  command: string;
  args: string[];
  env: Environment;
}

export interface RunResult {
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** A throwaway home and workspace, with the pinned clients first on PATH. */
export interface Sandbox {
  home: string;
  workspace: string;
  bin: string;
  env: Environment;
  run(invocation: Invocation): Promise<RunResult>;
  remove(): void;
}

export function writeFile(path: string, content: string | object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
}

export function createSandbox(): Sandbox {
  const root = temporaryDirectory();
  const home = join(root, 'home');
  const workspace = join(root, 'workspace');
  const temporary = join(root, 'tmp');
  for (const directory of [home, workspace, temporary]) mkdirSync(directory);
  const bin = installPrograms(join(root, 'bin'));
  const env = cleanEnvironment(home, { ...OFFLINE, TMPDIR: temporary, SHELL: '/bin/bash' });
  env.PATH = bin + delimiter + env.PATH;

  async function run(invocation: Invocation): Promise<RunResult> {
    const child = spawn(invocation.command, invocation.args, {
      cwd: workspace,
      env: { ...env, ...invocation.env },
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: RUN_LIMIT_MS,
    });
    const [stdout, stderr, [exitCode]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { exitCode, stdout, stderr };
  }

  const remove = () => rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  return { home, workspace, bin, env, run, remove };
}

/** The standard output of a run that must succeed. */
export function outputOf({ exitCode, stdout, stderr }: RunResult): string {
  if (exitCode !== 0) throw new Error(`The client exited with ${exitCode}:\n${stderr}\n${stdout}`);
  return stdout;
}
