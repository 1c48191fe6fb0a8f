import * as z from 'zod';
import { breakdown } from '../history/analytics/breakdown';
import { latencyOf } from '../history/analytics/latency';
import { CALLS, TOOLS } from '../history/analytics/measures';
import type { Store } from '../history/store';
import { TIME_STEPS } from '../model/analytics';
import { CHECKOUT_KEYS } from '../model/checkout';
import type { Handlers } from './handler';
import { pageParameters, queryOf, zoneParameter } from './parameters';
import { isToolAlone, NOT_HERE, selectionParameters, TOOL_ALONE } from './selection';

const SHARED_GROUPS = [...TIME_STEPS, ...CHECKOUT_KEYS, 'workspace', 'client', 'session'] as const;

const breakdownParameters = selectionParameters.extend({
  limit: pageParameters.shape.limit,
  ...zoneParameter.shape,
});
const callParameters = breakdownParameters.extend({
  by: z.enum([...SHARED_GROUPS, 'model', 'subagent']).optional(),
  tool: NOT_HERE,
});
const toolParameters = breakdownParameters.extend({
  by: z.enum([...SHARED_GROUPS, 'tool']).optional(),
  model: NOT_HERE,
  subagent: NOT_HERE,
});
const latencyParameters = selectionParameters
  .extend({ subagent: NOT_HERE })
  .refine(isToolAlone, TOOL_ALONE);

export function analyticsRoutes({ history: { db } }: Store): Handlers {
  return {
    'GET /api/analytics/calls': (request) => breakdown(db, CALLS, queryOf(request, callParameters)),
    'GET /api/analytics/tools': (request) => breakdown(db, TOOLS, queryOf(request, toolParameters)),
    'GET /api/analytics/latency': (request) => latencyOf(db, queryOf(request, latencyParameters)),
  };
}
