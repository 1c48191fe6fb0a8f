import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { asArray, type Json } from '../../util/json';
import { command } from '../common/commands';
import { notify } from '../common/notify';
import { settings, userSetting } from '../common/settings';
import { currentWorkspace } from '../common/workspace';
import type { EngineLink } from '../engine/link';
import type { Feature } from '../services';

const FIGURES_ONLY = 'figuresOnly';

export async function setLimit(key: string, value: number): Promise<void> {
  await settings().update(key, value, vscode.ConfigurationTarget.Global);
}

function names(entry: Json, folder: string): boolean {
  return typeof entry === 'string' && entry.trim().replace(/^~(?=$|[\\/])/, homedir) === folder;
}

/** A folder that the editor's list lacks is taken out of `config.yaml`. */
export async function keepFiguresOnly(link: EngineLink, folder: string, on: boolean) {
  const listed = asArray(userSetting(FIGURES_ONLY));
  const others = listed.filter((each) => !names(each, folder));
  if (!on && others.length === listed.length) {
    const { api } = await link.engine();
    await api.send('PATCH /api/settings', { body: { key: FIGURES_ONLY, folder, on } });
    return;
  }
  const folders = on ? [...others, folder] : others;
  await settings().update(FIGURES_ONLY, folders, vscode.ConfigurationTarget.Global);
}

async function toggleFiguresOnly(link: EngineLink, showData: () => void): Promise<void> {
  const folder = currentWorkspace();
  if (folder === null) throw new Error('Open a folder first.');
  const on = !asArray(userSetting(FIGURES_ONLY)).some((each) => names(each, folder));
  await keepFiguresOnly(link, folder, on);
  const message = on
    ? 'New calls in this workspace are stored without their text. What is stored already stays until you delete it.'
    : 'This workspace is off your list of those that keep figures only.';
  notify('info', message, { 'Manage Data': showData });
}

export const historyCommands: Feature = ({ link, panel }) => {
  const showData = () => panel.show({ view: 'data' });
  return [
    command('tracepane.showOverview', () => panel.show({ view: 'spend' })),
    command('tracepane.showAnalytics', () => panel.show({ view: 'spend', part: 'breakdown' })),
    command('tracepane.manageData', showData),
    command('tracepane.toggleFiguresOnly', () => toggleFiguresOnly(link, showData)),
  ];
};
