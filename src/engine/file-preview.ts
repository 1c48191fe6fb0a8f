import { join } from 'node:path';
import { Readable } from 'node:stream';
import { HTTPException } from 'hono/http-exception';
import { createApi } from '../api/app';
import { RefusedError } from '../api/client';
import type { RouteRequest } from '../api/handler';
import type { TransferParts } from '../api/transfer-routes';
import type { History } from '../history/queries/history';
import { openStore, type Store } from '../history/store';
import type { Logger } from '../model/logger';
import type { TransferProgress } from '../model/transfer';
import { adoptJournals } from '../recorder/adopt';
import { importFile } from '../transfer/import';
import { BadFileError } from '../transfer/import/checks';
import { Staging } from '../transfer/import/staging';

/** The real engine's, from which the preview takes its prices and settings. */
export interface PreviewHost {
  history: History;
  transfers: TransferParts;
  logger: Logger;
}

function openScratchStore(dataDir: string, { history, logger }: PreviewHost): Promise<Store> {
  const refuse = () => Promise.reject(new Error('A preview cannot be changed.'));
  return openStore({
    dataDir,
    wasmPath: join(__dirname, 'sql-wasm.wasm'),
    context: history.context(),
    journals: { delete: refuse, annotate: refuse },
    logger,
    emit: () => undefined,
    onProgress: () => undefined,
  });
}

async function pageOf(request: RouteRequest, store: Store, { transfers, logger }: PreviewHost) {
  const { dataDir } = store;
  const { signal } = request;
  const { masking, otlp, preview } = transfers;
  const adopt: TransferParts['adopt'] = (folder, journals) => {
    adoptJournals(dataDir, folder, journals);
    return Promise.resolve();
  };
  const counts = { done: 0, total: 0, sessions: 0, masked: 0 };
  const progress: TransferProgress = { step: 'Reading', ...counts, finished: false, error: null };
  const options = { store, dataDir, adopt, masking, progress, signal };
  await importFile(request.file?.stream ?? Readable.from([]), options);

  const api = createApi(store, logger, { dataDir, adopt, masking, otlp, preview });
  // The file is on this machine already, so nothing leaves that would need a mask.
  const query = { format: 'html', mask: 'false' };
  const call = { route: 'GET /api/export', params: {}, query, body: '', file: null } as const;
  const page = await api.answer(call, signal);
  if (page.kind === 'json') throw new RefusedError(page.status, page.body);
  // The scratch store is gone by the time that the page is read.
  return (await new Response(page.body).blob()).stream();
}

/** A request's file as a page with the viewer in it. History is not touched. */
export async function previewFile(request: RouteRequest, host: PreviewHost) {
  // What a crash leaves here goes at the next start, with the staging folders of imports.
  const scratch = new Staging(host.transfers.dataDir);
  let store: Store | undefined;
  try {
    store = await openScratchStore(scratch.folder, host);
    return await pageOf(request, store, host);
  } catch (error) {
    if (!(error instanceof BadFileError)) throw error;
    throw new HTTPException(error.status, { message: error.message });
  } finally {
    await store?.close();
    store?.history.db.image.sqlite.close();
    scratch.remove();
  }
}
