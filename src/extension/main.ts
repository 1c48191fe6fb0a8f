import type * as vscode from 'vscode';
import { dataDirectory } from '../config/paths';
import { messageOf } from '../util/errors';
import { execute } from './common/commands';
import { notify } from './common/notify';
import { FEATURES } from './features';
import { createServices } from './services';

/** Registers everything and returns. The engine is reached in the background. */
export async function activate(context: vscode.ExtensionContext): Promise<void> {
  try {
    const services = createServices(context, await dataDirectory(process.env));
    for (const register of FEATURES) context.subscriptions.push(...register(services));
    services.link.connect();
  } catch (error) {
    // The variables of the last run would point terminals at an engine that nobody starts.
    context.environmentVariableCollection.clear();
    notify('error', `Tracepane could not start, so nothing is captured. ${messageOf(error)}`, {
      'Reload Window': () => execute('workbench.action.reloadWindow'),
    });
  }
}
