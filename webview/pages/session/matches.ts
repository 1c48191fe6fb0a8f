import type { Api } from '../../../src/api/client';
import { localZone } from '../../../src/model/calendar';
import { plural } from '../../../src/model/format';
import { selectionKey, type Selection } from './selection';
import type { Matches, SessionView } from './view';

export async function loadMatches(
  api: Api,
  id: string,
  q: string | undefined,
  signal: AbortSignal,
): Promise<Matches | null> {
  if (!q) return null;
  const { callIds, toolCallIds } = await api.get(
    '/api/sessions/:id/matches',
    { id, q, timeZone: localZone() },
    signal,
  );
  return { callIds: new Set(callIds), toolCallIds: new Set(toolCallIds) };
}

export function matchCount({ matches }: SessionView): string {
  if (!matches) return '';
  return plural(matches.callIds.size + matches.toolCallIds.size, 'match', 'matches');
}

/** The match after or before the selection, in order of time, going round at the ends. */
export function nextMatch({ trace, matches, selection }: SessionView, by: number): Selection {
  const calls = [...trace.calls.values()]
    .filter(({ id }) => matches?.callIds.has(id))
    .map(({ id, start }) => ({ start, target: { callId: id } }));
  const tools = [...trace.toolCalls.values()]
    .filter(({ id }) => matches?.toolCallIds.has(id))
    .map(({ id, start }) => ({ start, target: { toolCallId: id } }));
  const all = [...calls, ...tools].sort((first, second) => first.start - second.start);
  const current = all.findIndex(({ target }) => selectionKey(target) === selectionKey(selection));
  const from = current < 0 && by < 0 ? 0 : current;
  return all.at((from + by) % all.length)?.target ?? selection;
}
