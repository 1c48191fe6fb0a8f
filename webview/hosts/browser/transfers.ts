import { html } from 'lit';
import { answerOf, requestOf } from '../../../src/api/client';
import { exportNameOf } from '../../../src/api/export-name';
import type { Place } from '../../../src/model/panel-protocol';
import {
  describeExport,
  describeImport,
  describeOtlp,
  EXPORT_CHOICES,
  IMPORT_EXTENSIONS,
  OTLP_CHOICE,
  placeAfter,
  type ExportRequest,
  type SessionChoice,
} from '../../../src/model/transfer';
import { MINUTE } from '../../../src/model/units';
import { watchTransfer } from '../../../src/model/watch-transfer';
import { button } from '../../controls';
import { showDialog } from '../../ui/dialog';
import { engineApi, transferFile } from './engine-api';
import { withProgress } from './transfer-progress';

export function showExport(selection: SessionChoice, title: string, readOnly: boolean): void {
  const choices = readOnly ? EXPORT_CHOICES : [...EXPORT_CHOICES, OTLP_CHOICE];
  let kind = choices[0]?.kind;
  const options = choices.map((choice, index) => {
    const choose = () => {
      kind = choice.kind;
      // Spans are always masked.
      maskBox().disabled = !kind;
      maskBox().checked ||= !kind;
    };
    return html`<label class="line">
      <input type="radio" name="format" ?checked=${index === 0} @change=${choose} />
      <span class="name">${choice.label}</span> <span class="muted ellipsis">${choice.hint}</span>
    </label>`;
  });
  const maskBox = () => dialog.querySelector('[name=mask]') as HTMLInputElement;
  const start = () => {
    const mask = maskBox().checked;
    dialog.close();
    if (kind) void download({ ...selection, ...kind, mask }, title);
    else void sendToCollector(selection);
  };
  const body = html`<div class="choices" role="radiogroup" aria-label="Format">${options}</div>
    <label class="line">
      <input type="checkbox" name="mask" checked /> Mask strings that look like credentials
    </label>
    <div class="line dialog-actions">${button('Export', start, 'primary')}</div>`;
  const dialog = showDialog({ title: `Export: ${title}`, body });
}

function download(request: ExportRequest, title: string): Promise<void> {
  return withProgress('Export', async (watcher) => {
    const { signal } = watcher;
    const name = await exportNameOf(engineApi, request, title);
    const get = async (transfer: string) =>
      (await transferFile(requestOf('GET /api/export', { ...request, transfer }), signal)).blob();
    const { result, end } = await watchTransfer(watcher, get);
    const href = URL.createObjectURL(result);
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), MINUTE);
    return describeExport(name, request, end);
  });
}

function sendToCollector(selection: SessionChoice): Promise<void> {
  return withProgress('Export', async (watcher) => {
    const { result } = await watchTransfer(watcher, (transfer) =>
      engineApi.send('POST /api/otlp', { ...selection, transfer }, watcher.signal),
    );
    return describeOtlp(result);
  });
}

export async function importFiles(files: File[], go: (place: Place) => void): Promise<void> {
  for (const file of files) {
    await withProgress('Import', async (watcher) => {
      const { result } = await watchTransfer(watcher, async (transfer) => {
        const request = requestOf('POST /api/import', { name: file.name, transfer });
        return answerOf(
          'POST /api/import',
          await (await transferFile(request, watcher.signal, file)).text(),
        );
      });
      go(placeAfter(result));
      return describeImport(file.name, result);
    });
  }
}

export function pickFiles(take: (files: File[]) => unknown): void {
  const accept = IMPORT_EXTENSIONS.map((extension) => `.${extension}`).join();
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    multiple: true,
    accept,
  });
  input.addEventListener('change', () => take([...(input.files ?? [])]));
  input.click();
}
