import type { CheckoutKey } from '../model/checkout';
import type { EpochMs, Usd } from '../model/units';

/** Each key of the filter language, with the hint that completion shows for it. */
export const FILTER_KEYS = {
  model: 'part of a model name',
  tool: 'part of a tool name',
  client: 'part of a client name',
  workspace: 'part of a workspace path',
  repository: 'part of a repository path',
  worktree: 'part of a worktree path',
  branch: 'part of a branch name',
  header: 'part of a header, as name or name=value',
  upstream: 'part of the upstream host',
  billing: 'metered or subscription',
  status: 'an HTTP status such as 429 or 5xx, or a state such as ok',
  is: 'error, running or pinned',
  cost: 'dollars, such as >0.10',
  since: 'an age such as 2d, a date, or a period such as last-week',
  until: 'an age such as 2d, a date, or a period such as last-week',
} as const;

export type FilterKey = keyof typeof FILTER_KEYS;

/** The words that the keys with a closed list take. */
export const FILTER_WORDS = {
  billing: ['metered', 'subscription'],
  is: ['error', 'running', 'pinned'],
  status: ['running', 'waiting', 'ok', 'error', 'aborted', 'reset', 'interrupted'],
} as const;

export type Comparison = '>' | '>=' | '<' | '<=' | '=';

/** Texts are in lower case, since matching ignores case. */
export type Condition = (
  | {
      key: 'text' | 'model' | 'tool' | 'client' | 'workspace' | CheckoutKey | 'header' | 'upstream';
      text: string;
    }
  | { key: 'billing' | 'is' | 'state'; word: string }
  | { key: 'pinned' }
  | { key: 'http-status'; from: number; to: number }
  | { key: 'cost'; comparison: Comparison; usd: Usd }
  | { key: 'since' | 'until'; time: EpochMs }
) & {
  /** Beside `tool:`, words and `is:` are about that tool's own calls. These are the tools named. */
  ofTools?: string[];
};

export type Term = Condition & { negated: boolean };

/** Everything must hold. */
export type Filter = Term[];

/** `start` and `end` are the bad term's place in the query. */
export class FilterError extends Error {
  constructor(
    message: string,
    readonly start: number,
    readonly end: number,
  ) {
    super(message);
  }
}

/** Deleting by a filter takes pinned sessions only if this holds. */
export function asksForPinned(filter: Filter): boolean {
  return filter.some(({ key, negated }) => key === 'pinned' && !negated);
}

export function isFilterKey(word: string): word is FilterKey {
  return Object.hasOwn(FILTER_KEYS, word);
}
