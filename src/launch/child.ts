import { constants } from 'node:os';
import { isatty } from 'node:tty';
import spawn from 'cross-spawn';
import {
  isBatchFile,
  pastNpmScript,
  pathOf,
  systemProgram,
  type Program,
} from './shims/executables';
import { windowsCommandLine } from './shims/quoting';

export interface Ending {
  /** As a shell reports it, so 128 and more for a signal. */
  exitCode: number;
  signal: NodeJS.Signals | null;
}

const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const FORWARDED: NodeJS.Signals[] = [...FROM_KEYBOARD, 'SIGTERM', 'SIGHUP', 'SIGUSR2'];

function start({ executable, args }: Program, env: NodeJS.ProcessEnv) {
  if (!isBatchFile(executable)) return spawn(executable, args, { env, stdio: 'inherit' });
  if (args.some((arg) => /[\r\n]/.test(arg))) {
    throw new Error(`${executable} is a batch file, which cannot take an argument of two lines.`);
  }
  // cmd expands a variable only once, so a % in an argument stays as it is.
  const TRACEPANE_COMMAND = `"${executable}" ${windowsCommandLine(args)}`;
  return spawn(systemProgram('cmd.exe'), ['/d', '/v:off', '/s', '/c', '"%TRACEPANE_COMMAND%"'], {
    windowsVerbatimArguments: true,
    env: { ...env, TRACEPANE_COMMAND },
    stdio: 'inherit',
  });
}

/** Runs a program on this process's own streams, and passes on the signals meant for it. */
export function runToEnd(executable: string, args: readonly string[], env: NodeJS.ProcessEnv) {
  const child = start(pastNpmScript({ executable, args }, pathOf(env)), env);
  // A terminal signals both of us, and to many agents a second Ctrl+C means "quit".
  const atTerminal = [0, 1, 2].some((stream) => isatty(stream));
  const forward = (signal: NodeJS.Signals) => {
    if (!(atTerminal && FROM_KEYBOARD.includes(signal))) child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);

  return new Promise<Ending>((resolve, reject) => {
    child.once('error', reject);
    child.once('exit', (code, signal) => {
      resolve({ exitCode: signal ? 128 + constants.signals[signal] : (code ?? 1), signal });
    });
  }).finally(() => {
    for (const signal of FORWARDED) process.off(signal, forward);
  });
}
