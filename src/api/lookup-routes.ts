import { Hono } from 'hono';
import * as z from 'zod';
import { fileActivity, filterValues } from '../history/queries/observed';
import { searchSlice } from '../history/queries/search';
import type { Store } from '../history/store';
import { filterOf, pageParameters, queryOf } from './parameters';

const fileParameters = z.object({ path: z.string() });

export function lookupRoutes({ history }: Store) {
  return new Hono()
    .get('/search', async (c) => {
      const { cursor } = queryOf(c, pageParameters);
      const options = { masker: c.var.masker, signal: c.req.raw.signal };
      return c.json(await searchSlice(history, filterOf(c), cursor, options));
    })
    .get('/filter-values', (c) => c.json(filterValues(history)))
    .get('/file-activity', (c) => c.json(fileActivity(history, queryOf(c, fileParameters).path)))
    .get('/models', (c) => c.json({ models: history.context().pricer.knownModels() }));
}
