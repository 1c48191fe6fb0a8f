import * as vscode from 'vscode';
import type { FileActivity } from '../../model/api';
import { baseName, formatWhen, oneLine } from '../../model/format';
import type { Place } from '../../model/panel-protocol';
import { command } from '../common/commands';
import { withoutIcons } from '../common/inert';
import { notify } from '../common/notify';
import type { Feature } from '../services';
import { joinFacts } from '../sessions/describe';

function itemOf({ sessionId, sessionTitle, toolCall, file }: FileActivity['uses'][number]) {
  const place: Place = { view: 'session', sessionId, toolCallId: toolCall.id };
  return {
    label: withoutIcons(toolCall.name),
    iconPath: new vscode.ThemeIcon(file.action === 'change' ? 'edit' : 'eye'),
    description: joinFacts([
      toolCall.status === 'error' && 'failed',
      file.line !== null && `line ${file.line}`,
      formatWhen(toolCall.startedAt),
    ]),
    detail: withoutIcons(oneLine(sessionTitle)),
    place,
  };
}

/** Lists the tool calls that read or changed a file, and opens the chosen one in the panel. */
export const fileActivityCommand: Feature = ({ link, panel }) => [
  command('tracepane.showFileActivity', async (chosenFile?: vscode.Uri) => {
    const uri = chosenFile ?? vscode.window.activeTextEditor?.document.uri;
    if (!uri) throw new Error('Open a file first.');
    const name = baseName(uri.fsPath);
    const { uses } = await link.api.get('/api/file-activity', { path: uri.fsPath });
    if (uses.length === 0) {
      notify('info', `No recorded agent has read or changed ${name}.`);
      return;
    }

    const chosen = await vscode.window.showQuickPick(uses.map(itemOf), {
      title: `Agent Activity for ${name}`,
      matchOnDescription: true,
      matchOnDetail: true,
    });
    if (chosen) panel.show(chosen.place);
  }),
];
