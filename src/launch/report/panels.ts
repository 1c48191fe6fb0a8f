import { join } from 'node:path';
import { LAUNCHERS } from '../../clients/launchers';
import { asString } from '../../util/json';
import { decide } from '../decide';
import type { Environment } from '../environment';
import { entriesOf, homeOf, parseJsonc, readText, systemDirectory } from '../files';
import type { Launcher } from '../launcher';
import { panelWrapperOf } from '../shims/write';
import type { Circumstances } from './agents';
import { notCaptured, type Verdict } from './types';

/** What decides whether the agents that live in an editor's side bar are captured. */
export interface EditorPanels {
  extensionIds: readonly string[];
  /** The wrapper that a panel is set to start its agent through. */
  wrapper: string | undefined;
}

const COPILOT_EXTENSION = 'github.copilot-chat';
const CALLS_BY_ITSELF = "It makes its calls itself, and never sees the terminal's environment.";

const EXTENSION_HOMES = [
  '.vscode',
  '.vscode-insiders',
  '.vscode-oss',
  '.vscode-server',
  '.cursor',
  '.local/share/code-server',
];
const EDITOR_NAMES = ['Code', 'Code - Insiders', 'VSCodium', 'Cursor'];

export function reportPanels(
  editor: EditorPanels,
  dataDir: string,
  around: Circumstances,
): Verdict[] {
  const installed = editor.extensionIds.map((id) => id.toLowerCase());
  const isOptedIn = editor.wrapper === panelWrapperOf(dataDir);
  const verdicts = LAUNCHERS.flatMap((launcher) => {
    const { panel, command } = launcher;
    if (!panel || !installed.includes(panel.extensionId)) return [];
    if (panel.wrapperSetting) return wrappedPanel(launcher, panel.name, isOptedIn, around);
    const fix = `Run ${command} in the terminal.`;
    return notCaptured(panel.name, { cause: CALLS_BY_ITSELF, fix });
  });
  if (!installed.includes(COPILOT_EXTENSION)) return verdicts;
  const fix = 'Use an agent in the terminal.';
  return [...verdicts, notCaptured('Copilot Chat', { cause: CALLS_BY_ITSELF, fix })];
}

function wrappedPanel(
  launcher: Launcher,
  name: string,
  isOptedIn: boolean,
  { invocation, obstacle }: Circumstances,
): Verdict {
  const optIn = {
    cause: "It never sees the terminal's environment, and has not been opted in.",
    fix: `Run "Tracepane: Toggle ${launcher.name} Panel Capture" in the editor.`,
  };
  const reason = isOptedIn ? (obstacle ?? decide(launcher, invocation).uncaptured) : optIn;
  if (reason) return notCaptured(name, reason);
  return { name, captured: true, why: "It starts through Tracepane's wrapper.", fix: null };
}

/** For a report made outside the editor, from the editors' usual places. */
export function panelsOnDisk(env: Environment): EditorPanels {
  const home = homeOf(env);
  const extensionIds = EXTENSION_HOMES.flatMap((each) =>
    entriesOf(join(home, each, 'extensions')),
  ).map(({ name }) => name.replace(/-\d+\.\d+\.\d+.*$/, ''));
  const settingsHome = systemDirectory({
    linux: env.XDG_CONFIG_HOME ?? join(home, '.config'),
    macos: join(home, 'Library', 'Application Support'),
    windows: env.APPDATA ?? home,
  });
  const settingsFolders = [
    ...EDITOR_NAMES.map((name) => join(settingsHome, name, 'User')),
    join(home, '.vscode-server', 'data', 'Machine'),
    ...['User', 'Machine'].map((scope) => join(home, '.local/share/code-server', scope)),
  ];
  const names = LAUNCHERS.flatMap(({ panel }) => panel?.wrapperSetting ?? []);
  const wrapper = settingsFolders
    .map((folder) => parseJsonc(readText(join(folder, 'settings.json'))))
    .flatMap((settings) => names.map((name) => asString(settings[name])))
    .find((each) => each !== undefined);
  return { extensionIds, wrapper };
}
