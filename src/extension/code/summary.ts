import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { UNTRUSTED_NOTE } from '../../model/code';
import { command } from '../common/commands';
import { notify } from '../common/notify';
import { currentWorkspace } from '../common/workspace';
import type { Feature } from '../services';

const CHOICES = [
  {
    label: 'Without Prompts',
    detail: 'The cost, agents and models of each commit on this branch',
    prompts: false,
  },
  {
    label: 'With Prompts',
    detail: 'Also the first words of each prompt, with secrets masked',
    prompts: true,
  },
];

/** That of the open file, which tells the repository or worktree where a window has several. */
function folderInView(): string | null {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const isInWorkspace = uri?.scheme === 'file' && vscode.workspace.getWorkspaceFolder(uri);
  return isInWorkspace ? dirname(uri.fsPath) : currentWorkspace();
}

export const copySummaryCommand: Feature = ({ link }) => [
  command('tracepane.copyPullRequestSummary', async () => {
    if (link.isRestricted) throw new Error(UNTRUSTED_NOTE);
    const folder = folderInView();
    if (folder === null) throw new Error('Open the folder of a git repository first.');
    const choice = await vscode.window.showQuickPick(CHOICES, {
      title: 'Copy Summary for Pull Request',
    });
    if (!choice) return;
    const progress = { location: vscode.ProgressLocation.Window, title: 'Reading the commits' };
    const summary = await vscode.window.withProgress(progress, () => {
      return link.api.text('GET /api/code/summary', { folder, prompts: choice.prompts });
    });
    await vscode.env.clipboard.writeText(summary);
    notify('info', "This branch's summary is on the clipboard, as Markdown.");
  }),
];
