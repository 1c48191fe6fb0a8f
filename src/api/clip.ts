import * as z from 'zod';
import type { Clippable } from '../model/api';
import { cutText } from '../model/text';
import { KIB } from '../model/units';
import type { RouteRequest } from './handler';
import { queryOf } from './parameters';

const MAX_TEXT_LENGTH = 32 * KIB;
/** Enough for an ordinary screenshot. Part of an image is of no use, so a larger one is left out. */
const MAX_MEDIA_LENGTH = 512 * KIB;

const fullParameter = z.object({ full: z.stringbool().default(false) });

/** An answer with its long texts masked and then cut short, unless it is wanted in full. */
export function clip<Whole extends object>(request: RouteRequest, whole: Whole): Whole & Clippable {
  const answer = request.masker.value(whole);
  if (queryOf(request, fullParameter).full) return { ...answer, clipped: false };

  let clipped = false;
  const json = JSON.stringify(answer, (key, value: unknown) => {
    const limit = key === 'data' ? MAX_MEDIA_LENGTH : MAX_TEXT_LENGTH;
    if (typeof value !== 'string' || value.length <= limit) return value;
    clipped = true;
    return key === 'data' ? null : `${cutText(value, limit)}…`;
  });
  return { ...(JSON.parse(json) as Whole), clipped };
}
