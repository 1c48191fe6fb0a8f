import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND, type Ms } from '../../model/units';
import { headerValue } from '../../model/wire';
import { readWhole, type Answer } from '../answer';
import type { RuledCall } from '../call';

const PASSING_STATUSES = [408, 429, 500, 502, 503, 504, 529];
const FIRST_WAIT = SECOND / 2;
const LONGEST_BACKOFF = 8 * SECOND;
/** An upstream that asks for a longer wait is passed on, and the client decides. */
const LONGEST_ASKED_WAIT = 30 * SECOND;

/** `Retry-After` holds seconds or a date. */
function askedWait({ headers }: Answer): Ms | undefined {
  const value = headerValue(headers, 'retry-after') ?? '';
  const wait = /^[\d.]+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

function isWorthRetrying(answer: Answer): boolean {
  if (headerValue(answer.headers, 'x-should-retry') === 'false') return false;
  return PASSING_STATUSES.includes(answer.status) && (askedWait(answer) ?? 0) <= LONGEST_ASKED_WAIT;
}

/** Sends again after a passing failure. The client has had no byte yet, so it cannot tell. */
export async function withRetries(
  call: RuledCall,
  retries: number,
  send: () => Promise<Answer>,
): Promise<Answer> {
  const failures: string[] = [];
  try {
    while (failures.length < retries) {
      const answer = await send().catch(() => null);
      if (answer && !isWorthRetrying(answer)) return answer;
      const backoff = Math.min(FIRST_WAIT * 2 ** failures.length, LONGEST_BACKOFF);
      failures.push(answer ? String(answer.status) : 'no answer');
      if (answer) await readWhole(answer.body).catch(() => undefined);
      await sleep((answer && askedWait(answer)) ?? backoff, null, { signal: call.signal });
    }
    return await send();
  } finally {
    if (failures.length > 0) call.mark('upstreams', `Sent again after: ${failures.join(', ')}.`);
  }
}
