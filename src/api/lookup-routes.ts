import { Hono } from 'hono';
import * as z from 'zod';
import { fileActivity, filterValues } from '../store/queries/observed';
import { searchSlice } from '../store/queries/search';
import { filterOf, pageParameters, queryOf } from './parameters';
import type { Store } from '../store/index/store';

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
