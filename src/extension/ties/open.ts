import { isAbsolute, join } from 'node:path';
import * as vscode from 'vscode';
import { changedFilesIn } from '../../model/code';
import { baseName } from '../../model/format';
import type { BodySide } from '../../model/panel-protocol';
import { execute } from '../common/commands';
import { currentWorkspace } from '../common/workspace';
import type { EngineLink } from '../engine/link';
import { documentUri, readDocument, toolCallOf } from './documents';

const SHORT_ID_LENGTH = 6;

/** The panel stays in view. Where it stands to the right of the code, files open among the code. */
function beside(): vscode.TextDocumentShowOptions {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const isInPanel = activeTabGroup.activeTab?.input instanceof vscode.TabInputWebview;
  const toLeft = all.findLast(({ viewColumn }) => viewColumn < activeTabGroup.viewColumn);
  const viewColumn = isInPanel && toLeft ? toLeft.viewColumn : vscode.ViewColumn.Beside;
  return { viewColumn, preview: true };
}

function shortId(callId: string): string {
  return callId.slice(-SHORT_ID_LENGTH);
}

export async function openFile(path: string, line: number | null): Promise<void> {
  const uri = vscode.Uri.file(isAbsolute(path) ? path : join(currentWorkspace() ?? '', path));
  const stat = await vscode.workspace.fs.stat(uri).then(undefined, () => {
    throw new Error(`${path} is not on this machine, or no longer exists.`);
  });
  if (stat.type & vscode.FileType.Directory) {
    await execute('revealInExplorer', uri);
    return;
  }
  const start = new vscode.Position(Math.max(0, (line ?? 1) - 1), 0);
  const selection = line === null ? undefined : new vscode.Range(start, start);
  await execute('vscode.open', uri, { ...beside(), selection });
}

/** One edit opens in the diff editor, and several in the multi-file one. */
export async function openEdit(link: EngineLink, sessionId: string, toolCallId: string) {
  const { toolCall, edits } = await toolCallOf(link, sessionId, toolCallId);
  const diffs = edits.map(({ path }, edit) => {
    const name = baseName(path);
    const before = documentUri(link, name, { sessionId, toolCallId, edit, side: 'before' });
    const after = documentUri(link, name, { sessionId, toolCallId, edit, side: 'after' });
    return { name, before, after };
  });

  const [first, second] = diffs;
  if (!first) throw new Error(`This ${toolCall.name} call changes no file.`);
  if (second) {
    const resources = diffs.map(({ before, after }) => [after, before, after]);
    await execute('vscode.changes', toolCall.name, resources);
  } else {
    const title = `${first.name} (${toolCall.name})`;
    await execute('vscode.diff', first.before, first.after, title, beside());
  }
}

export async function openChanges(link: EngineLink, sessionId: string, turn?: string) {
  const changes = await link.api.get('/api/sessions/:id/changes', { id: sessionId });
  const resources = changedFilesIn(changes, turn).map(({ name, path, toolCallId: lastEdit }) => {
    const source = { sessionId, path, turn, lastEdit };
    const label = name.replace(/^\/+/, '');
    const before = documentUri(link, label, { ...source, side: 'before' });
    const after = documentUri(link, label, { ...source, side: 'after' });
    return [after, before, after];
  });
  await execute(
    'vscode.changes',
    turn === undefined ? 'Changes of the Session' : 'Changes of the Turn',
    resources,
  );
}

export async function diffRequests(link: EngineLink, beforeCallId: string, afterCallId: string) {
  const [before, after] = [beforeCallId, afterCallId].map((id) => {
    return documentUri(link, `request-${shortId(id)}.txt`, { callId: id, part: 'normalised' });
  });
  const title = `Request ${shortId(beforeCallId)} ↔ ${shortId(afterCallId)}`;
  await execute('vscode.diff', before, after, title, beside());
}

export async function openBody(link: EngineLink, callId: string, side: BodySide) {
  const source = { callId, part: side };
  const ending = /^[{[]/.test(await readDocument(link, source)) ? 'json' : 'txt';
  const uri = documentUri(link, `${side}-${shortId(callId)}.${ending}`, source);
  await execute('vscode.open', uri, beside());
}
