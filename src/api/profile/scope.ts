import * as z from 'zod';
import { DAY } from '../../model/units';
import type { Period } from '../../profile/digest/digest';
import { selectionParameters } from '../selection';

/** The calls that a route over many sessions is about. */
export interface Scope extends Period {
  workspace: string | null;
  client?: string | null;
}

const CLOSING_SLASH = /(?<=[^:/\\])[/\\]$/;

// A parameter that was misspelt and ignored would give the answer to another question.
export const anyRoute = z.strictObject({ mask: z.string().optional() });

export const scopeParameters = anyRoute.extend({
  ...selectionParameters.pick({ since: true, until: true, workspace: true, client: true }).shape,
  days: z.coerce.number().positive().optional(),
});

export function scopeOf(query: z.output<typeof scopeParameters>): Scope {
  const { since, until, days = Infinity, workspace, client } = query;
  const to = until === undefined ? Infinity : Date.parse(until);
  const from = since === undefined ? Math.min(to, Date.now()) - days * DAY : Date.parse(since);
  return {
    from: Math.max(0, from),
    to,
    workspace: workspace?.replace(CLOSING_SLASH, '') ?? null,
    client,
  };
}
