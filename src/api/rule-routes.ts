import { Hono } from 'hono';
import { spendBefore } from '../history/queries/spend';
import type { Store } from '../history/store';
import type { ApiError } from '../model/api';
import type { ReplayQuery, SpendQuery } from '../model/rule-queries';
import { Player } from '../rules/replay/player';

/** What rules ask of history. Only the engine's main thread can reach these. */
export function ruleRoutes({ history, indexer }: Store) {
  const player = new Player(history);
  return new Hono()
    .onError((error, c) => c.json<ApiError>({ error: error.message }, 500))
    .post('/spend', async (c) => {
      const query = await c.req.json<SpendQuery>();
      await indexer.update([]);
      return c.json(spendBefore(history, query));
    })
    .post('/replay', async (c) => c.json(await player.match(await c.req.json<ReplayQuery>())));
}
