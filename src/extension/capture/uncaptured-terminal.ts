import * as vscode from 'vscode';
import { pathOf, shellScript, systemProgram, type EnvironmentChanges } from '../../launch';
import { terminalEnvironment } from '../common/environment';

/** The name is the one mark that a terminal keeps across a reload. */
export const UNCAPTURED_TERMINAL = 'Uncaptured';

type Start = Pick<vscode.TerminalOptions, 'strictEnv' | 'env' | 'shellPath' | 'shellArgs'>;

/** Only a strict environment escapes the variables that extensions contribute. */
function startStrictly(): Start {
  const env = { ...terminalEnvironment(), TERM_PROGRAM: 'vscode', COLORTERM: 'truecolor' };
  return { strictEnv: true, env };
}

/** A remote window drops `strictEnv`, so there a first program takes our variables back. */
function startUndoing(collection: vscode.EnvironmentVariableCollection): Start {
  const original = terminalEnvironment();
  const changes: EnvironmentChanges = {};
  collection.forEach((name) => (changes[name] = original[name] ?? null));
  if (process.platform === 'win32') {
    const path = pathOf(original);
    const script = shellScript('powershell', { ...changes, PATH: path, Path: path });
    const shellPath = systemProgram('WindowsPowerShell/v1.0/powershell.exe');
    return { shellPath, shellArgs: ['-NoExit', '-Command', script] };
  }
  // VS Code's shell integration would put the variables back, and is not injected into `env`.
  const script = `${shellScript('bash', changes)} exec "$0"`;
  return { shellPath: '/usr/bin/env', shellArgs: ['sh', '-c', script, vscode.env.shell] };
}

export function openUncapturedTerminal(collection: vscode.EnvironmentVariableCollection): void {
  const start = vscode.env.remoteName === undefined ? startStrictly() : startUndoing(collection);
  const iconPath = new vscode.ThemeIcon('eye-closed');
  vscode.window.createTerminal({ name: UNCAPTURED_TERMINAL, iconPath, ...start }).show();
}
