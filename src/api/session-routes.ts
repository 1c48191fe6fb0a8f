import { Hono } from 'hono';
import * as z from 'zod';
import { compareSessions } from '../history/compare/comparison';
import { conversationOf } from '../history/queries/conversation';
import { listSessions, SESSION_SORTS } from '../history/queries/lists';
import { sessionDetail, sessionMatches } from '../history/queries/session';
import { toolCallDetail } from '../history/queries/tool-call';
import type { Store } from '../history/store';
import { clippedJson } from './clip';
import { filterOf, listParameters, pageParameters, queryOf, scopeParameter } from './parameters';
import { choiceOf } from './selection';

const sorts = Object.keys(SESSION_SORTS) as (keyof typeof SESSION_SORTS)[];
const sessionListParameters = listParameters.extend({ sort: z.enum(sorts).default('started') });
const detailParameters = z.object({ since: z.coerce.number().optional() });
const conversationParameters = pageParameters.extend({ agent: z.string().optional() });

export function sessionRoutes({ history }: Store) {
  return new Hono()
    .get('/sessions', async (c) => {
      const query = { ...queryOf(c, sessionListParameters), signal: c.req.raw.signal };
      return c.json(await listSessions(history, { ...query, ...choiceOf(c) }));
    })
    .get('/sessions/:id', (c) => {
      return c.json(sessionDetail(history, c.req.param('id'), queryOf(c, detailParameters).since));
    })
    .get('/sessions/:id/compare/:otherId', async (c) => {
      return c.json(await compareSessions(history, c.req.param('id'), c.req.param('otherId')));
    })
    .get('/sessions/:id/matches', async (c) => {
      const options = { ...queryOf(c, scopeParameter), signal: c.req.raw.signal };
      return c.json(await sessionMatches(history, c.req.param('id'), filterOf(c), options));
    })
    .get('/sessions/:id/conversation', async (c) => {
      const query = queryOf(c, conversationParameters);
      return clippedJson(c, await conversationOf(history, c.req.param('id'), query));
    })
    .get('/sessions/:id/tool-calls/:toolCallId', async (c) => {
      const { id, toolCallId } = c.req.param();
      return clippedJson(c, await toolCallDetail(history, id, toolCallId));
    });
}
