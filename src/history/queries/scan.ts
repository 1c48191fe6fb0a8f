import { LRUCache } from 'lru-cache';
import { certainParts, patternOf } from '../../filter/phrase';
import type { Filter } from '../../filter/terms';
import { CHECKOUT_KEYS } from '../../model/checkout';
import type { HeaderList } from '../../model/wire';
import { yieldIfDue } from '../../util/yield';
import { sql, type Sql } from '../index/database';
import { sessionFilter, type Scanned } from './filter-sql';
import { Bodies, callsOf, type History } from './history';
import { passagesOf, textFor } from './passages';

const MAX_REMEMBERED_IDS = 100_000;

/** Paging asks the same question again, and most sessions have not changed in between. */
const remembered = new LRUCache<string, string[]>({
  maxSize: MAX_REMEMBERED_IDS,
  sizeCalculation: (ids) => ids.length + 2,
});

export interface ScanOptions {
  /** `summary` matches free text only against what the index holds, which is instant. */
  scope: 'all' | 'summary';
  signal: AbortSignal;
}

/** The sessions that any call matching the filter must lie in, by the index alone. */
export function mayHoldMatches(filter: Filter): Sql {
  const narrowing = [
    'client',
    'workspace',
    ...CHECKOUT_KEYS,
    'since',
    'until',
    'model',
    'tool',
    'upstream',
  ];
  const terms = filter.filter(({ key, negated }) => !negated && narrowing.includes(key));
  return sessionFilter(terms, new Map());
}

/** Looks up, in the journals, the terms that the index cannot answer: free text and headers. */
export async function scanJournals(
  history: History,
  filter: Filter,
  within: Sql,
  { scope, signal }: ScanOptions,
): Promise<Scanned> {
  const scanned: Scanned = new Map();
  for (const term of filter) {
    if (term.key !== 'header' && (term.key !== 'text' || scope === 'summary')) continue;
    const scan = term.key === 'header' ? scanHeaders : scanText;
    const found = new Set<string>();
    const rows = history.db.lists(sql`
      SELECT id, revision FROM sessions WHERE ${within} AND ${mayHoldMatches(filter)}`);
    for (const [id, revision] of rows) {
      await yieldIfDue(signal);
      const key = JSON.stringify([id, revision, term.key, term.text]);
      const ids = remembered.get(key) ?? (await scan(history, String(id), term.text, signal));
      remembered.set(key, ids);
      for (const foundId of ids) found.add(foundId);
    }
    scanned.set(term, found);
  }
  return scanned;
}

async function scanText(history: History, sessionId: string, text: string, signal: AbortSignal) {
  if (!history.sessions.mayHold(sessionId, certainParts(text))) return [];
  const pattern = patternOf(text);
  const ids = new Set<string>();
  for await (const passage of passagesOf(history, sessionId, signal)) {
    if (!pattern.test(textFor(passage, text))) continue;
    ids.add(passage.call.id);
    if (passage.toolCallId !== null) ids.add(passage.toolCallId);
  }
  return [...ids];
}

async function scanHeaders(history: History, sessionId: string, text: string, signal: AbortSignal) {
  const wanted = text.replace(/^([\w-]+)\s*[=:]\s*/, '$1=');
  const holds = (headers: HeaderList = []) =>
    headers.some(([name, value]) => `${name}=${value}`.toLowerCase().includes(wanted));

  const bodies = new Bodies(history);
  const ids: string[] = [];
  for (const call of callsOf(history, sessionId)) {
    await yieldIfDue(signal);
    const { request, response } = await bodies.stored(call);
    if (holds(request.headers) || holds(response?.headers)) ids.push(call.id);
  }
  return ids;
}
