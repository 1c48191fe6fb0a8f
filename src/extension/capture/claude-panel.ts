import * as vscode from 'vscode';
import { panelWrapperOf, writePanelWrapper, type ShimTarget } from '../../launch';
import { messageOf } from '../../util/errors';
import { command } from '../common/commands';
import { notify } from '../common/notify';
import type { Feature } from '../services';

const EXTENSION_ID = 'anthropic.claude-code';
const WRAPPER = 'claudeProcessWrapper';
const USE_TERMINAL = 'useTerminal';

/** Claude Code cannot start a script as its wrapper there, so it is run in a terminal instead. */
const onWindows = process.platform === 'win32';

function claudeSettings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('claudeCode');
}

export function configuredWrapper(): string {
  return claudeSettings().get<string | null>(WRAPPER) ?? '';
}

function usesOurWrapper({ dataDir }: ShimTarget): boolean {
  return configuredWrapper() === panelWrapperOf(dataDir);
}

async function setClaudeSetting(key: string, value: string | boolean | undefined): Promise<void> {
  await claudeSettings().update(key, value, vscode.ConfigurationTarget.Global);
}

async function toggleTerminalMode(): Promise<string> {
  const wasOn = claudeSettings().get(USE_TERMINAL) === true;
  await setClaudeSetting(USE_TERMINAL, wasOn ? undefined : true);
  return wasOn
    ? 'Claude Code opens in its own panel again, uncaptured.'
    : 'Claude Code now opens in a terminal, where it is captured. On Windows its panel cannot be.';
}

async function toggleWrapper(target: ShimTarget): Promise<string> {
  if (usesOurWrapper(target)) {
    await setClaudeSetting(WRAPPER, undefined);
    return 'New conversations in the Claude Code panel are no longer captured.';
  }
  if (configuredWrapper() !== '') {
    throw new Error(
      `claudeCode.${WRAPPER} already names ${configuredWrapper()}, and Tracepane will not ` +
        `replace it. Have that program run its arguments through ${await writePanelWrapper(target)}.`,
    );
  }
  await setClaudeSetting(WRAPPER, await writePanelWrapper(target));
  return 'New conversations in the Claude Code panel are captured. Run this command again to undo it.';
}

export const claudePanelCapture: Feature = ({ shimTarget, log }) => {
  if (usesOurWrapper(shimTarget)) {
    // The wrapper names this version's files, which an update replaces.
    writePanelWrapper(shimTarget).catch((error: unknown) => log.warn(messageOf(error)));
  }
  return [
    command('tracepane.toggleClaudePanelCapture', async () => {
      if (!vscode.extensions.getExtension(EXTENSION_ID)) {
        throw new Error('The Claude Code extension is not installed, or is disabled.');
      }
      notify('info', await (onWindows ? toggleTerminalMode() : toggleWrapper(shimTarget)));
    }),
  ];
};
