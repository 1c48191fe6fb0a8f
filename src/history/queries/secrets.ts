import { LRUCache } from 'lru-cache';
import { namedSecretsIn } from '../../secrets/known';
import { requireSession, type History } from './history';
import { passagesOf } from './passages';

/** A dump of a thousand accounts is masked by its names, and needs no second search. */
const MAX_SECRETS = 1000;
const REMEMBERED_SESSIONS = 64;

const remembered = new LRUCache<string, string[]>({ max: REMEMBERED_SESSIONS });

/** The secrets that a session names somewhere, for a masker to know wherever they are repeated. */
export async function secretsOf(
  history: History,
  sessionId: string,
  signal: AbortSignal,
): Promise<string[]> {
  const { id, revision } = requireSession(history, sessionId);
  const key = `${id} ${revision}`;
  const known = remembered.get(key);
  if (known) return known;
  const found = new Set<string>();
  for await (const { block, text } of passagesOf(history, id, signal)) {
    const withNames = block.type === 'tool-use' ? JSON.stringify(block.input) : text;
    for (const secret of namedSecretsIn(withNames)) found.add(secret);
  }
  const secrets = [...found].slice(0, MAX_SECRETS);
  remembered.set(key, secrets);
  return secrets;
}
