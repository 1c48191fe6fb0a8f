import { type Api, RefusedError } from '../api/client';
import type { SessionList } from '../model/api';
import { EVERY } from './answers/parts';

async function idsStartingWith(api: Api, start: string): Promise<string[]> {
  const ids: string[] = [];
  let cursor: string | null = '';
  while (cursor !== null) {
    const query: { limit: number; cursor: string } = { limit: EVERY, cursor };
    const { sessions, next }: SessionList = await api.get('/api/sessions', query);
    ids.push(...sessions.map(({ id }) => id).filter((id) => id.startsWith(start)));
    cursor = next;
  }
  return ids;
}

async function exists(api: Api, id: string): Promise<boolean> {
  try {
    await api.get('/api/sessions/:id', { id });
    return true;
  } catch (error) {
    if (error instanceof RefusedError && error.status === 404) return false;
    throw error;
  }
}

/** The session that a person or a model named by its id, by the start of its id, or as "last". */
export async function sessionIdOf(api: Api, given: string): Promise<string> {
  const name = given.trim();
  if (name === 'last') {
    const [last] = (await api.get('/api/sessions', { sort: 'active', limit: 1 })).sessions;
    if (!last) throw new RefusedError(404, 'No session has been recorded yet.');
    return last.id;
  }
  if (/^[\w-]+$/.test(name)) {
    if (await exists(api, name)) return name;
    const [id, another] = await idsStartingWith(api, name);
    if (another) throw new RefusedError(400, `More than one session's id starts with "${name}".`);
    if (id !== undefined) return id;
  }
  throw new RefusedError(404, `There is no session with the id "${name}".`);
}
