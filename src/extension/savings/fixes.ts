import * as vscode from 'vscode';
import type { HostAction } from '../../model/panel-protocol';
import { command } from '../common/commands';
import { terminalEnvironment } from '../common/environment';
import { reportFailure } from '../common/notify';
import type { Feature } from '../services';
import type { Review, StoredFix } from './review';

const SCHEME = 'tracepane-fix';
const ACCEPTED = 'acceptedFixes';

/** Lets the Savings page offer fixes and undo them. The editing is loaded on first use. */
export const fixes: Feature = ({ context: { globalState }, panel, demoPanel }) => {
  const stored = () => globalState.get<StoredFix[]>(ACCEPTED, []);
  function tellPanel(): void {
    panel.showAcceptedFixes(stored().map(({ id, workspace, title }) => ({ id, workspace, title })));
  }
  async function store(all: StoredFix[]): Promise<void> {
    await globalState.update(ACCEPTED, all);
    tellPanel();
  }

  let loaded: Promise<Review> | undefined;
  function review(): Promise<Review> {
    const host = { scheme: SCHEME, environment: terminalEnvironment, stored, store };
    return (loaded ??= import('./review').then(({ Review }) => new Review(host)));
  }
  async function perform(action: HostAction, isDemo: boolean): Promise<void> {
    if (action.type === 'review-fix') await (await review()).offer(action.offered, isDemo);
    if (action.type === 'undo-fix') await (await review()).undo(action.accepted);
  }

  tellPanel();
  return [
    ...[panel, demoPanel].map((each) => {
      return each.onAction((action) => reportFailure(() => perform(action, each.link.isDemo)));
    }),
    command('tracepane.showSavings', () => panel.show({ view: 'savings' })),
    command('tracepane.acceptFix', async () => {
      const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
      if (input instanceof vscode.TabInputTextDiff) await (await review()).accept(input.modified);
    }),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: async (uri) => (await review()).textOf(uri),
    }),
  ];
};
