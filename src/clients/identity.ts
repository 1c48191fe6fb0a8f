import { MINUTE, type Ms } from '../model/units';
import { headerValue, type HeaderList, type RequestHead } from '../model/wire';
import { CLIENTS, isKnownAgent, productOf } from '.';

/** The first that a call has names its thread. Any program may send any of them. */
const THREAD_HEADERS = [
  'x-tracepane-session',
  'x-agentglass-session',
  'thread-id',
  'x-thread-id',
  'x-session-affinity',
  ...CLIENTS.flatMap(({ threadHeader }) => threadHeader ?? []),
  'session-id',
  'x-session-id',
  'x-conversation-id',
];

const PARENT_HEADERS = [
  ...CLIENTS.flatMap(({ parentHeader }) => parentHeader ?? []),
  'x-parent-thread-id',
  'x-parent-session-id',
];

/** Beside a header for its own thread, this one names the session's first. */
const ROOT_HEADERS = ['session-id'];

function firstValue(headers: HeaderList, names: string[]): string | null {
  for (const name of names) {
    const value = headerValue(headers, name)?.trim();
    if (value) return value;
  }
  return null;
}

/** The name that a client gives the thread of a call. */
export function identityOf(headers: HeaderList): string | null {
  return firstValue(headers, THREAD_HEADERS);
}

/** The identity of the thread that started this one. */
export function parentIdentityOf(headers: HeaderList): string | null {
  return firstValue(headers, PARENT_HEADERS);
}

/** The threads by which a call's session can be known: its own, its parent and its root. */
export function identitiesOf(headers: HeaderList): string[] {
  const own = identityOf(headers);
  if (own === null) return [];
  const above = [parentIdentityOf(headers), firstValue(headers, ROOT_HEADERS)];
  return [own, ...above.filter((identity) => identity !== null)];
}

/** With no header to go by, a peer's calls are one session up to this gap. */
export const SAME_SESSION_GAP: Ms = MINUTE;

/**
 * Who calls, where no header says: a client in a workspace. Each launch of an agent is a peer of
 * its own, even beside another or when an agent started it.
 */
export function peerOf({ headers, origin }: RequestHead): string {
  const launch = origin?.kind === 'launch' && isKnownAgent(headers) ? origin.id : null;
  return JSON.stringify([productOf(headers), origin?.workspace ?? null, launch]);
}
