import * as vscode from 'vscode';
import { findAgent } from '../../launch';
import { command, setContext } from '../common/commands';
import { terminalEnvironment } from '../common/environment';
import { notify } from '../common/notify';
import { captureMode, setCaptureMode } from '../common/settings';
import type { Feature } from '../services';
import type { TerminalCapture } from './terminal-capture';
import { openUncapturedTerminal } from './uncaptured-terminal';

async function turnCaptureOn(): Promise<void> {
  await setCaptureMode(undefined);
  if (captureMode() === 'off') await setCaptureMode('agents');
}

export const captureControls: Feature = ({ origin }) => [
  origin.onDidChange(() => setContext('tracepane.paused', origin.paused)),
  command('tracepane.pauseRecording', () => origin.setPaused(true)),
  command('tracepane.resumeRecording', () => origin.setPaused(false)),
  command('tracepane.turnCaptureOn', turnCaptureOn),
  command('tracepane.turnCaptureOff', async () => {
    await setCaptureMode('off');
    notify('info', 'Capture is off for new terminals. Those already open are still recorded.', {
      'Pause Recording': () => origin.setPaused(true),
    });
  }),
];

const CLAUDE_CODE_SETUP = 'https://code.claude.com/docs/en/setup';

async function startClaudeCode(capture: TerminalCapture): Promise<void> {
  await capture.settled();
  const terminal = vscode.window.createTerminal({ name: 'Claude Code' });
  terminal.show();
  // Typed even when it is not found here, since an rc file may put it on PATH.
  terminal.sendText('claude');
  if (findAgent('claude', terminalEnvironment()) === null) {
    notify('info', 'Claude Code does not seem to be installed.', {
      'How to Install': () => vscode.env.openExternal(vscode.Uri.parse(CLAUDE_CODE_SETUP)),
    });
  }
}

export const terminalCommands: Feature = ({ capture, context }) => [
  command('tracepane.openUncapturedTerminal', () =>
    openUncapturedTerminal(context.environmentVariableCollection),
  ),
  command('tracepane.startClaudeCode', () => startClaudeCode(capture)),
];
