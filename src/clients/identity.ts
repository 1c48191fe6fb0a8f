import { headerValue, type HeaderList } from '../model/wire';

const THREAD_HEADERS = [
  'x-tracepane-session',
  'x-agentglass-session',
  'thread-id',
  'x-thread-id',
  'x-session-affinity',
  'x-opencode-session',
  'x-claude-code-session-id',
  'session-id',
  'x-session-id',
  'x-conversation-id',
];

const PARENT_HEADERS = ['x-codex-parent-thread-id', 'x-parent-thread-id', 'x-parent-session-id'];

/** Codex names its root thread on every call of a subagent. */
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

/** The product in the user agent, without its version: `claude-cli`, `OpenAI/JS`, `curl`. */
export function productOf(headers: HeaderList): string {
  const [first = ''] = (headerValue(headers, 'user-agent') ?? '').trim().split(/\s/, 1);
  return first.replace(/\/v?\d.*$/, '');
}
