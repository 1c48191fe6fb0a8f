import * as z from 'zod';
import type { Filter } from '../filter';
import type { Choice } from '../history/analytics/shares';
import { filterOf, queryOf, type Queried } from './parameters';

const time = z.iso.datetime({ offset: true, error: 'must be a time such as 2026-03-01T00:00:00Z' });
const name = z.string().optional();

export const selectionParameters = z.object({
  since: time.optional(),
  until: time.optional(),
  session: name,
  workspace: name,
  repository: name,
  worktree: name,
  branch: name,
  client: name,
  model: name,
  subagent: name,
  tool: name,
});

/** For a part of a selection that a route cannot apply, and must not silently ignore. */
export const NOT_HERE = z.never('does not apply to this route').optional();

export const TOOL_ALONE = { path: ['tool'], error: 'goes with neither model nor subagent' };

export function isToolAlone(selection: { tool?: string; model?: string; subagent?: string }) {
  return selection.tool === undefined || (selection.model ?? selection.subagent) === undefined;
}

const behindParameters = selectionParameters
  .extend({ failed: z.stringbool().optional() })
  .refine(isToolAlone, TOOL_ALONE);

/** The sessions and calls that a request asks for. */
export function choiceOf(request: Queried): Choice {
  return { selection: queryOf(request, behindParameters), filter: filterOf(request) };
}

/** `since` and `until` as terms of a filter, whose `until` is the last moment that counts. */
export function spanTermsOf(request: Queried): Filter {
  const { since, until } = queryOf(request, selectionParameters.pick({ since: true, until: true }));
  const terms: Filter = [];
  if (since) terms.push({ key: 'since', time: Date.parse(since), negated: false });
  if (until) terms.push({ key: 'until', time: Date.parse(until) - 1, negated: false });
  return terms;
}
