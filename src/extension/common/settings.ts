import * as vscode from 'vscode';
import type { EditorSettings } from '../../attach';
import { COMMAND_NAME } from '../../config/shim-commands';
import type { CaptureMode } from '../../launch';
import { asArray, asObject, asString, type Json } from '../../util/json';

const SECTION = 'tracepane';

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

/** The user's own value: never a default, and never a workspace's. */
export function userSetting(key: string): Json | undefined {
  return settings().inspect<Json>(key)?.globalValue;
}

/** In a remote window the User tab hides machine settings, which most of ours are. */
export function openSettings(query: string): Thenable<unknown> {
  const command = vscode.env.remoteName ? 'openRemoteSettings' : 'openSettings';
  return vscode.commands.executeCommand(`workbench.action.${command}`, { query });
}

export function onDidChangeSettings(sections: string[], listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((change) => {
    if (sections.some((section) => change.affectsConfiguration(section))) listener();
  });
}

export function captureMode(): CaptureMode {
  const mode = settings().get('capture');
  return mode === 'all' || mode === 'off' ? mode : 'agents';
}

/** The commands that the setting names for a shim, and the entries that are no command's name. */
export function shimCommandsSetting(): { names: string[]; wrong: string[] } {
  const entries = asArray(settings().get<Json>('shimCommands')).map((entry) => {
    return asString(entry)?.trim() ?? JSON.stringify(entry);
  });
  const names = entries.filter((entry) => COMMAND_NAME.test(entry));
  return { names, wrong: entries.filter((entry) => !names.includes(entry)) };
}

/** Undefined goes back to the user's own mode. A window with no folder changes that one. */
export async function setCaptureMode(mode: CaptureMode | undefined): Promise<void> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await settings().update('capture', mode, vscode.workspace.workspaceFolders ? Workspace : Global);
}

/** `ask` is no answer, so it must not hide the one in `config.yaml`. */
export function transcriptsSetting(): Json | undefined {
  const mode = userSetting('transcripts');
  return mode === 'ask' ? undefined : mode;
}

/** What the user changed of the engine's configuration, so that `config.yaml` keeps the rest. */
export function editorSettings(): EditorSettings {
  const upstreams = Object.entries(asObject(userSetting('upstreams')) ?? {});
  return {
    // The settings editor leaves an empty string in a field that was cleared.
    upstreams: Object.fromEntries(upstreams.filter(([, url]) => url !== '')),
    pricing: userSetting('pricing'),
    rules: userSetting('rules'),
    secretHeaders: userSetting('secretHeaders'),
    maxBodyBytes: userSetting('maxBodyBytes'),
    otlp: {
      endpoint: userSetting('otlp.endpoint') || undefined,
      live: userSetting('otlp.live'),
      content: userSetting('otlp.content'),
    },
    retentionDays: userSetting('retentionDays'),
    maxStorageMb: userSetting('maxStorageMb'),
    figuresOnly: userSetting('figuresOnly'),
    transcripts: transcriptsSetting(),
  };
}
