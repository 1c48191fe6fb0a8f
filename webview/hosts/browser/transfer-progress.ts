import './transfers.css';
import { html } from 'lit';
import { createRef, ref } from 'lit/directives/ref.js';
import { describeProgress, type TransferProgress } from '../../../src/model/transfer';
import type { TransferWatcher } from '../../../src/model/watch-transfer';
import { messageOf } from '../../../src/util/errors';
import { button } from '../../controls';
import { showDialog } from '../../ui/dialog';
import { notice } from '../../ui/states';
import { engineApi } from './engine-api';

/** Runs long work in a dialog, whose closing cancels it, and then shows how it ended. */
export async function withProgress(
  title: string,
  run: (watcher: TransferWatcher) => Promise<string>,
): Promise<void> {
  const cancelled = new AbortController();
  const { signal } = cancelled;
  const bar = createRef<HTMLProgressElement>();
  const label = createRef<HTMLElement>();
  const body = html`<p ${ref(label)} role="status"></p>
    <progress ${ref(bar)} aria-label=${title}></progress>
    <div class="line dialog-actions">${button('Cancel', () => dialog.close())}</div>`;
  const dialog = showDialog({ title, body });
  dialog.addEventListener('close', () => cancelled.abort());

  function onProgress(progress: TransferProgress): void {
    label.value?.replaceChildren(describeProgress(progress));
    if (bar.value && progress.total > 0) bar.value.value = progress.done / progress.total;
  }
  const progressOf = (id: string) => engineApi.get('/api/transfers/:id', { id });
  const outcome = await run({ signal, progressOf, onProgress }).then(
    (summary) => html`<p role="status">${summary}</p>`,
    (error: unknown) => notice('error', messageOf(error)),
  );
  if (signal.aborted) return;
  dialog.close();
  showDialog({ title, body: outcome });
}
