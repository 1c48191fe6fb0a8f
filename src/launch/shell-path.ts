import { spawn } from 'node:child_process';
import { win32 } from 'node:path';
import { SECOND } from '../model/units';
import type { Environment } from './environment';
import { homeOf } from './files';

const TIMEOUT = 10 * SECOND;
const PATH_LINE = /^PATH=(.*?)\r?\n/m;

/** What makes a shell read its rc files as in a terminal, and then print a line with its PATH. */
function argumentsFor(shell: string): string[] | null {
  const { name } = win32.parse(shell.toLowerCase());
  if (name === 'pwsh' || name === 'powershell') {
    const print = "[Console]::OutputEncoding = [Text.Encoding]::UTF8; ''; 'PATH=' + $env:PATH";
    return ['-NoLogo', '-NonInteractive', '-Command', print];
  }
  if (!['bash', 'zsh', 'fish', 'sh', 'dash', 'ksh'].includes(name)) return null;
  if (process.platform === 'win32') {
    return ['-l', '-i', '-c', 'echo; echo "PATH=$(/usr/bin/cygpath -wp "$PATH")"'];
  }
  // VS Code's terminals are login shells on macOS alone.
  return [...(process.platform === 'darwin' ? ['-l'] : []), '-i', '-c', 'echo; /usr/bin/env'];
}

/** The PATH of a new terminal once its rc files have run, or null where the shell does not say. */
export function pathAfterRcFiles(shell: string, env: Environment): Promise<string | null> {
  const args = argumentsFor(shell);
  if (!args) return Promise.resolve(null);
  const child = spawn(shell, args, {
    cwd: homeOf(env),
    // VS Code sets this when it asks the same, so that rc files can skip tmux and the like.
    env: { ...env, VSCODE_RESOLVING_ENVIRONMENT: '1' },
    stdio: ['ignore', 'pipe', 'ignore'],
    // An interactive shell would take over the terminal that the editor was started from.
    detached: process.platform !== 'win32',
    windowsHide: true,
    timeout: TIMEOUT,
    killSignal: 'SIGKILL',
  });
  return new Promise((resolve) => {
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      output += chunk;
      const path = PATH_LINE.exec(output)?.[1];
      if (path !== undefined) resolve(path);
    });
    child.on('error', () => resolve(null)).on('close', () => resolve(null));
    // A daemon that an rc file started may hold the pipe open for ever.
    child.on('exit', () => setTimeout(() => child.stdout.destroy(), SECOND).unref());
  });
}
