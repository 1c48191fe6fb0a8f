import * as vscode from 'vscode';
import { describePriceUpdate } from '../../model/usage';
import { command } from '../common/commands';
import { windowNetwork } from '../engine/network';
import type { Feature } from '../services';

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
