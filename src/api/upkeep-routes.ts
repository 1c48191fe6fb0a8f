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
import { MAX_TITLE_LENGTH } from '../model/storage';
import { tryParseJson } from '../util/json';
import type { Handlers } from './handler';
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
export function upkeepRoutes({ history, edits, retention }: Store): Handlers {
  return {
    'GET /api/storage': () => retention.storage(),
    'POST /api/storage/prune': async () => ({ deleted: await retention.prune() }),
    'PATCH /api/sessions/:id': async (request) => {
      const body = tryParseJson(request.body) ?? null;
      const change = validate(z.object({ body: sessionChange }), { body }).body;
      const { id } = requireSession(history, request.params.id);
      await edits.change(id, change);
      return { session: toSession(requireSession(history, id)) };
    },
    'DELETE /api/sessions/:id': async (request) => {
      const deleted = await edits.deleteChosen(() => [
        requireSession(history, request.params.id).id,
      ]);
      return { deleted };
    },
    'DELETE /api/sessions': async (request) => {
      const { all, expected, scope } = queryOf(request, deletionParameters);
      const { filter, selection } = choiceOf(request);
      if (all === (filter.length > 0 || sessionsBehind(selection) !== undefined)) {
        throw new HTTPException(400, { message: 'Give either a filter, or all=true.' });
      }
      if (all) return { deleted: await edits.deleteAll() };

      const query = { filter, selection, scope, signal: request.signal };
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
      return { deleted, kept: ids.length - deleted || undefined };
    },
  };
}
