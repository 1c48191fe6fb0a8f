import { delimiter } from 'node:path';
import { BASE_URL_VARIABLES, prefixOf, type BaseUrlVariable } from './base-url';
import { conflictFor, type DotenvConflict } from './dotenv-rule';
import { firstSet, WINDOW_VARIABLE, type Environment } from './environment';
import { loopbackBypass } from './no-proxy';

export type CaptureMode = 'agents' | 'all' | 'off';

export interface TerminalVariable {
  name: string;
  value: string;
  /**
   * `prepend` and `append` apply both before and after the shell's rc files, and may repeat.
   * `replace` applies before them only, so that the user's own value wins.
   */
  how: 'prepend' | 'append' | 'replace';
}

export interface TerminalOptions {
  mode: CaptureMode;
  /** `http://127.0.0.1:PORT/c/KEY.ORIGIN` */
  relayUrl: string;
  /** The window's origin id, or null outside the editor. */
  windowId: string | null;
  /** What the terminal would have without us, as far as that is known. */
  env: Environment;
  /** From `findDotenvConflicts`. */
  dotenv: readonly DotenvConflict[];
  /** From `writeShims`. */
  shimDirectory: string | null;
}

export interface TerminalSetup {
  variables: TerminalVariable[];
  /** Why a base URL variable is not among them. */
  leftAlone: DotenvConflict[];
}

const CAPTURED: Record<CaptureMode, BaseUrlVariable[]> = {
  agents: ['ANTHROPIC_BASE_URL'],
  all: ['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL'],
  off: [],
};

/** What a terminal, task or debug session gets. */
export function terminalSetup(options: TerminalOptions): TerminalSetup {
  const { mode, env, relayUrl, windowId, shimDirectory } = options;
  const variables: TerminalVariable[] = [];
  const leftAlone: DotenvConflict[] = [];
  if (mode === 'off') return { variables, leftAlone };

  for (const name of CAPTURED[mode]) {
    const conflict = conflictFor(name, env, options.dotenv);
    const value = prefixOf(relayUrl, BASE_URL_VARIABLES[name]);
    if (conflict) leftAlone.push(conflict);
    else variables.push({ name, value, how: 'prepend' });
  }
  variables.push(...noProxyVariables(env));
  if (shimDirectory !== null) {
    variables.push({ name: 'PATH', value: shimDirectory + delimiter, how: 'prepend' });
  }
  if (windowId !== null) variables.push({ name: WINDOW_VARIABLE, value: windowId, how: 'replace' });
  return { variables, leftAlone };
}

/** The new values that `variables` give to `env`, for a process that no shell starts. */
export function applyVariables(
  variables: readonly TerminalVariable[],
  env: Environment,
): Record<string, string> {
  const entries = variables.map(({ name, value, how }): [string, string] => {
    const before = how === 'append' ? env[name] : undefined;
    const after = how === 'prepend' ? env[name] : undefined;
    return [name, [before, value, after].join('')];
  });
  return Object.fromEntries(entries);
}

function noProxyVariables(env: Environment): TerminalVariable[] {
  return Object.entries(loopbackBypass(env)).map(([name, value]) => {
    const current = firstSet(env[name]);
    if (current === undefined) return { name, value, how: 'replace' };
    return { name, value: value.slice(current.length), how: 'append' };
  });
}
