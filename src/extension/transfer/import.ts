import { Readable } from 'node:stream';
import * as vscode from 'vscode';
import type { EngineClient } from '../../attach';
import { importFile, importStream, type Watch } from '../../attach/transfers';
import { baseName } from '../../model/format';
import {
  describeImport,
  IMPORT_EXTENSIONS,
  placeAfter,
  type DroppedFile,
} from '../../model/transfer';
import { command } from '../common/commands';
import { notify, reportFailure } from '../common/notify';
import type { TracePanel } from '../panel/trace-panel';
import type { Feature } from '../services';
import { fileEditor } from './file-editor';
import { withProgress } from './progress';

type Source = vscode.Uri | DroppedFile;

async function upload(engine: EngineClient, name: string, source: Source, watch: Watch) {
  if ('scheme' in source && source.scheme === 'file') {
    return importFile(engine, source.fsPath, watch);
  }
  const bytes = 'scheme' in source ? await vscode.workspace.fs.readFile(source) : source.bytes;
  return importStream(engine, name, { stream: Readable.from([bytes]), bytes: bytes.length }, watch);
}

/** Imports a file into the user's history, or asks for some, and shows what they hold. */
export async function importInto(panel: TracePanel, given?: Source): Promise<void> {
  const filters = { 'Tracepane and HAR files': IMPORT_EXTENSIONS };
  const ask = () =>
    vscode.window.showOpenDialog({ filters, openLabel: 'Import', canSelectMany: true });
  for (const source of given ? [given] : ((await ask()) ?? [])) {
    const name = 'scheme' in source ? baseName(source.path) : source.name;
    await reportFailure(async () => {
      const engine = await panel.link.engine();
      const result = await withProgress(name, (watch) => upload(engine, name, source, watch));
      if (!result) return;
      notify('info', describeImport(name, result));
      panel.show(placeAfter(result));
    });
  }
}

/** Takes files that are dropped on the Sessions view, from the explorer or from outside. */
export function fileDrops(panel: TracePanel): vscode.TreeDragAndDropController<vscode.TreeItem> {
  return {
    dragMimeTypes: [],
    dropMimeTypes: ['files', 'text/uri-list'],
    async handleDrop(_, dropped) {
      const files = [...dropped].flatMap(([, item]) => item.asFile() ?? []);
      for (const file of files)
        await importInto(panel, { name: file.name, bytes: await file.data() });
      const list = files.length > 0 ? '' : await dropped.get('text/uri-list')?.asString();
      for (const uri of list?.match(/^[^#\s].*/gm) ?? [])
        await importInto(panel, vscode.Uri.parse(uri));
    },
  };
}

export const importCommand: Feature = ({ panel }) => [
  command('tracepane.import', (file?: unknown) => {
    return importInto(panel, file instanceof vscode.Uri ? file : undefined);
  }),
  fileEditor(panel.link, (file) => importInto(panel, file)),
];
