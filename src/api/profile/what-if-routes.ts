import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { compareSessions } from '../../history/compare/comparison';
import type { History } from '../../history/queries/history';
import { CACHE_TTLS, subjectIdOf, type Change, type WhatIf } from '../../model/subjects';
import { DAY } from '../../model/units';
import { costCausesOf } from '../../profile/cost-causes';
import { ALL_TIME, isWithin, type Digest, type Period } from '../../profile/digest/digest';
import { editsBetween, setupOf } from '../../profile/setup';
import { setupChangesOf } from '../../profile/setup-changes';
import { subjectsOf, withWholePath } from '../../profile/subjects';
import { UnpricedModelError, whatIf } from '../../profile/what-if';
import type { Handlers } from '../handler';
import { queryOf } from '../parameters';
import type { Digests } from './digests';
import { anyRoute, scopeOf, scopeParameters } from './scope';

/** A change near either end of a period is judged by sessions up to this far outside it. */
const MARGIN = 14 * DAY;

const changeShape = {
  model: z.string().optional(),
  subagent: z.string().optional(),
  cacheTtl: z.enum(CACHE_TTLS).optional(),
  without: z.string().optional(),
  compactAt: z.coerce.number().int().positive().optional(),
};
const changeParameters = anyRoute.extend(changeShape);

function refusal(message: string): HTTPException {
  return new HTTPException(400, { message });
}

/** Takes an id, or a name as a row shows it. */
function idOf(given: string, digests: Digest[]): string {
  const found = new Set<string>();
  for (const { subjects, workspace } of digests) {
    for (const subject of subjects) {
      for (const owner of [subject, withWholePath(subject, workspace)]) {
        const { kind, name, heading } = owner;
        const [id, wholeId] = [subjectIdOf(owner), subjectIdOf({ kind, name })];
        if (given === id || given === wholeId) return given;
        if (given === name) found.add(wholeId);
        else if (given === `${name} › ${heading ?? ''}`) found.add(id);
      }
    }
  }
  const [id, other] = found;
  if (id === undefined) throw refusal(`without: these calls have no subject "${given}"`);
  if (other !== undefined) throw refusal(`without: say which of ${[...found].join(' and ')}`);
  return id;
}

function changeOf(query: z.output<typeof changeParameters>, digests: Digest[]): Change {
  const { model, subagent, cacheTtl, compactAt } = query;
  const hasRun = ({ agents }: Digest) => agents.some(({ name }) => name === subagent);
  if (subagent !== undefined && !digests.some(hasRun)) {
    throw refusal(`subagent: none of the type "${subagent}" made any of these calls`);
  }
  const without = query.without?.split('\n').map((given) => idOf(given, digests));
  return { agent: subagent, model, cacheTtl, compactAt, without };
}

/** The routes that stand on digests. */
export function whatIfRoutes(history: History, digests: Digests): Handlers {
  const pricer = () => history.context().pricer;

  function answer(query: z.output<typeof changeParameters>, of: Digest[], period: Period): WhatIf {
    try {
      return whatIf(of, [changeOf(query, of)], pricer(), period);
    } catch (error) {
      throw error instanceof UnpricedModelError ? refusal(error.message) : error;
    }
  }

  return {
    'GET /api/subjects': async (request) => {
      const scope = scopeOf(queryOf(request, scopeParameters));
      return subjectsOf(await digests.within(scope, request.signal), scope);
    },
    'GET /api/sessions/:id/what-if': async (request) => {
      const query = queryOf(request, changeParameters);
      return answer(query, [await digests.of(request.params.id)], ALL_TIME);
    },
    'GET /api/what-if': async (request) => {
      const query = queryOf(request, scopeParameters.extend(changeShape));
      const scope = scopeOf(query);
      return answer(query, await digests.within(scope, request.signal), scope);
    },
    'GET /api/setup-changes': async (request) => {
      const scope = scopeOf(queryOf(request, scopeParameters));
      const around = { ...scope, from: scope.from - MARGIN, to: scope.to + MARGIN };
      const changes = setupChangesOf(await digests.within(around, request.signal), pricer());
      return { changes: changes.filter(({ at }) => isWithin(Date.parse(at), scope)) };
    },
    'GET /api/sessions/:id/compare/:otherId': async ({ params: { id, otherId } }) => {
      const comparison = await compareSessions(history, id, otherId);
      const [first, second] = [await digests.of(id), await digests.of(otherId)];
      const [before, after] = [setupOf(first), setupOf(second)];
      // Text that one of them did not record has not changed, for all that is known.
      if (!comparison.setup) after.parts = before.parts;
      const causes = costCausesOf(first, second, pricer(), [before, after]);
      return { ...comparison, edits: editsBetween(before, after), causes };
    },
  };
}
