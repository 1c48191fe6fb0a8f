import * as z from 'zod';
import type { JsonObject } from '../util/json';

// A `.tracepane` file is gzipped JSON Lines. docs/storage.md describes it.

/** Rises only when older releases would misread a file. New records and fields do not raise it. */
export const ARCHIVE_VERSION = 1;

export const headerLine = z.object({ format: z.literal('tracepane'), version: z.int().min(1) });

const jsonObject = z.custom<JsonObject>((value) => typeof value === 'object' && value !== null);

export const bodyLine = z.object({
  /** Begins a journal. Its id becomes a file's name, so it can be nothing but hex digits. */
  journal: z
    .string()
    .regex(/^[\da-f]{24}$/, 'must be 24 hex digits')
    .optional(),
  /** A record of that journal, with its bytes as `text` or `base64`. */
  record: jsonObject.optional(),
  text: z.string().optional(),
  base64: z.base64().optional(),
  /** The journal was damaged at this place. */
  lost: z.boolean().optional(),
  end: z.object({ masked: z.number().nullable() }).optional(),
});

export type BodyLine = z.infer<typeof bodyLine>;
