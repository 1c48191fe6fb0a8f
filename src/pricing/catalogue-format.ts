import * as z from 'zod';

// The file that genai-prices publishes, as far as pricing reads it.

/** Without these it is not the whole catalogue. */
const NEEDED_SELLERS = ['anthropic', 'openai', 'google'];

const pattern = z.string().refine((source) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, 'is no regular expression');

const match: z.ZodType = z.lazy(() =>
  z.union([
    z.object({ or: z.array(match) }),
    z.object({ and: z.array(match) }),
    z.object({ equals: z.string() }),
    z.object({ starts_with: z.string() }),
    z.object({ ends_with: z.string() }),
    z.object({ contains: z.string() }),
    z.object({ regex: pattern }),
  ]),
);

const rate = z.number().nonnegative();
const tiers = z.array(z.object({ start: z.int().nonnegative(), price: rate }));
const prices = z.record(z.string(), z.union([rate, z.object({ base: rate, tiers })]));
const time = z.string().regex(/^\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/);
const constraint = z.union([
  z.object({ start_date: z.iso.date() }),
  z.object({ start_time: time, end_time: time }),
]);
const conditional = z.object({
  constraint: constraint.nullish().transform((given) => given ?? undefined),
  prices,
});

const model = z.object({
  id: z.string(),
  match,
  context_window: z.int().optional(),
  prices: z.union([prices, z.array(conditional).min(1)]),
  price_variants: z
    .array(conditional.extend({ when: z.record(z.string(), z.string()) }))
    .optional(),
});

export const catalogueSchema = z
  .array(
    z.object({
      id: z.string(),
      name: z.string(),
      api_pattern: pattern,
      fallback_model_providers: z.array(z.string()).optional(),
      models: z.array(model),
    }),
  )
  .refine(
    (sellers) =>
      NEEDED_SELLERS.every((needed) =>
        sellers.some(({ id, models }) => id === needed && models.length > 0),
      ),
    `lacks the prices of one of ${NEEDED_SELLERS.join(', ')}`,
  );

/** A downloaded catalogue, as the data directory keeps it. */
export const downloadSchema = z.object({ downloadedAt: z.number(), sellers: catalogueSchema });

export type Download = z.infer<typeof downloadSchema>;
