import { homedir } from 'node:os';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import * as vscode from 'vscode';
import { exportNameOf } from '../../api/export-name';
import type { EngineClient } from '../../attach';
import { exportToFile, exportToStream, sendToCollector, type Watch } from '../../attach/transfers';
import { baseName, formatWhen } from '../../model/format';
import {
  describeExport,
  describeOtlp,
  EXPORT_CHOICES,
  EXPORT_FORMATS,
  OTLP_CHOICE,
  type ExportKind,
  type ExportRequest,
  type SessionChoice,
} from '../../model/transfer';
import { command, execute } from '../common/commands';
import { withoutIcons } from '../common/inert';
import { notify, type Buttons } from '../common/notify';
import type { EngineLink } from '../engine/link';
import type { Feature } from '../services';
import type { SessionRow } from '../sessions/items';
import { withProgress } from './progress';

const SESSIONS_OFFERED = 200;

/** Asks for a format and a place, and exports. `title` names what is exported. */
export async function exportSessions(link: EngineLink, selection: SessionChoice, title: string) {
  const items = [...EXPORT_CHOICES, OTLP_CHOICE].map(({ label, hint, kind }) => {
    return { label, description: hint, exportKind: kind };
  });
  const picked = await vscode.window.showQuickPick(items, {
    title: `Export: ${withoutIcons(title)}`,
    placeHolder: 'Strings that look like credentials are masked',
  });
  if (!picked) return;
  if (!picked.exportKind) return send(link, selection);
  const request = { ...selection, ...picked.exportKind };
  const file = await askWhere(
    request,
    await exportNameOf((await link.engine()).api, request, title),
  );
  if (file) await save(link, request, file);
}

function askWhere(kind: ExportKind, name: string) {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const { label, extension } = EXPORT_FORMATS[kind.format];
  return vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(folder, name),
    filters: { [label]: [extension] },
    title: `Export as ${label}`,
    saveLabel: 'Export',
  });
}

async function save(link: EngineLink, request: ExportRequest, file: vscode.Uri): Promise<void> {
  const name = baseName(file.path);
  const engine = await link.engine();
  const end = await withProgress(name, (watch) => write(engine, request, file, watch));
  if (!end) return;
  const buttons: Buttons = {};
  if (request.format !== 'tracepane') buttons.Open = () => execute('vscode.open', file);
  if (request.format === 'html' && !vscode.env.remoteName) {
    buttons.Open = () => vscode.env.openExternal(file);
  }
  if (end.masked > 0)
    buttons['Export Unmasked'] = () => save(link, { ...request, mask: false }, file);
  notify('info', describeExport(name, request, end), buttons);
}

/** A remote window can also save to the user's own machine, which only the editor reaches. */
async function write(engine: EngineClient, request: ExportRequest, file: vscode.Uri, watch: Watch) {
  if (file.scheme === 'file') return exportToFile(engine, request, file.fsPath, watch);
  const sink = new PassThrough();
  const [end, bytes] = await Promise.all([
    exportToStream(engine, request, () => sink, watch),
    buffer(sink),
  ]);
  await vscode.workspace.fs.writeFile(file, bytes);
  return end;
}

async function send(link: EngineLink, selection: SessionChoice): Promise<void> {
  const engine = await link.engine();
  const result = await withProgress('OTLP', (watch) => sendToCollector(engine, selection, watch));
  if (result) notify('info', describeOtlp(result));
}

async function pickSessions(link: EngineLink) {
  const { sessions } = await link.api.get('/api/sessions', {
    sort: 'active',
    limit: SESSIONS_OFFERED,
  });
  if (sessions.length === 0) throw new Error('There is no session to export yet.');
  const all = { label: 'All sessions', title: 'All sessions', id: undefined };
  const each = sessions.map(({ id, title, client, startedAt }) => {
    const description = withoutIcons(`${client} · ${formatWhen(startedAt)}`);
    return { label: withoutIcons(title), description, title, id };
  });
  return vscode.window.showQuickPick([all, ...each], {
    title: 'Export',
    matchOnDescription: true,
  });
}

export const exportCommand: Feature = ({ link }) => [
  command('tracepane.export', async (row?: Partial<SessionRow>) => {
    const chosen = row?.session ?? (await pickSessions(link));
    if (chosen) await exportSessions(link, { session: chosen.id }, chosen.title);
  }),
];
