import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Place } from '../model/panel-protocol';
import { hashOf } from '../model/place-link';
import { HOUR, type EpochMs } from '../model/units';
import { engineUrl, type EngineFile } from './engine-file';

// A pass is an expiry time, signed. It lets a browser in without giving it any lasting secret.

/** A link's ticket is good once, and buys a cookie. No kind can stand in for another. */
export type PassKind = 'ticket' | 'cookie' | 'owners-cookie';

const SIGNATURE_BYTES = 16;
const RADIX = 36;

export function makePass(kind: PassKind, secret: string, expiresAt: EpochMs): string {
  const expiry = expiresAt.toString(RADIX);
  const signature = createHmac('sha256', secret).update(`${kind} ${expiry}`).digest();
  return `${expiry}.${signature.toString('hex', 0, SIGNATURE_BYTES)}`;
}

/** When a pass expires. Null when it is forged, of another kind, or has expired. */
export function expiryOf(kind: PassKind, secret: string, pass: string): EpochMs | null {
  const expiresAt = parseInt(pass, RADIX);
  const [given, genuine] = [Buffer.from(pass), Buffer.from(makePass(kind, secret, expiresAt))];
  const isGenuine = given.length === genuine.length && timingSafeEqual(given, genuine);
  return isGenuine && expiresAt > Date.now() ? expiresAt : null;
}

const TICKET_LIFETIME = HOUR;
/** Two tickets with one expiry would be the same, and the first use would spend both. */
let latestExpiry: EpochMs = 0;

/** A place in the dashboard, for a browser that has signed in. It holds nothing secret. */
export function dashboardLink(file: EngineFile, place?: Place): string {
  return `${engineUrl(file)}/${place ? hashOf(place) : ''}`;
}

/** The same, and it signs in the first browser that opens it within the hour. */
export function signInLink(file: EngineFile, place?: Place): string {
  latestExpiry = Math.max(Date.now() + TICKET_LIFETIME, latestExpiry + 1);
  const ticket = makePass('ticket', file.apiToken, latestExpiry);
  return `${engineUrl(file)}/?ticket=${ticket}${place ? hashOf(place) : ''}`;
}
