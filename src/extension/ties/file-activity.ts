import * as vscode from 'vscode';
import type { FileActivity } from '../../model/api';
import { linesByEdit, linesText } from '../../model/code-text';
import { baseName, formatWhen, oneLine } from '../../model/format';
import type { Place } from '../../model/panel-protocol';
import { firstWords } from '../../model/text';
import { blameOf } from '../code/blame';
import { command } from '../common/commands';
import { withoutIcons } from '../common/inert';
import { notify } from '../common/notify';
import type { EngineLink } from '../engine/link';
import type { Feature } from '../services';
import { joinFacts } from '../sessions/describe';

type Use = FileActivity['uses'][number];

/** Says, for an edit, which of the file's lines are its own now, and how they begin. */
async function changedLinesIn(link: EngineLink, uri: vscode.Uri): Promise<(use: Use) => string> {
  const document = await vscode.workspace.openTextDocument(uri);
  const linesOf = linesByEdit((await blameOf(link, document)).lines);
  const lines = document.getText().split('\n');
  return ({ sessionId, toolCall }) => {
    const own = linesOf({ sessionId, toolCallId: toolCall.id });
    if (own.length === 0) return 'no line of it is in the file now';
    return `${linesText(own)}: ${firstWords(own.map((line) => lines[line - 1]).join(' '))}`;
  };
}

function itemOf(use: Use, changedLinesOf: ((use: Use) => string) | null) {
  const { sessionId, sessionTitle, prompt, toolCall, file } = use;
  const { id: toolCallId, name, status, startedAt } = toolCall;
  const place: Place = { view: 'session', sessionId, toolCallId };
  const isChange = file.action === 'change';
  const outcome = status !== 'ok' && (status === 'error' ? 'failed' : status);
  const lines = isChange
    ? !outcome && changedLinesOf?.(use)
    : file.line !== null && `line ${file.line}`;
  return {
    label: withoutIcons(oneLine(prompt || sessionTitle)),
    iconPath: new vscode.ThemeIcon(isChange ? 'edit' : 'eye'),
    description: formatWhen(startedAt),
    detail: withoutIcons(joinFacts([name, outcome, lines ?? null])),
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

    // A file that is too large, or is not text, still has its list.
    const changedLinesOf = await changedLinesIn(link, uri).catch(() => null);
    const items = uses.map((use) => itemOf(use, changedLinesOf));
    const chosen = await vscode.window.showQuickPick(items, {
      title: `Agent Activity for ${name}`,
      matchOnDescription: true,
      matchOnDetail: true,
    });
    if (chosen) panel.show(chosen.place);
  }),
];
