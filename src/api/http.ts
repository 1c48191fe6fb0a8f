import { Hono, type Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { ApiError } from '../model/api';
import { MAX_PREVIEW_BYTES } from '../model/transfer';
import { MIB } from '../model/units';
import type { HistoryApi, RouteCall, RouteResult } from './handler';
import type { Route } from './routes';

/** Their body is a file, which flows on and is never held whole. */
export const FILE_PATHS = ['/api/import', '/api/preview'];

/** Neither text nor a file gets a type that a browser would run as a page of the engine's origin. */
const HEADERS: Record<RouteResult['kind'], Record<string, string>> = {
  json: { 'content-type': 'application/json' },
  text: { 'content-type': 'text/plain; charset=utf-8' },
  file: { 'content-type': 'application/octet-stream', 'content-disposition': 'attachment' },
};

const previewLimit = bodyLimit({
  maxSize: MAX_PREVIEW_BYTES,
  onError() {
    throw new HTTPException(413, { message: `it is over ${MAX_PREVIEW_BYTES / MIB} MB.` });
  },
});

async function callOf(route: Route, { req }: Context): Promise<RouteCall> {
  const call = { route, params: req.param(), query: req.query(), body: '', file: null };
  if (!FILE_PATHS.includes(req.path)) return { ...call, body: await req.text() };
  const stream = req.raw.body ?? new Blob([]).stream();
  return { ...call, file: { stream, size: Number(req.header('content-length') ?? 0) } };
}

/** Serves the routes over history by HTTP. Its host has checked the token. */
export async function serveHistory(api: HistoryApi): Promise<Hono> {
  const app = new Hono();
  app.post('/api/preview', previewLimit);
  for (const route of await api.routes()) {
    const [method = '', path = ''] = route.split(' ');
    app.on(method, path, async (c) => {
      const result = await api.answer(await callOf(route, c), c.req.raw.signal);
      const status = result.kind === 'json' ? result.status : 200;
      return new Response(result.body, { status, headers: HEADERS[result.kind] });
    });
  }
  app.notFound((c) => c.json<ApiError>({ error: 'There is no such route.' }, 404));
  // The host answers for errors, as it does for its own routes.
  app.onError((error) => Promise.reject(error));
  return app;
}
