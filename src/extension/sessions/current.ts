import * as vscode from 'vscode';
import type { Session } from '../../model/trace';
import type { Services } from '../services';

export function latestFirst(sessions: readonly Session[]): Session[] {
  return sessions.toSorted((a, b) => b.lastActiveAt.localeCompare(a.lastActiveAt));
}

/** The latest session of the agents that ran in the active terminal. */
export function activeTerminalSession({ sessions, terminals }: Services): Session | undefined {
  const active = vscode.window.activeTerminal;
  if (!active) return undefined;
  return latestFirst([...sessions.here, ...sessions.elsewhere]).find(({ originId }) => {
    return terminals.terminalOf(originId) === active;
  });
}
