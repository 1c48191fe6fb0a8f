import type { Findings } from '../../../src/model/profile';
import { memo } from '../../core/collections';
import { missesOf } from './profile/finding-parts';

/** The calls that missed the cache. */
export const cacheMissesOf = memo((found: Findings | undefined): ReadonlySet<string> => {
  return new Set(missesOf(found).flatMap(({ callIds }) => callIds));
});
