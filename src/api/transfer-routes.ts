import { Readable } from 'node:stream';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { NotFoundError, requireSession, type History } from '../history/queries/history';
import { listSessions } from '../history/queries/lists';
import { toSession } from '../history/queries/views';
import type { Store } from '../history/store';
import type { Logger } from '../model/logger';
import { cutText } from '../model/text';
import type { Session } from '../model/trace';
import { CANCELLED, CSV_ROWS, EXPORT_FORMAT_NAMES, type TransferProgress } from '../model/transfer';
import { Masker } from '../secrets/masker';
import { exportFile } from '../transfer/export';
import type { Ask } from '../transfer/export/job';
import { importFile, type ImportOptions } from '../transfer/import';
import { BadFileError } from '../transfer/import/checks';
import { NoCollectorError, type Otlp } from '../transfer/otlp';
import { CollectorError } from '../transfer/otlp/sender';
import { messageOf } from '../util/errors';
import type { Handlers, RouteRequest } from './handler';
import { queryOf, scopeParameter } from './parameters';
import { choiceOf } from './selection';

const REMEMBERED_TRANSFERS = 100;
const MAX_NAME_LENGTH = 200;

const transferParameter = z.object({ transfer: z.string().max(100).optional() });
const selectionParameters = scopeParameter.extend({ session: z.string().optional() });
const exportParameters = selectionParameters.extend({
  format: z.enum(EXPORT_FORMAT_NAMES).default('tracepane'),
  rows: z.enum(CSV_ROWS).optional(),
  mask: z.stringbool().default(true),
});
const importParameters = z.object({ name: z.string().default('the file') });

export interface TransferParts extends Pick<ImportOptions, 'dataDir' | 'adopt' | 'masking'> {
  otlp: Otlp;
  /** Gives a request's file as a web page, without importing it. */
  preview: (request: RouteRequest, logger: Logger) => Promise<ReadableStream<Uint8Array>>;
}

async function chosenSessions(history: History, request: RouteRequest): Promise<Session[]> {
  const { session, scope } = queryOf(request, selectionParameters);
  if (session !== undefined) return [toSession(requireSession(history, session))];
  const { sessions } = await listSessions(history, {
    ...choiceOf(request),
    scope,
    signal: request.signal,
    sort: 'started',
    order: 'asc',
    limit: 2 ** 30,
  });
  if (sessions.length === 0) throw new NotFoundError('There is no session to export.');
  return sessions;
}

function refuse(progress: TransferProgress, status: ContentfulStatusCode, message: string): never {
  progress.error = message;
  throw new HTTPException(status, { message });
}

export function transferRoutes(
  store: Store,
  parts: TransferParts,
  ask: Ask,
  logger: Logger,
): Handlers {
  const { history } = store;
  const { dataDir, adopt, otlp } = parts;
  const transfers = new LRUCache<string, TransferProgress>({ max: REMEMBERED_TRANSFERS });

  function begin(request: RouteRequest, step: TransferProgress['step']) {
    const counts = { done: 0, total: 0, sessions: 0, masked: 0 };
    const progress: TransferProgress = { step, ...counts, finished: false, error: null };
    const { transfer } = queryOf(request, transferParameter);
    if (transfer !== undefined) transfers.set(transfer, progress);
    return { progress, signal: request.signal };
  }

  return {
    'GET /api/transfers/:id': (request) => {
      const progress = transfers.get(request.params.id);
      if (!progress) throw new NotFoundError('There is no such transfer.');
      return progress;
    },
    'GET /api/export': async (request) => {
      const asked = queryOf(request, exportParameters);
      const { progress } = begin(request, 'Exporting');
      const sessions = await chosenSessions(history, request);
      const masker = new Masker(asked.mask);
      // The request's own signal ends with the head of the response.
      const left = new AbortController();
      const { signal } = left;
      const file = exportFile({
        history,
        dataDir,
        request: asked,
        sessions,
        choice: choiceOf(request),
        masker,
        progress,
        signal,
        ask,
      });
      return streamOf(file, () => {
        if (!progress.finished) progress.error = CANCELLED;
        left.abort();
      });
    },
    'POST /api/import': async (request) => {
      const name = cutText(queryOf(request, importParameters).name, MAX_NAME_LENGTH);
      const { progress, signal } = begin(request, 'Reading');
      progress.total = request.file?.size ?? 0;
      const options = { store, dataDir, adopt, masking: parts.masking, progress, signal };
      try {
        const result = await importFile(request.file?.stream ?? Readable.from([]), options);
        progress.finished = true;
        return result;
      } catch (error) {
        const status = error instanceof BadFileError ? error.status : 500;
        return refuse(progress, status, `Cannot import ${name}: ${messageOf(error)}`);
      }
    },
    'POST /api/preview': (request) => parts.preview(request, logger),
    'POST /api/otlp': async (request) => {
      const { progress, signal } = begin(request, 'Sending');
      try {
        const result = await otlp.send(await chosenSessions(history, request), progress, signal);
        progress.finished = true;
        return result;
      } catch (error) {
        if (error instanceof NoCollectorError) refuse(progress, 400, error.message);
        if (error instanceof CollectorError) refuse(progress, 502, error.message);
        throw error;
      }
    },
  };
}

/** Unlike `Readable.toWeb`, this says at once when its reader leaves. */
function streamOf(file: Readable, onCancel: () => void): ReadableStream<Uint8Array> {
  const chunks = file[Symbol.asyncIterator]() as AsyncIterator<Uint8Array, undefined>;
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel() {
      onCancel();
      file.destroy();
    },
  });
}
