import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { upstreamSchema } from '../../config/upstream';
import { MIB } from '../../model/units';
import { NotHeldError, type Rules } from '../../rules';
import { asObject, tryParseJson } from '../../util/json';

/** Twice the largest request that Anthropic takes. */
const MAX_EDITED_BYTES = 64 * MIB;

/** The one route of rules whose body may be larger than the API's limit. */
export const CONTINUE_ROUTE = '/api/rules/held/:id/continue';

const keysSchema = z.record(upstreamSchema, z.string());
const limitSchema = z.object({ limitUsd: z.number().positive() });

function refuse(status: 400 | 404 | 413, message: string): never {
  throw new HTTPException(status, { message });
}

/** The routes by which a window works breakpoints and budgets, and supplies keys. */
export function ruleRoutes({ breakpoints, budgets, upstreams }: Rules): Hono {
  const routes = new Hono();
  routes.onError((error) => {
    if (error instanceof NotHeldError) refuse(404, error.message);
    throw error;
  });

  routes.on(['PUT', 'DELETE'], '/hold-next', (c) => {
    breakpoints.setHoldsNext(c.req.method === 'PUT');
    return c.body(null, 204);
  });

  routes.get('/held/:id', (c) => c.text(breakpoints.bodyOf(c.req.param('id'))));

  const onError = () => refuse(413, `The body is over ${MAX_EDITED_BYTES / MIB} MiB.`);
  routes.post(
    '/held/:id/continue',
    bodyLimit({ maxSize: MAX_EDITED_BYTES, onError }),
    async (c) => {
      const edited = await c.req.text();
      if (edited !== '' && !asObject(tryParseJson(edited))) {
        refuse(
          400,
          'The request is not a valid JSON object, so it was not sent and is still held.',
        );
      }
      breakpoints.continue(c.req.param('id'), edited === '' ? undefined : edited);
      return c.body(null, 204);
    },
  );

  routes.post('/held/:id/reject', (c) => {
    breakpoints.reject(c.req.param('id'));
    return c.body(null, 204);
  });

  routes.put('/alerts/:id/limit', async (c) => {
    const { data } = limitSchema.safeParse(tryParseJson(await c.req.text()));
    if (!data) refuse(400, 'The body must give limitUsd, a number above 0.');
    if (!budgets.raiseSessionLimit(c.req.param('id'), data.limitUsd)) {
      refuse(404, "No session's budget has this alert any more. Its next call raises a new one.");
    }
    return c.body(null, 204);
  });

  routes.put('/keys', async (c) => {
    const { data: keys } = keysSchema.safeParse(tryParseJson(await c.req.text()));
    if (!keys) refuse(400, 'The body must map base URLs to keys.');
    upstreams.setStoredKeys(keys);
    return c.body(null, 204);
  });

  return routes;
}
