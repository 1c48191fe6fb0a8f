import { MINUTE, type Ms } from '../model/units';
import type { RequestHead } from '../model/wire';
import { isKnownAgent } from '.';
import { productOf } from './identity';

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
