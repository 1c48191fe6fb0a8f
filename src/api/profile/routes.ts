import * as z from 'zod';
import { WORKSPACE } from '../../history/analytics/selection';
import { sql } from '../../history/index/database';
import { NotFoundError } from '../../history/queries/history';
import type { Store } from '../../history/store';
import { MONTH_DAYS } from '../../model/savings';
import { DAY, HOUR } from '../../model/units';
import { attribute } from '../../profile/attribution';
import { compactionsOf } from '../../profile/compactions';
import { withoutDismissed } from '../../profile/findings';
import { contextOver, latestMainStep, makeUpOf } from '../../profile/make-up';
import { subjectsOf } from '../../profile/subjects';
import { wasteOf, type SessionFindings } from '../../profile/waste';
import type { Handlers } from '../handler';
import { queryOf, validate } from '../parameters';
import { Digests } from './digests';
import { Dismissals, KINDS } from './dismissals';
import { MeasuredSessions } from './measured-sessions';
import { MAX_DAYS, Quotas } from './quota';
import { Quotes } from './quotes';
import { findSavings } from './savings';
import { scopeOf, scopeParameters } from './scope';
import { whatIfRoutes } from './what-if-routes';

const contextParameters = z.object({ call: z.string().optional() });
const kindParameter = z.object({ kind: z.enum(KINDS) });
const wasteParameters = z.object({
  workspace: z.string().optional(),
  days: z.coerce.number().positive().max(MAX_DAYS).default(7),
});
const quotaParameters = z.object({
  hours: z.coerce
    .number()
    .positive()
    .max(MAX_DAYS * 24)
    .default(7 * 24),
});

export function profileRoutes(store: Store): Handlers {
  const { history, dataDir, edits } = store;
  const sessions = new MeasuredSessions(history);
  const digests = new Digests(store, sessions);
  store.lull.add((signal) => digests.prepare(signal));
  const quotas = new Quotas(history, dataDir);
  edits.beforeDeleting((sessionIds) => quotas.noteDeletion(sessionIds));
  const dismissals = new Dismissals(dataDir);
  const findingsIn = async (id: string) =>
    withoutDismissed(await sessions.findings(id), dismissals.kinds());
  const quotes = new Quotes(history);
  async function quotedFindingsIn(id: string, signal: AbortSignal) {
    const found = await findingsIn(id);
    return { ...found, findings: await quotes.addTo(found.findings, id, signal) };
  }

  return {
    ...whatIfRoutes(history, digests),
    'GET /api/sessions/:id/profile': async (request) => {
      const findings = await quotedFindingsIn(request.params.id, request.signal);
      const session = await sessions.measure(request.params.id);
      return {
        ...findings,
        subjects: subjectsOf([await digests.of(request.params.id)]).subjects,
        attribution: attribute(session),
        compactions: compactionsOf(session),
      };
    },
    'GET /api/sessions/:id/findings': ({ params, signal }) => quotedFindingsIn(params.id, signal),
    'GET /api/sessions/:id/context': async (request) => {
      const { call } = queryOf(request, contextParameters);
      const session = await sessions.measure(request.params.id);
      const chosen = call === undefined ? latestMainStep(session) : session.call(call);
      if (call !== undefined && !chosen) {
        throw new NotFoundError(`The session has no model call with the id "${call}".`);
      }
      return {
        steps: contextOver(session),
        makeUp: chosen ? makeUpOf(session, chosen) : null,
        compactions: compactionsOf(session),
      };
    },
    'PUT /api/dismissed-findings/:kind': (request) => {
      return { kinds: dismissals.set(validate(kindParameter, request.params).kind, true) };
    },
    'DELETE /api/dismissed-findings/:kind': (request) => {
      return { kinds: dismissals.set(validate(kindParameter, request.params).kind, false) };
    },
    'GET /api/waste': async (request) => {
      const { workspace = null, days } = queryOf(request, wasteParameters);
      const start = Date.now() - days * DAY;
      const ids = history.db.texts(sql`
        SELECT id FROM sessions
        WHERE listed AND lastActiveAt >= ${start} AND (${workspace} IS NULL OR ${WORKSPACE} = ${workspace})`);
      const found: SessionFindings[] = [];
      for (const sessionId of ids) {
        request.signal.throwIfAborted();
        const { findings } = await findingsIn(sessionId);
        found.push({ sessionId, findings: findings.filter(({ at }) => Date.parse(at) >= start) });
      }
      return wasteOf(found);
    },
    'GET /api/savings': (request) => {
      const query = queryOf(request, scopeParameters.omit({ client: true }));
      const scope = scopeOf({ days: MONTH_DAYS, ...query });
      return findSavings({ history, digests, quotas }, scope, request.signal);
    },
    'GET /api/quota': (request) => {
      const start = Date.now() - queryOf(request, quotaParameters).hours * HOUR;
      return quotas.since(start, request.signal);
    },
  };
}
