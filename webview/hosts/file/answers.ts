import { parseFilter } from '../../../src/filter';
import type { Conversation, FilterValues } from '../../../src/model/api';
import type { EmbeddedCall, EmbeddedSession } from '../../../src/model/embedded';
import { matchesIn } from './matches';

const DEFAULT_LIMIT = 100;
/** Nothing in a page is cut short, since there is no engine to ask for the rest. */
const WHOLE = { clipped: false };

/** What the engine would have answered to a `GET`: text, a value, or undefined for no such thing. */
export function answer(session: EmbeddedSession, path: string): unknown {
  const { pathname, searchParams: query } = new URL(path, 'file:///');
  const [, , collection, id = '', part, partId = ''] = pathname.split('/').map(decodeURIComponent);
  if (collection === 'filter-values') return filterValues(session);
  if (collection === 'calls') {
    const call = session.calls[id];
    return call && aboutCall(call, part, query);
  }
  if (collection !== 'sessions' || id !== session.detail.session.id) return undefined;
  switch (part) {
    case undefined:
      return session.detail;
    case 'matches':
      return matchesIn(session, parseFilter(query.get('q') ?? ''));
    case 'conversation':
      return conversation(session, query);
    case 'context':
      return { ...(session.answers[pathname] as object), ...makeUpOf(session, query.get('call')) };
    case 'tool-calls':
      return session.toolCalls[partId] && { ...session.toolCalls[partId], ...WHOLE };
    default:
      return session.answers[pathname];
  }
}

function aboutCall(call: EmbeddedCall, part: string | undefined, query: URLSearchParams): unknown {
  switch (part) {
    case undefined:
      return { ...call.detail, ...WHOLE };
    case 'request':
      return call.request?.join('');
    case 'forwarded':
      return (call.forwarded ?? call.request)?.join('');
    case 'response':
      return call.response;
    case 'normalised':
      return call.normalised ? `${call.normalised.join('\n\n')}\n` : call.request?.join('');
    case 'messages':
      return { ...page('messages', call.messages, query), ...WHOLE };
    case 'events':
      return page('events', call.events, query);
    default:
      return undefined;
  }
}

/** That of the call, or else of the nearest before it. It names the call that it is of. */
function makeUpOf({ detail: { calls }, makeUps }: EmbeddedSession, callId: string | null) {
  const upTo = calls.slice(0, calls.findIndex(({ id }) => id === callId) + 1);
  const nearest = upTo.findLast(({ id }) => id in makeUps);
  return nearest && { makeUp: makeUps[nearest.id] };
}

function limitOf(query: URLSearchParams): number {
  return Number(query.get('limit') ?? DEFAULT_LIMIT);
}

function page(name: string, items: unknown[], query: URLSearchParams) {
  const start = Number(query.get('cursor'));
  const end = start + limitOf(query);
  const next = end < items.length ? String(end) : null;
  return { [name]: items.slice(start, end), total: items.length, next };
}

function conversation(session: EmbeddedSession, query: URLSearchParams): Conversation {
  const { agents, calls } = session.detail;
  const agentId = query.get('agent') ?? agents.find(({ parentId }) => parentId === null)?.id ?? '';
  const steps = calls
    .filter((call) => call.agentId === agentId && ['step', 'compaction'].includes(call.kind))
    .map(({ id }) => id);
  const start = Math.max(0, steps.indexOf(query.get('cursor') ?? ''));
  const end = start + limitOf(query);
  const wanted = new Set(steps.slice(start, end));
  const entries = (session.conversations[agentId] ?? []).filter(({ callId }) => wanted.has(callId));
  return { entries, total: steps.length, next: steps[end] ?? null, ...WHOLE };
}

function filterValues({ detail: { calls, toolCalls } }: EmbeddedSession): FilterValues {
  const distinct = (values: (string | null)[]) => [...new Set(values.flatMap((one) => one ?? []))];
  return {
    model: distinct(calls.map(({ model }) => model)),
    upstream: distinct(calls.map(({ upstream }) => upstream)),
    tool: distinct(toolCalls.map(({ name }) => name)),
  };
}
