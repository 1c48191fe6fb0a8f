import * as z from 'zod';
import { parseFilter } from '../filter/parse';
import {
  FAULT_MODES,
  REQUEST_FILTER_KEYS,
  SECRET_STORAGE,
  type RuleSettings,
} from '../model/rules';
import { messageOf } from '../util/errors';
import { upstreamSchema } from './upstream';
import { UPSTREAM_NAMES } from './variables';

const DEFAULT_WARN_AT = 0.8;
const MAX_RETRIES = 10;
const KEY_SOURCE = new RegExp(`^(${SECRET_STORAGE}|env:[A-Za-z_]\\w*)$`);

function filterProblem(query: string): string | null {
  const known: readonly string[] = ['text', ...REQUEST_FILTER_KEYS];
  try {
    if (parseFilter(query).every(({ key }) => known.includes(key))) return null;
    return `a request can be filtered only by text and by ${REQUEST_FILTER_KEYS.join(', ')}`;
  } catch (error) {
    return messageOf(error);
  }
}

const filter = z.string('must be a filter, such as model:opus').superRefine((query, context) => {
  const problem = filterProblem(query);
  if (problem !== null) context.addIssue(problem);
});

const model = z.string('must be the name of a model').trim().min(1);
const dollars = z.number('must be a number of dollars, 0 or more').nonnegative();
const count = z.int('must be a whole number, 0 or more').nonnegative();

const budgets = z.strictObject({
  sessionUsd: dollars.optional(),
  dayUsd: dollars.optional(),
  warnAt: z.number('must be above 0 and at most 1').positive().max(1).default(DEFAULT_WARN_AT),
  countSubscription: z.boolean('must be true or false').default(false),
});

const subagentRoute = z
  .strictObject({
    provider: z.enum(['anthropic', 'openai'], 'must be anthropic or openai'),
    model,
    baseUrl: upstreamSchema.refine((url) => !url.includes('@'), 'must have no password').optional(),
  })
  .refine(({ provider, baseUrl }) => provider === 'openai' || baseUrl === undefined, {
    path: ['baseUrl'],
    error: 'goes only with the provider openai',
  });

const upstreamOptions = z.strictObject({
  apiKeyFrom: z
    .string(`must be ${SECRET_STORAGE} or env:NAME, and never the key itself`)
    .regex(KEY_SOURCE)
    .optional(),
  anthropicVersion: z
    .string('must be a date, such as 2023-06-01')
    .regex(/^\d{4}-\d\d-\d\d$/)
    .optional(),
  retries: z
    .int(`must be a whole number from 0 to ${MAX_RETRIES}`)
    .min(0)
    .max(MAX_RETRIES)
    .optional(),
});

const upstreams = z.record(z.string(), upstreamOptions).superRefine((options, context) => {
  const names: readonly string[] = UPSTREAM_NAMES;
  const message = `must be ${names.join(', ')} or a base URL without a password`;
  for (const key of Object.keys(options)) {
    const isUrl = upstreamSchema.safeParse(key).success && !key.includes('@');
    if (!isUrl && !names.includes(key)) context.addIssue({ code: 'custom', path: [key], message });
  }
});

/** YAML reads 429 as a number. */
const faultMode = z.preprocess(
  (mode: string | number) => String(mode),
  z.enum(FAULT_MODES, `must be one of ${FAULT_MODES.join(', ')}`),
);

const faults = z
  .strictObject({
    everyN: z.int('must be a whole number, 1 or more').positive().optional(),
    seed: count.optional(),
    modes: z.array(faultMode, 'must be a list of one mode or more').min(1).optional(),
    truncateAfterBytes: count.optional(),
    filter: filter.optional(),
  })
  .refine((settings) => settings.everyN !== undefined || Object.keys(settings).length === 0, {
    path: ['everyN'],
    error: 'must be given: it says how often a reply is hit',
  });

export const rulesSchema = z.strictObject({
  budgets: budgets.prefault({}),
  breakpoints: z.array(filter, 'must be a list of filters').default([]),
  modelMappings: z.record(z.string(), model).default({}),
  subagentRoutes: z.record(z.string(), subagentRoute).default({}),
  upstreams: upstreams.default({}),
  faults: faults.default({}),
}) satisfies z.ZodType<RuleSettings>;
