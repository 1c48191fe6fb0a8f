import { Readable } from 'node:stream';
import { Hono, type Context } from 'hono';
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
import { importFile, type ImportOptions } from '../transfer/import';
import { BadFileError } from '../transfer/import/checks';
import { NoCollectorError, type Otlp } from '../transfer/otlp';
import { CollectorError } from '../transfer/otlp/sender';
import { messageOf } from '../util/errors';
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

/** Never a type that a browser would run as a page of the engine's own origin. */
const DOWNLOAD_HEADERS = {
  'content-type': 'application/octet-stream',
  'content-disposition': 'attachment',
  'x-content-type-options': 'nosniff',
};

export interface TransferParts extends Pick<ImportOptions, 'dataDir' | 'adopt' | 'masking'> {
  otlp: Otlp;
  /** Gives the file in a request's body as a web page, without importing it. */
  preview: (request: Request, logger: Logger) => Promise<Response>;
}

async function chosenSessions(history: History, c: Context): Promise<Session[]> {
  const { session, scope } = queryOf(c, selectionParameters);
  if (session !== undefined) return [toSession(requireSession(history, session))];
  const { sessions } = await listSessions(history, {
    ...choiceOf(c),
    scope,
    signal: c.req.raw.signal,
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

/** `api` is the whole API, some of whose answers go into an exported page. */
export function transferRoutes(store: Store, parts: TransferParts, api: Hono) {
  const { history } = store;
  const { dataDir, adopt, otlp } = parts;
  const transfers = new LRUCache<string, TransferProgress>({ max: REMEMBERED_TRANSFERS });

  function begin(c: Context, step: TransferProgress['step']) {
    const counts = { done: 0, total: 0, sessions: 0, masked: 0 };
    const progress: TransferProgress = { step, ...counts, finished: false, error: null };
    const { transfer } = queryOf(c, transferParameter);
    if (transfer !== undefined) transfers.set(transfer, progress);
    return { progress, signal: c.req.raw.signal };
  }

  async function ask(path: string): Promise<unknown> {
    const answer = await api.request(path);
    if (!answer.ok) throw new Error(await answer.text());
    return answer.json();
  }

  return new Hono()
    .get('/transfers/:id', (c) => {
      const progress = transfers.get(c.req.param('id'));
      if (!progress) throw new NotFoundError('There is no such transfer.');
      return c.json(progress);
    })
    .get('/export', async (c) => {
      const request = queryOf(c, exportParameters);
      const { progress } = begin(c, 'Exporting');
      const sessions = await chosenSessions(history, c);
      const masker = new Masker(request.mask);
      // The request's own signal ends with the head of the response.
      const left = new AbortController();
      const { signal } = left;
      const file = exportFile({
        history,
        dataDir,
        request,
        sessions,
        choice: choiceOf(c),
        masker,
        progress,
        signal,
        ask,
      });
      const body = streamOf(file, () => {
        if (!progress.finished) progress.error = CANCELLED;
        left.abort();
      });
      return new Response(body, { headers: DOWNLOAD_HEADERS });
    })
    .post('/import', async (c) => {
      const name = cutText(queryOf(c, importParameters).name, MAX_NAME_LENGTH);
      const { progress, signal } = begin(c, 'Reading');
      progress.total = Number(c.req.header('content-length') ?? 0);
      const options = { store, dataDir, adopt, masking: parts.masking, progress, signal };
      try {
        const result = await importFile(c.req.raw.body ?? Readable.from([]), options);
        progress.finished = true;
        return c.json(result);
      } catch (error) {
        const status = error instanceof BadFileError ? error.status : 500;
        return refuse(progress, status, `Cannot import ${name}: ${messageOf(error)}`);
      }
    })
    .post('/otlp', async (c) => {
      const { progress, signal } = begin(c, 'Sending');
      try {
        const result = await otlp.send(await chosenSessions(history, c), progress, signal);
        progress.finished = true;
        return c.json(result);
      } catch (error) {
        if (error instanceof NoCollectorError) refuse(progress, 400, error.message);
        if (error instanceof CollectorError) refuse(progress, 502, error.message);
        throw error;
      }
    });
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
