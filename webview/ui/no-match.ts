import type { TemplateResult } from 'lit';
import { splitWords } from '../../src/filter/words';
import { button } from '../controls';
import type { Navigation } from '../core/navigation';
import { emptyState } from './states';

/** A list's filter reads only summaries, so words that it misses may still be in the full text. */
export function noMatch(noun: string, q: string, navigation: Navigation): TemplateResult {
  const title = `No ${noun} matches the filter`;
  const clear = button('Clear filter', () => navigation.update({ q: '' }));
  if (splitWords(q).every((word) => word.key !== null))
    return emptyState('filter', title, '', clear);
  return emptyState('filter', title, 'This filter looks only at titles, prompts and first lines.', [
    button('Search all text', () => navigation.go({ view: 'search', q }), 'primary'),
    clear,
  ]);
}
