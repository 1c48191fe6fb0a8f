import * as vscode from 'vscode';
import { signInLink } from '../../attach';
import type { Place } from '../../model/panel-protocol';
import { command } from '../common/commands';
import type { Feature } from '../services';
import { CurrentSession } from './current-session';
import type { TracePanel } from './trace-panel';

function restoreAfterReload(panel: TracePanel): vscode.Disposable {
  return vscode.window.registerWebviewPanelSerializer(panel.viewType, {
    deserializeWebviewPanel(view) {
      panel.adopt(view);
      return Promise.resolve();
    },
  });
}

export const panelCommands: Feature = (services) => {
  const { panel, demoPanel, demoLink } = services;
  const current = new CurrentSession(services);
  return [
    current,
    command('tracepane.openPanel', (target?: { place?: Place }) => {
      if (target?.place) panel.show(target.place);
      else current.open();
    }),
    command('tracepane.showDemo', () => demoPanel.show()),
    restoreAfterReload(panel),
    restoreAfterReload(demoPanel),
    demoPanel.onDidChange(() => (demoPanel.isOpen ? demoLink.connect() : demoLink.disconnect())),
  ];
};

/** `openExternal` forwards a remote port by itself, but code-server then drops the query. */
async function reachable(link: vscode.Uri): Promise<vscode.Uri> {
  if (vscode.env.uiKind === vscode.UIKind.Desktop) return link;
  return (await vscode.env.asExternalUri(link)).with({ query: link.query });
}

export const dashboardCommand: Feature = ({ link }) => [
  command('tracepane.openDashboard', async () => {
    const { file } = await link.engine();
    await vscode.env.openExternal(await reachable(vscode.Uri.parse(signInLink(file))));
  }),
];
