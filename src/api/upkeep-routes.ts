import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { asksForPinned } from '../filter';
import { sessionsBehind } from '../history/analytics/selection';
import { listOf, sql } from '../history/index/database';
import { requireSession } from '../history/queries/history';
import { matchingSessionIds } from '../history/queries/lists';
import { toSession } from '../history/queries/views';
import type { Store } from '../history/store';
import { oneLine, plural } from '../model/format';
import { MAX_TITLE_LENGTH, type Deletion } from '../model/storage';
import { tryParseJson } from '../util/json';
import { queryOf, scopeParameter, validate, zoneParameter } from './parameters';
import { choiceOf, selectionParameters } from './selection';

const sessionChange = z.strictObject(
  {
    title: z
      .string()
      .overwrite((title) => oneLine(title.replace(/\p{Cc}/gu, ' ')).trim())
      .max(MAX_TITLE_LENGTH, `must have at most ${MAX_TITLE_LENGTH} characters`)
      .optional(),
    pinned: z.boolean().optional(),
  },
  'must be a JSON object with only title and pinned',
);

/** Strict, because a misspelt condition that was ignored would widen what is deleted. */
const deletionParameters = z.strictObject({
  ...selectionParameters.shape,
  ...scopeParameter.shape,
  ...zoneParameter.shape,
  q: z.string().optional(),
  failed: z.string().optional(),
  all: z.stringbool().default(false),
  expected: z.coerce.number().int().optional(),
});

/** The routes that change what is stored. */
export function upkeepRoutes({ history, edits, retention }: Store) {
  return new Hono()
    .get('/storage', (c) => c.json(retention.storage()))
    .post('/storage/prune', async (c) => c.json<Deletion>({ deleted: await retention.prune() }))
    .patch('/sessions/:id', async (c) => {
      const body = tryParseJson(await c.req.text()) ?? null;
      const change = validate(z.object({ body: sessionChange }), { body }).body;
      const { id } = requireSession(history, c.req.param('id'));
      await edits.change(id, change);
      return c.json({ session: toSession(requireSession(history, id)) });
    })
    .delete('/sessions/:id', async (c) => {
      const deleted = await edits.deleteChosen(() => [
        requireSession(history, c.req.param('id')).id,
      ]);
      return c.json<Deletion>({ deleted });
    })
    .delete('/sessions', async (c) => {
      const { all, expected, scope } = queryOf(c, deletionParameters);
      const { filter, selection } = choiceOf(c);
      if (all === (filter.length > 0 || sessionsBehind(selection) !== undefined)) {
        throw new HTTPException(400, { message: 'Give either a filter, or all=true.' });
      }
      if (all) return c.json<Deletion>({ deleted: await edits.deleteAll() });

      const query = { filter, selection, scope, signal: c.req.raw.signal };
      const ids = await matchingSessionIds(history, query);
      if (expected !== undefined && expected !== ids.length) {
        const message = `The filter now matches ${plural(ids.length, 'session')}, not ${expected}. Nothing was deleted.`;
        throw new HTTPException(409, { message });
      }
      const mayGo = asksForPinned(filter) ? 1 : sql`NOT pinned`;
      const deleted = await edits.deleteChosen(() =>
        history.db.texts(sql`
          SELECT id FROM sessions WHERE id IN ${listOf(ids)} AND ${mayGo}`),
      );
      return c.json<Deletion>({ deleted, kept: ids.length - deleted || undefined });
    });
}
