import { unescape as urlUnescape } from 'node:querystring';
import type { Span } from './shapes/shape';

/** Where a credential stands in a text, and the values to mask wherever else they appear. */
export interface Credential extends Span {
  values: string[];
}

const KEY_PARAMETER =
  /(key|token|secret|password|signature|credential)$|^(sig|auth|authorization)$/;
/** Names that end like a credential's, but hold a position in a list or the name of a cache. */
const LOOK_ALIKE = /(page|next|continuation)[-_]?token$|(sort|cache)[-_]?key$/;
const SCHEME = /^(bearer|basic|token|key|api-?key|negotiate|ntlm) +/i;
const USERINFO = /^([a-z][a-z\d+.-]*:\/\/)([^/?#]*)@/i;
const PARAMETER = /(?<=^|[?&#])([^=&#?]+)=([^&#]+)/g;
const COOKIE = /(?<=^|;)([^=;]*=)?([^;]+)/g;

/** A value that is a credential as a whole, but for a scheme such as `Bearer`. */
export function credentialIn(value: string): Credential {
  const scheme = SCHEME.exec(value)?.[0] ?? '';
  const token = value.slice(scheme.length);
  const credential = literal(token, scheme.length);
  // Behind a scheme that we do not know, the last word is the part that a server would echo.
  credential.values.push(token.slice(token.lastIndexOf(' ') + 1));
  if (/^basic/i.test(scheme)) {
    credential.values.push(...loginParts(Buffer.from(token, 'base64').toString()));
  }
  return credential;
}

export function credentialsInUrl(url: string): Credential[] {
  const credentials = credentialsInForm(url);
  const [, scheme, userinfo] = USERINFO.exec(url) ?? [];
  if (scheme && userinfo) {
    const values = loginParts(userinfo).flatMap((part) => [part, urlUnescape(part)]);
    credentials.push({ ...literal(userinfo, scheme.length), values });
  }
  return credentials;
}

/** The key parameters of a query or a form. */
export function credentialsInForm(text: string): Credential[] {
  return [...text.matchAll(PARAMETER)].flatMap(({ 1: rawName = '', 2: value = '', index }) => {
    const name = urlUnescape(rawName).toLowerCase();
    if (!KEY_PARAMETER.test(name) || LOOK_ALIKE.test(name)) return [];
    return { ...literal(value, index + rawName.length + 1), values: [value, urlUnescape(value)] };
  });
}

export function credentialsInCookies(header: string): Credential[] {
  return [...header.matchAll(COOKIE)].map(({ 1: name = '', 2: value = '', index }) => ({
    ...literal(value, index + name.length),
    values: [value.trim().replace(/^"(.*)"$/, '$1')],
  }));
}

/** Either half of `user:password` may be the key. */
function loginParts(login: string): string[] {
  const colon = login.indexOf(':');
  return colon === -1 ? [login] : [login.slice(0, colon), login.slice(colon + 1)];
}

export function literal(value: string, start: number): Credential {
  return { start, end: start + value.length, values: [value.trim()] };
}
