import type { Masker } from '../../secrets/masker';
import { yieldIfDue } from '../../util/yield';
import { listOf, sql } from '../index/database';
import type { History } from './history';

const ID_IN_JSON = /(?<=")[\w-]{1,100}(?=")/g;

/**
 * Has a masker know the secrets that some sessions name, since a password may be repeated without
 * its name. The sessions are those whose ids stand anywhere in `subject`.
 */
export async function learnSecrets(masker: Masker, history: History, subject: unknown) {
  if (!masker.isOn) return;
  const candidates = new Set(JSON.stringify(subject).match(ID_IN_JSON));
  const sessionIds = history.db.texts(sql`
    SELECT DISTINCT sessionId FROM journals WHERE id IN ${listOf(candidates)}`);
  const secrets = new Set<string>();
  for (const id of sessionIds) {
    for (const secret of await history.sessions.secretsOf(id)) secrets.add(secret);
    await yieldIfDue();
  }
  masker.know([...secrets]);
}
