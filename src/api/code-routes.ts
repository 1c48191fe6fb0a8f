import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { blame } from '../code/blame';
import { netDiff, sessionChanges } from '../code/changes';
import { rangeCost } from '../code/cost';
import { sessionFates } from '../code/fates';
import { summaryOf } from '../code/summary';
import { learnSecrets } from '../history/queries/secrets';
import type { Store } from '../history/store';
import { Masker } from '../secrets/masker';
import { tryParseJson } from '../util/json';
import type { Handlers } from './handler';
import { queryOf, validate } from './parameters';

const absolute = z.string().refine(isAbsolute, 'must be an absolute path');
const line = z.int().positive().optional();
const blameBody = z.object({
  path: absolute,
  text: z.string(),
  from: line,
  to: line,
  reasoning: z.boolean().optional(),
});
const rangeParameters = z.object({
  folder: absolute,
  range: z.string().optional(),
  branch: z.string().optional(),
});
const summaryParameters = z.object({ prompts: z.stringbool().default(false) });
const fateParameters = z.object({ session: z.string() });
const diffParameters = z.object({ path: z.string(), turn: z.string().optional() });

export function codeRoutes({ history }: Store): Handlers {
  return {
    'GET /api/sessions/:id/changes': ({ params }) => sessionChanges(history, params.id),
    'GET /api/sessions/:id/diff': (request) =>
      netDiff(history, request.params.id, queryOf(request, diffParameters)),
    'POST /api/code/blame': ({ body }) => blame(history, validate(blameBody, tryParseJson(body))),
    'GET /api/code/fates': (request) =>
      sessionFates(history, queryOf(request, fateParameters).session, request.signal),
    'GET /api/code/cost': (request) =>
      rangeCost(history.db, queryOf(request, rangeParameters), request.signal),
    'GET /api/code/summary': async (request) => {
      const cost = await rangeCost(history.db, queryOf(request, rangeParameters), request.signal);
      const masker = new Masker();
      await learnSecrets(masker, history, cost);
      // Masking comes first, since Markdown's escapes would hide a secret's shape.
      return summaryOf(masker.value(cost), queryOf(request, summaryParameters).prompts);
    },
  };
}
