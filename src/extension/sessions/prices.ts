import * as vscode from 'vscode';
import { describePriceUpdate } from '../../model/usage';
import { asObject } from '../../util/json';
import { command } from '../common/commands';
import { withoutIcons } from '../common/inert';
import { settings, userSetting } from '../common/settings';
import type { EngineLink } from '../engine/link';
import { windowNetwork } from '../engine/network';
import type { Feature } from '../services';

const SETTING = 'pricing.priceAs';

interface ModelItem extends vscode.QuickPickItem {
  model: string | undefined;
}

function itemOf(model: string): ModelItem {
  return { label: withoutIcons(model), model };
}

async function pickSeenModel(link: EngineLink): Promise<string | undefined> {
  const { model: models = [] } = await link.api.get('/api/filter-values');
  if (models.length === 0) throw new Error('No call with a model has been recorded yet.');
  const options = { title: 'Price As', placeHolder: 'The model to set a price for' };
  return (await vscode.window.showQuickPick(models.map(itemOf), options))?.model;
}

/** Asks whose rates a model is billed at. The engine reprices history when the setting changes. */
export async function priceAs(link: EngineLink, model: string): Promise<void> {
  const { models } = await link.api.get('/api/models');
  const current = asObject(userSetting(SETTING)) ?? {};
  const items = models.filter((each) => each !== model).map(itemOf);
  if (model in current) items.unshift({ label: '$(discard) Its own price', model: undefined });

  const chosen = await vscode.window.showQuickPick(items, {
    title: `Price ${model} As`,
    placeHolder: 'The model whose rates apply, to past calls too',
  });
  if (!chosen) return;
  const updated = { ...current, [model]: chosen.model };
  await settings().update(SETTING, updated, vscode.ConfigurationTarget.Global);
}

export const priceAsCommand: Feature = ({ link }) => [
  command('tracepane.priceAs', async () => {
    const model = await pickSeenModel(link);
    if (model !== undefined) await priceAs(link, model);
  }),
];

export const updatePricesCommand: Feature = ({ link }) => [
  command('tracepane.updatePrices', async () => {
    const progress = { location: vscode.ProgressLocation.Window, title: 'Updating prices' };
    const result = await vscode.window.withProgress(progress, async () => {
      const engine = await link.engine();
      return engine.api.send('POST /api/prices/update', { body: { network: windowNetwork() } });
    });
    void vscode.window.showInformationMessage(describePriceUpdate(result));
  }),
];
