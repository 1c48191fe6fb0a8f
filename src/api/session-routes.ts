import * as z from 'zod';
import { conversationOf } from '../history/queries/conversation';
import { listSessions, SESSION_SORTS } from '../history/queries/lists';
import { fileActivity, filterValues } from '../history/queries/observed';
import { searchSlice } from '../history/queries/search';
import { sessionDetail, sessionMatches } from '../history/queries/session';
import { toolCallDetail } from '../history/queries/tool-call';
import type { Store } from '../history/store';
import { clip } from './clip';
import type { Handlers } from './handler';
import { filterOf, listParameters, pageParameters, queryOf, scopeParameter } from './parameters';
import { choiceOf, spanTermsOf } from './selection';

const sorts = Object.keys(SESSION_SORTS) as (keyof typeof SESSION_SORTS)[];
const sessionListParameters = listParameters.extend({ sort: z.enum(sorts).default('started') });
const detailParameters = z.object({ since: z.coerce.number().optional() });
const conversationParameters = pageParameters.extend({ agent: z.string().optional() });
const fileParameters = z.object({ path: z.string() });

export function sessionRoutes({ history }: Store): Handlers {
  return {
    'GET /api/sessions': (request) => {
      const query = { ...queryOf(request, sessionListParameters), signal: request.signal };
      return listSessions(history, { ...query, ...choiceOf(request) });
    },
    'GET /api/sessions/:id': (request) => {
      return sessionDetail(history, request.params.id, queryOf(request, detailParameters).since);
    },
    'GET /api/sessions/:id/matches': (request) => {
      const options = { ...queryOf(request, scopeParameter), signal: request.signal };
      return sessionMatches(history, request.params.id, filterOf(request), options);
    },
    'GET /api/sessions/:id/conversation': async (request) => {
      const query = queryOf(request, conversationParameters);
      return clip(request, await conversationOf(history, request.params.id, query));
    },
    'GET /api/sessions/:id/tool-calls/:toolCallId': async (request) => {
      const { id, toolCallId } = request.params;
      return clip(request, await toolCallDetail(history, id, toolCallId));
    },
    'GET /api/search': (request) => {
      const { cursor } = queryOf(request, pageParameters);
      const { masker, signal } = request;
      const filter = filterOf(request);
      const inSpan = filter.length > 0 ? [...filter, ...spanTermsOf(request)] : [];
      return searchSlice(history, inSpan, cursor, { masker, signal });
    },
    'GET /api/filter-values': () => filterValues(history),
    'GET /api/file-activity': (request) => {
      return fileActivity(history, queryOf(request, fileParameters).path);
    },
    'GET /api/models': () => ({ models: history.context().pricer.knownModels() }),
  };
}
