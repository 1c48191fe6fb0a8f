import * as vscode from 'vscode';
import { messageOf } from '../../util/errors';
import { withoutLinks } from './inert';

export type Severity = 'info' | 'warning' | 'error';

/** What each button does, by its label. */
export type Buttons = Record<string, () => unknown>;

const SHOW = {
  info: 'showInformationMessage',
  warning: 'showWarningMessage',
  error: 'showErrorMessage',
} as const;

export function notify(severity: Severity, message: string, buttons: Buttons = {}): void {
  const shown = vscode.window[SHOW[severity]](withoutLinks(message), ...Object.keys(buttons));
  void shown.then((label) => reportFailure(() => label && buttons[label]?.()));
}

/** Runs something that the user asked for, and tells them if it fails. */
export async function reportFailure(run: () => unknown): Promise<void> {
  try {
    await run();
  } catch (error) {
    notify('error', messageOf(error));
  }
}

/** True the first time that it is asked about a key, in this window or any later one. */
export function isFirstTime(memory: vscode.Memento, key: string): boolean {
  if (memory.get(key)) return false;
  void memory.update(key, true);
  return true;
}
