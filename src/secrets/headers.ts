// Which headers hold a credential: by their name, by their value, or because the user added them.

import { LRUCache } from 'lru-cache';
import { isKnownAgent } from '../clients';
import { isCustomHeader } from '../clients/custom-headers';
import { identityOf, parentIdentityOf } from '../clients/identity';
import { KIB } from '../model/units';
import type { HeaderList } from '../model/wire';
import {
  credentialIn,
  credentialsInCookies,
  credentialsInUrl,
  literal,
  type Credential,
} from './credentials';
import { findSecretShapes } from './shapes';
import { looksRandom } from './shapes/shape';

export type Side = 'request' | 'response';
type Header = HeaderList[number];

const AUTH_HEADER =
  /authorization|(^|[-_])((api)?(key|token|secret|password|auth)|credentials?|jwt|assertion|signature|bypass|vk)$/;
/** How a browser, which cannot set headers on a WebSocket, passes its key. */
const PROTOCOL_KEY = /(?<=(?:api-key|bearer|token)\.)[^,\s]+/gi;
/** These look generated because they identify something, and open nothing. */
const IDENTIFIER =
  /(id|trace|span|ray|run|session|commit|sha|sha256|hash|digest|revision|version)$/;
/** A gateway's configuration, whose fields name keys in its own ways. */
const CONFIGURATION = /^\{.*(key|token|secret|password|auth)[\w-]{0,24}"\s*:/i;
const SHORTEST_SHAPE = 16;

/** Most values come again with every call, and each is looked at several times. */
const rememberedByValue = new LRUCache<string, Credential[]>({
  maxSize: 256 * KIB,
  sizeCalculation: (_, value) => value.length + 100,
  memoMethod: credentialsByValue,
});

/** The credentials in each header of a list. `secretHeaders` must be in lower case. */
export function credentialsInHeaders(
  headers: HeaderList,
  side: Side,
  secretHeaders: readonly string[] = [],
): Credential[][] {
  return headers.map((header) => {
    const [name, value] = [header[0].toLowerCase(), header[1]];
    const named = credentialsByName(name, value, secretHeaders);
    if (named) return named;
    const found = rememberedByValue.memo(value);
    if (side === 'response' || !isCustomHeader(name) || isIdentity(header)) return found;

    const isGenerated = !IDENTIFIER.test(name) && value.split(/[\s,;"]+/).some(looksRandom);
    if (isGenerated || found.length > 0 || CONFIGURATION.test(value)) {
      return /^https?:/.test(value) && found.length > 0 ? found : [credentialIn(value), ...found];
    }
    // It may be a team's name, which must not vanish from the conversation too.
    return isKnownAgent(headers) ? [{ ...literal(value, 0), values: [] }] : [];
  });
}

export function isIdentity(header: Header): boolean {
  return (identityOf([header]) ?? parentIdentityOf([header])) !== null;
}

export function withoutCredentials(text: string, credentials: readonly Credential[]): string {
  let masked = text;
  for (const { start, end } of credentials) {
    masked = masked.slice(0, start) + '*'.repeat(end - start) + masked.slice(end);
  }
  return masked;
}

/** Null where the name says nothing. */
function credentialsByName(name: string, value: string, secretHeaders: readonly string[]) {
  if (name === 'cookie') return credentialsInCookies(value);
  if (name === 'set-cookie') return credentialsInCookies(value).slice(0, 1);
  if (AUTH_HEADER.test(name) || secretHeaders.includes(name)) return [credentialIn(value)];
  if (name !== 'sec-websocket-protocol') return null;
  return [...value.matchAll(PROTOCOL_KEY)].map((match) => literal(match[0], match.index));
}

function credentialsByValue(value: string): Credential[] {
  const inUrl = /^(https?:\/)?\//i.test(value) ? credentialsInUrl(value) : [];
  const shapes = value.length < SHORTEST_SHAPE ? [] : findSecretShapes(value);
  const shaped = shapes.map(({ start, end, prefix, value }) => ({
    start,
    end,
    values: [prefix + value],
  }));
  return [...inUrl, ...shaped];
}
