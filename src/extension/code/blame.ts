import type * as vscode from 'vscode';
import { MAX_FILE_BYTES, type Blame, type BlameRequest } from '../../model/code';
import { baseName, formatBytes } from '../../model/format';
import type { EngineLink } from '../engine/link';

/** Asks about a document as it is in the editor, saved or not. */
export async function blameOf(
  link: EngineLink,
  document: vscode.TextDocument,
  options: Omit<BlameRequest, 'path' | 'text'> = {},
): Promise<Blame> {
  const [path, text] = [document.uri.fsPath, document.getText()];
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) {
    throw new Error(
      `${baseName(path)} is over ${formatBytes(MAX_FILE_BYTES)}, too large to trace.`,
    );
  }
  return link.api.send('POST /api/code/blame', { body: { path, text, ...options } });
}
