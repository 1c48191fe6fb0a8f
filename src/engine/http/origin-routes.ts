import { Hono, type Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import {
  ORIGIN_ID,
  type LaunchList,
  type LaunchRegistration,
  type WindowList,
  type WindowRegistration,
} from '../../attach/control';
import { tryParseJson } from '../../util/json';
import {
  compactionSchema,
  homesSchema,
  networkSchema,
  pidSchema,
  replaySchema,
  tunnelSchema,
  uncapturedSchema,
  upstreamsSchema,
} from '../origins/records';
import type { OriginRegistry } from '../origins/registry';

// Unknown fields are dropped, not refused: a newer window may attach to a foreground engine.

const route = {
  network: networkSchema.default({}),
  upstreams: upstreamsSchema.default({}),
  homes: homesSchema,
};

const windowSchema: z.ZodType<WindowRegistration> = z.object({
  ...route,
  workspace: z.string().nullable(),
  settings: z.record(z.string(), z.unknown()).default({}),
  paused: z.boolean().optional(),
});

const launchSchema: z.ZodType<LaunchRegistration> = z.object({
  ...route,
  pid: pidSchema,
  ancestorPids: z.array(z.int()).default([]),
  command: z.string(),
  cwd: z.string(),
  parentOriginId: z.string().nullable().default(null),
  uncaptured: uncapturedSchema.nullish(),
  replay: replaySchema.optional(),
  tunnel: tunnelSchema.optional(),
  compaction: compactionSchema.optional(),
  revivesEngine: z.boolean().optional(),
});

async function bodyOf<T>(context: Context, schema: z.ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(tryParseJson(await context.req.text()));
  if (parsed.success) return parsed.data;
  throw new HTTPException(400, { message: z.prettifyError(parsed.error) });
}

export function originRoutes(origins: OriginRegistry, onRegistration: () => Promise<void>): Hono {
  const routes = new Hono();

  routes.get('/windows', (c) => c.json({ windows: origins.windows() } satisfies WindowList));

  routes.put('/windows/:id', async (c) => {
    const id = c.req.param('id');
    if (!ORIGIN_ID.test(id)) {
      throw new HTTPException(400, { message: 'An id is up to 64 letters, digits, - and _.' });
    }
    await onRegistration();
    return c.json(await origins.registerWindow(id, await bodyOf(c, windowSchema)));
  });

  routes.get('/launches', (c) => c.json({ launches: origins.launches() } satisfies LaunchList));

  routes.post('/launches', async (c) => {
    await onRegistration();
    return c.json(await origins.registerLaunch(await bodyOf(c, launchSchema)), 201);
  });

  routes.patch('/launches/:id', async (c) => {
    await origins.restoreLaunch(c.req.param('id'), await bodyOf(c, z.object(route)));
    return c.body(null, 204);
  });

  routes.delete('/launches/:id', (c) => {
    if (!origins.endLaunch(c.req.param('id'))) {
      throw new HTTPException(404, { message: 'No such launch.' });
    }
    return c.body(null, 204);
  });

  return routes;
}
