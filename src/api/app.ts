import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { mount } from 'hono/mount';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { FilterError } from '../filter';
import { TooManyStepsError } from '../history/analytics/time-steps';
import { BadCursorError } from '../history/queries/cursor';
import { NotFoundError } from '../history/queries/history';
import type { Store } from '../history/store';
import { IncompleteBodyError } from '../journal/reader';
import type { ApiError } from '../model/api';
import type { Logger } from '../model/logger';
import { MAX_PREVIEW_BYTES } from '../model/transfer';
import { MIB } from '../model/units';
import { analyticsRoutes } from './analytics-routes';
import { callRoutes } from './call-routes';
import { lookupRoutes } from './lookup-routes';
import { masking } from './masking';
import { profileRoutes } from './profile/routes';
import { ruleRoutes } from './rule-routes';
import { sessionRoutes } from './session-routes';
import { transferRoutes, type TransferParts } from './transfer-routes';
import { upkeepRoutes } from './upkeep-routes';

const ROUTES = [
  analyticsRoutes,
  upkeepRoutes,
  sessionRoutes,
  callRoutes,
  lookupRoutes,
  profileRoutes,
];

const previewLimit = bodyLimit({
  maxSize: MAX_PREVIEW_BYTES,
  onError() {
    throw new HTTPException(413, { message: `it is over ${MAX_PREVIEW_BYTES / MIB} MB.` });
  },
});

function statusOf(error: Error): ContentfulStatusCode {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof FilterError || error instanceof BadCursorError) return 400;
  if (error instanceof TooManyStepsError) return 400;
  if (error instanceof NotFoundError) return 404;
  return error instanceof IncompleteBodyError ? 410 : 500;
}

/** The routes that read or change history. The engine has checked the token before they run. */
export function createApi(store: Store, logger: Logger, transfers: TransferParts): Hono {
  const app = new Hono();
  app.use('/api/*', masking(store.history));
  for (const routes of ROUTES) app.route('/api', routes(store));
  app.all('/rules/*', mount(ruleRoutes(store).fetch));
  app.route('/api', transferRoutes(store, transfers, app));
  app.post('/api/preview', previewLimit, (c) => transfers.preview(c.req.raw, logger));
  app.notFound((c) => c.json<ApiError>({ error: 'There is no such route.' }, 404));
  app.onError((error, c) => {
    const status = statusOf(error);
    if (status === 500 && !c.req.raw.signal.aborted) {
      logger.error(`A query failed: ${error.stack ?? error.message}`);
    }
    return c.json<ApiError>({ error: error.message }, status);
  });
  return app;
}
