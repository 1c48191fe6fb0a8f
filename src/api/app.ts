import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { GitError } from '../code/git';
import { FilterError } from '../filter';
import { TooManyStepsError } from '../history/analytics/time-steps';
import { BadCursorError } from '../history/queries/cursor';
import { findCall, NotFoundError, type History } from '../history/queries/history';
import { learnSecrets } from '../history/queries/secrets';
import type { Store } from '../history/store';
import { IncompleteBodyError } from '../journal/reader';
import type { ApiError } from '../model/api';
import type { Logger } from '../model/logger';
import { Masker } from '../secrets/masker';
import type { Ask } from '../transfer/export/job';
import { messageOf } from '../util/errors';
import { analyticsRoutes } from './analytics-routes';
import { callRoutes } from './call-routes';
import { RefusedError } from './client';
import { codeRoutes } from './code-routes';
import type { Handlers, HistoryApi, RouteCall, RouteRequest, RouteResult } from './handler';
import { queryOf } from './parameters';
import { profileRoutes } from './profile/routes';
import type { Answer, Route } from './routes';
import { sessionRoutes } from './session-routes';
import { transferRoutes, type TransferParts } from './transfer-routes';
import { upkeepRoutes } from './upkeep-routes';

const ROUTES: ((store: Store) => Handlers)[] = [
  analyticsRoutes,
  upkeepRoutes,
  sessionRoutes,
  callRoutes,
  codeRoutes,
  profileRoutes,
];

const maskParameter = z.object({ mask: z.stringbool().default(false) });

function statusOf(error: unknown): number {
  if (error instanceof HTTPException || error instanceof RefusedError) return error.status;
  if (error instanceof FilterError || error instanceof BadCursorError) return 400;
  if (error instanceof TooManyStepsError) return 400;
  if (error instanceof GitError) return 422;
  if (error instanceof NotFoundError) return 404;
  return error instanceof IncompleteBodyError ? 410 : 500;
}

/** The session that a route is about, if it is about one. */
function sessionIdOf(history: History, { route, params: { id } }: RouteCall): string | null {
  if (id === undefined) return null;
  return route.includes('/api/sessions/') ? id : (findCall(history, id)?.sessionId ?? null);
}

/** Null for an answer that is to be JSON. */
function bodyOf(answer: unknown): RouteResult | null {
  if (typeof answer === 'string') return { kind: 'text', body: answer };
  // A view would take the whole of its buffer along to the other thread.
  if (answer instanceof Uint8Array) return { kind: 'text', body: new Uint8Array(answer) };
  return answer instanceof ReadableStream ? { kind: 'file', body: answer } : null;
}

/** The routes that read or change history. */
export function createApi(store: Store, logger: Logger, transfers: TransferParts): HistoryApi {
  const ask: Ask = async (route, id, query, signal) => {
    const call = { route, params: { id }, query, body: '', file: null };
    return (await handle(call, signal, new Masker(false))) as Answer<typeof route>;
  };
  const handlers = transferRoutes(store, transfers, ask, logger);
  for (const routes of ROUTES) Object.assign(handlers, routes(store));

  function handle(call: RouteCall, signal: AbortSignal, masker: Masker): unknown {
    // A call's parameters come from matching its route's own path.
    const handler = handlers[call.route] as (request: RouteRequest) => unknown;
    return handler({ ...call, signal, masker });
  }

  /** The MCP server and the assistant ask with `mask=true`, since their answers go to a model. */
  async function answerMasked(call: RouteCall, signal: AbortSignal): Promise<RouteResult> {
    const { history } = store;
    const masker = new Masker(queryOf(call, maskParameter).mask);
    const sessionId = masker.isOn ? sessionIdOf(history, call) : null;
    await learnSecrets(masker, history, sessionId);
    const answer = await handle(call, signal, masker);
    const body = bodyOf(answer);
    if (body) return body;
    await learnSecrets(masker, history, [sessionId, answer]);
    return { kind: 'json', status: 200, body: masker.text(JSON.stringify(answer)) };
  }

  return {
    routes: () => Object.keys(handlers) as Route[],
    async answer(call, signal) {
      try {
        return await answerMasked(call, signal);
      } catch (error) {
        const status = statusOf(error);
        if (status === 500 && !signal.aborted && !(error instanceof HTTPException)) {
          logger.error(
            `A query failed: ${error instanceof Error ? error.stack : messageOf(error)}`,
          );
        }
        const refusal: ApiError = { error: messageOf(error) };
        return { kind: 'json', status, body: JSON.stringify(refusal) };
      }
    },
  };
}
