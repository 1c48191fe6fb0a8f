import { delimiter, win32 } from 'node:path';
import { BASE_URL_VARIABLES, prefixOf, type LeftAlone } from './base-url';
import { conflictFor, type DotenvConflict } from './dotenv-rule';
import { firstSet, WINDOW_VARIABLE, type Environment } from './environment';
import { loopbackBypass } from './no-proxy';
import { pathOf } from './shims/executables';
import { POWERSHELL } from './shims/powershell';
import { gitBashPath } from './shims/quoting';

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
  /** From `baseUrlHazards`. */
  hazards?: readonly LeftAlone[];
  /** From `writeShims`. */
  shimDirectory: string | null;
}

export interface TerminalSetup {
  variables: TerminalVariable[];
  /** Why a base URL variable is not among them. */
  leftAlone: LeftAlone[];
}

const SDK_VARIABLES = ['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL'] as const;

/** What a terminal, task or debug session gets. */
export function terminalSetup(options: TerminalOptions): TerminalSetup {
  const { mode, windowId, shimDirectory } = options;
  if (mode === 'off') return { variables: [], leftAlone: [] };

  const { variables, leftAlone }: TerminalSetup =
    mode === 'all' ? baseUrls(options) : { variables: [], leftAlone: [] };
  if (shimDirectory !== null) {
    variables.push({ name: 'PATH', value: shimDirectory + delimiter, how: 'prepend' });
  }
  if (windowId !== null) variables.push({ name: WINDOW_VARIABLE, value: windowId, how: 'replace' });
  return { variables, leftAlone };
}

/** A base URL outlives the folder that it was checked for, so only `all` gives any. */
function baseUrls({ env, relayUrl, dotenv, hazards }: TerminalOptions): TerminalSetup {
  const variables: TerminalVariable[] = [];
  const leftAlone: LeftAlone[] = [];
  for (const name of SDK_VARIABLES) {
    const reason =
      hazards?.find(({ variable }) => variable === name) ?? conflictFor(name, env, dotenv);
    const value = prefixOf(relayUrl, BASE_URL_VARIABLES[name]);
    if (reason) leftAlone.push(reason);
    else variables.push({ name, value, how: 'prepend' });
  }
  if (variables.length > 0) variables.push(...noProxyVariables(env));
  return { variables, leftAlone };
}

/** The new values that `variables` give to `env`, for a process that no shell starts. */
export function applyVariables(
  variables: readonly TerminalVariable[],
  env: Environment,
): Record<string, string> {
  const entries = variables.map(({ name, value, how }): [string, string] => {
    const current = name === 'PATH' ? pathOf(env) : env[name];
    const before = how === 'append' ? current : undefined;
    const after = how === 'prepend' ? current : undefined;
    return [name, [before, value, after].join('')];
  });
  return Object.fromEntries(entries);
}

/**
 * What VS Code's shell integration puts before PATH on Windows, where one value has to serve both
 * shells. Git Bash's reads it with `echo -e`, which stops at `\c`. To PowerShell all before that is
 * one entry that names no folder; and a PowerShell that ran the integration's script can run ours.
 */
export function windowsIntegrationPrefix(shimDirectory: string): string {
  const forPowerShell = `${win32.join(shimDirectory, POWERSHELL)};${shimDirectory};`;
  return `${gitBashPath(shimDirectory)}:\\c;${forPowerShell}`;
}

function noProxyVariables(env: Environment): TerminalVariable[] {
  return Object.entries(loopbackBypass(env)).map(([name, value]) => {
    const current = firstSet(env[name]);
    if (current === undefined) return { name, value, how: 'replace' };
    return { name, value: value.slice(current.length), how: 'append' };
  });
}
