import { HTTPException } from 'hono/http-exception';
import { DateTime, IANAZone } from 'luxon';
import * as z from 'zod';
import { parseFilter, type Filter } from '../filter';
import type { Calendar } from '../model/calendar';
import type { RouteCall } from './handler';

export type Queried = Pick<RouteCall, 'query'>;

const MAX_LIMIT = 1000;
const DEFAULT_LIMIT = 100;

export const pageParameters = z.object({
  limit: z.coerce.number().int().min(1).max(MAX_LIMIT).default(DEFAULT_LIMIT),
  cursor: z.string().optional(),
});

/** For lists that only grow at their end, where a count is a sound cursor. */
export const offsetParameters = pageParameters.extend({
  cursor: z.coerce.number().int().min(0).default(0),
});

export const scopeParameter = z.object({ scope: z.enum(['all', 'summary']).default('all') });

/** The viewer's, whose days need not be the engine's. */
export const zoneParameter = z.object({
  timeZone: z
    .string()
    .refine((zone) => IANAZone.create(zone).isValid, 'must be a name such as Europe/Berlin')
    .default('system'),
});

export const listParameters = pageParameters.extend({
  ...scopeParameter.shape,
  order: z.enum(['asc', 'desc']).default('desc'),
});

/** Refuses a bad value with status 400, naming it. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const causes = result.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new HTTPException(400, { message: causes.join('; ') });
}

/** The query string, where an empty value counts as none. */
export function queryOf<Schema extends z.ZodType>({ query }: Queried, schema: Schema) {
  const given = Object.entries(query).filter(([, value]) => value !== '');
  return validate(schema, Object.fromEntries(given));
}

function calendarIn(zone: string): Calendar {
  const now = DateTime.local({ zone });
  return {
    now: now.toMillis(),
    today: now.toISODate(),
    timeOf: (text) => DateTime.fromISO(text, { zone }).toMillis(),
  };
}

export function filterOf(request: Queried): Filter {
  const { timeZone } = queryOf(request, zoneParameter);
  return parseFilter(request.query.q ?? '', calendarIn(timeZone));
}

export function slicePage<Item>(
  items: Item[],
  { cursor, limit }: z.output<typeof offsetParameters>,
) {
  const end = cursor + limit;
  const next = end < items.length ? String(end) : null;
  return { items: items.slice(cursor, end), total: items.length, next };
}
