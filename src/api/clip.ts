import type { Context } from 'hono';
import type { Clippable } from '../model/api';
import { cutText } from '../model/text';
import { KIB } from '../model/units';
import { wantsFull } from './parameters';

const MAX_TEXT_LENGTH = 32 * KIB;
/** Enough for an ordinary screenshot. Part of an image is of no use, so a larger one is left out. */
const MAX_MEDIA_LENGTH = 512 * KIB;

/** An answer as JSON, with its long texts cut short unless it is wanted in full. */
export function clippedJson(c: Context, whole: object): Response {
  const answer = c.var.masker.value(whole);
  const full = wantsFull(c);
  const mark: Clippable = { clipped: false };
  const clip = (key: string, value: unknown): unknown => {
    // The mark is the last field, so it is written once all the rest has been seen.
    if (value === mark) return mark.clipped;
    const limit = key === 'data' ? MAX_MEDIA_LENGTH : MAX_TEXT_LENGTH;
    if (full || typeof value !== 'string' || value.length <= limit) return value;
    mark.clipped = true;
    return key === 'data' ? null : `${cutText(value, limit)}…`;
  };
  const body = JSON.stringify({ ...answer, clipped: mark }, clip);
  return new Response(body, { headers: { 'content-type': 'application/json' } });
}
