import { unescape } from 'node:querystring';
import type { Dispatcher } from 'undici';
import { TOKEN_HEADER } from '../model/api';
import type { HeaderList } from '../model/wire';

/** These describe one connection, not the message (RFC 9110, section 7.6.1). */
const HOP_BY_HOP = [
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'transfer-encoding',
  'upgrade',
];

/** Node has already answered `Expect`, and undici sends no request trailers. */
const NOT_FOR_UPSTREAM = new Set([...HOP_BY_HOP, 'host', 'expect', 'trailer', TOKEN_HEADER]);
const NOT_FOR_CLIENT = new Set(HOP_BY_HOP);

/** Pairs up a flat list of names and values. Latin-1 keeps each byte as it is. */
export function headerList(raw: Dispatcher.DispatchController['rawHeaders']): HeaderList {
  if (!Array.isArray(raw)) return [];
  const headers: [string, string][] = [];
  for (let index = 0; index < raw.length; index += 2) {
    headers.push([latin1(raw[index]), latin1(raw[index + 1])]);
  }
  return headers;
}

function latin1(text: Buffer | string = ''): string {
  return typeof text === 'string' ? text : text.toString('latin1');
}

export function headersForUpstream(headers: HeaderList): HeaderList {
  return endToEnd(headers, NOT_FOR_UPSTREAM);
}

export function headersForClient(headers: HeaderList): HeaderList {
  return endToEnd(headers, NOT_FOR_CLIENT);
}

function endToEnd(headers: HeaderList, dropped: ReadonlySet<string>): HeaderList {
  const nominated = headers
    .filter(([name]) => name.toLowerCase() === 'connection')
    .flatMap(([, value]) => value.toLowerCase().split(/\s*,\s*/));
  return headers.filter(([name]) => {
    const lowerCase = name.toLowerCase();
    return !dropped.has(lowerCase) && !nominated.includes(lowerCase);
  });
}

export function withoutHeaders(headers: HeaderList, ...names: string[]): HeaderList {
  return headers.filter(([name]) => !names.includes(name.toLowerCase()));
}

/** The bytes of a message's head, for the cases that `node:http` cannot write. */
export function serializeHead(startLine: string, headers: HeaderList): Buffer {
  const lines = headers.map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`${startLine}\r\n${lines.join('')}\r\n`, 'latin1');
}

/** A URL's user and password as the value of a header, or undefined where it has neither. */
export function basicCredentials({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}`;
}
