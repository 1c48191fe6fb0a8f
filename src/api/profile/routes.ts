import { Hono } from 'hono';
import * as z from 'zod';
import { sql } from '../../history/index/database';
import { NotFoundError } from '../../history/queries/history';
import type { Store } from '../../history/store';
import type { ContextProfile, Profile } from '../../model/profile';
import { DAY, HOUR } from '../../model/units';
import { attribute } from '../../profile/attribution';
import { compactionsOf } from '../../profile/compactions';
import { withoutDismissed } from '../../profile/findings';
import { contextOver, latestMainStep, makeUpOf } from '../../profile/make-up';
import { wasteOf, type SessionFindings } from '../../profile/waste';
import { queryOf, validate } from '../parameters';
import { Dismissals, KINDS } from './dismissals';
import { MeasuredSessions } from './measured-sessions';
import { MAX_DAYS, Quotas } from './quota';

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

export function profileRoutes({ history, dataDir, edits }: Store) {
  const sessions = new MeasuredSessions(history);
  const quotas = new Quotas(history, dataDir);
  edits.beforeDeleting((sessionIds) => quotas.noteDeletion(sessionIds));
  const dismissals = new Dismissals(dataDir);
  const findingsIn = async (id: string) =>
    withoutDismissed(await sessions.findings(id), dismissals.kinds());

  return new Hono()
    .get('/sessions/:id/profile', async (c) => {
      const findings = await findingsIn(c.req.param('id'));
      const session = await sessions.measure(c.req.param('id'));
      return c.json<Profile>({
        ...findings,
        attribution: attribute(session),
        compactions: compactionsOf(session),
      });
    })
    .get('/sessions/:id/findings', async (c) => c.json(await findingsIn(c.req.param('id'))))
    .get('/sessions/:id/context', async (c) => {
      const { call } = queryOf(c, contextParameters);
      const session = await sessions.measure(c.req.param('id'));
      const chosen = call === undefined ? latestMainStep(session) : session.call(call);
      if (call !== undefined && !chosen) {
        throw new NotFoundError(`The session has no model call with the id "${call}".`);
      }
      return c.json<ContextProfile>({
        steps: contextOver(session),
        makeUp: chosen ? makeUpOf(session, chosen) : null,
        compactions: compactionsOf(session),
      });
    })
    .put('/dismissed-findings/:kind', (c) => {
      return c.json({ kinds: dismissals.set(validate(kindParameter, c.req.param()).kind, true) });
    })
    .delete('/dismissed-findings/:kind', (c) => {
      return c.json({ kinds: dismissals.set(validate(kindParameter, c.req.param()).kind, false) });
    })
    .get('/waste', async (c) => {
      const { workspace = null, days } = queryOf(c, wasteParameters);
      const start = Date.now() - days * DAY;
      const ids = history.db.texts(sql`
        SELECT id FROM sessions
        WHERE listed AND lastActiveAt >= ${start} AND (${workspace} IS NULL OR workspace = ${workspace})`);
      const found: SessionFindings[] = [];
      for (const sessionId of ids) {
        c.req.raw.signal.throwIfAborted();
        const { findings } = await findingsIn(sessionId);
        found.push({ sessionId, findings: findings.filter(({ at }) => Date.parse(at) >= start) });
      }
      return c.json(wasteOf(found));
    })
    .get('/quota', async (c) => {
      const start = Date.now() - queryOf(c, quotaParameters).hours * HOUR;
      return c.json(await quotas.since(start, c.req.raw.signal));
    });
}
