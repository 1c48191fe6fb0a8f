import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import * as vscode from 'vscode';
import { requestOf } from '../../api/client';
import { baseName, formatBytes } from '../../model/format';
import { MAX_PREVIEW_BYTES } from '../../model/transfer';
import { messageOf } from '../../util/errors';
import { notify, type Buttons } from '../common/notify';
import type { EngineLink } from '../engine/link';

function messagePage(message: string): string {
  return `<meta http-equiv="Content-Security-Policy" content="default-src 'none'"><p>${message}</p>`;
}

class TooLargeError extends Error {}

async function pageOf(file: vscode.Uri, link: EngineLink, signal: AbortSignal): Promise<string> {
  const { size } = await vscode.workspace.fs.stat(file);
  if (size > MAX_PREVIEW_BYTES) {
    throw new TooLargeError(
      `a file over ${formatBytes(MAX_PREVIEW_BYTES)} must be imported to be read.`,
    );
  }
  const bytes = await vscode.workspace.fs.readFile(file);
  const upload = { stream: Readable.from([bytes]), bytes: bytes.length };
  const engine = await link.engine();
  const { path, method } = requestOf('POST /api/preview', {});
  return text(await engine.stream(path, { method, upload, signal }));
}

async function show(
  file: vscode.Uri,
  tab: vscode.WebviewPanel,
  link: EngineLink,
  importIt: () => unknown,
): Promise<void> {
  const closed = new AbortController();
  tab.onDidDispose(() => closed.abort());
  tab.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [] };
  // The Import button sends the page's only message.
  tab.webview.onDidReceiveMessage(importIt);
  tab.webview.html = messagePage('Reading the file…');
  try {
    const page = await pageOf(file, link, closed.signal);
    if (!closed.signal.aborted) tab.webview.html = page;
  } catch (error) {
    if (closed.signal.aborted) return;
    tab.webview.html = messagePage('This file cannot be shown.');
    const buttons: Buttons = error instanceof TooLargeError ? { Import: importIt } : {};
    notify('error', `Cannot show ${baseName(file.path)}: ${messageOf(error)}`, buttons);
  }
}

/** Shows a `.tracepane` file in its own tab. History changes only if the user asks to import it. */
export function fileEditor(link: EngineLink, importFile: (file: vscode.Uri) => unknown) {
  return vscode.window.registerCustomEditorProvider(
    'tracepane.file',
    {
      openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: ({ uri }, tab) => void show(uri, tab, link, () => importFile(uri)),
    },
    { webviewOptions: { retainContextWhenHidden: true } },
  );
}
