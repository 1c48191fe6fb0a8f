import { createHash, timingSafeEqual } from 'node:crypto';
import type { Provider } from '../../model/wire';
import { isLoopback } from '../network/loopback';
import { Refusal } from '../refusal';

/** What the path of a request says, once every repeat of our prefix is gone. */
export interface Address {
  /** The first prefix, as the client sent it. */
  prefix: string;
  provider: Provider;
  /** The windows and launches that the prefixes name, the nearest to the client first. */
  originIds: string[];
  /** The scheme and authority of the user's own base URL, if the path holds one. */
  gateway: string | null;
  /** The remaining path and the query, untouched. */
  rest: string;
}

const PREFIX = /^\/c\/([^/.?]+)(?:\.([^/?]*))?\/(anthropic|openai|gemini)(?=$|[/?]|https?:\/)/;
/** Some clients squeeze the `//` of a URL that sits inside a path. */
const GATEWAY = /^\/*(https?):\/+([^/?]*)/i;

function parsePrefix(path: string) {
  const match = PREFIX.exec(path);
  if (!match) return null;
  const [text, key = '', originId, provider] = match;
  return { text, key, originId, provider: provider as Provider, rest: path.slice(text.length) };
}

function parseGateway(path: string) {
  const match = GATEWAY.exec(path);
  if (!match) return null;
  const [text, scheme = '', authority = ''] = match;
  // A client may escape the brackets of an IPv6 address, since to it they are part of a path.
  const host = authority.replace(/%5B(?=[^@]*$)/i, '[').replace(/%5D(?=[^@]*$)/i, ']');
  return { base: `${scheme}://${host}`, rest: path.slice(text.length) };
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/** The time that it takes tells nothing of the key. */
export function isSameKey(given: string, key: string): boolean {
  return timingSafeEqual(digest(given), digest(key));
}

/** Reads paths of the form `/c/<captureKey>[.<origin>]/<provider>/<rest>`. */
export class AddressParser {
  constructor(private readonly captureKey: string) {}

  /** Throws a `Refusal` unless the path starts with our prefix. */
  parse(path: string, ownPort: number | undefined): Address {
    let prefix = parsePrefix(path);
    if (!prefix) throw this.#malformed(path);
    if (!this.#isOurKey(prefix.key)) throw wrongKey(prefix.provider);

    const first = prefix.text;
    const originIds: string[] = [];
    for (;;) {
      if (prefix.originId) originIds.push(prefix.originId);
      const address = { prefix: first, provider: prefix.provider, originIds, gateway: null };
      const gateway = parseGateway(prefix.rest);
      if (!gateway) return { ...address, rest: prefix.rest };

      // Our key marks a repeat under any host and port, since the engine may have moved.
      const isOurs = isOwnAddress(gateway.base, ownPort);
      prefix = parsePrefix(gateway.rest);
      if (prefix && (isOurs || this.#isOurKey(prefix.key))) continue;
      return { ...address, gateway: isOurs ? null : gateway.base, rest: gateway.rest };
    }
  }

  #isOurKey(key: string): boolean {
    return isSameKey(key, this.captureKey);
  }

  #malformed(path: string): Refusal {
    const [key = ''] = path.slice('/c/'.length).split(/[/.?]/, 1);
    if (!this.#isOurKey(key)) return wrongKey('anthropic');
    const message = 'The base URL must name a provider: anthropic, openai or gemini.';
    return new Refusal(404, 'anthropic', message);
  }
}

function wrongKey(provider: Provider): Refusal {
  const message =
    'The capture key in the base URL is wrong. Open a new terminal to get the right one.';
  return new Refusal(403, provider, message);
}

function isOwnAddress(base: string, ownPort: number | undefined): boolean {
  const url = URL.parse(base);
  return url !== null && isLoopback(url.hostname) && Number(url.port) === ownPort;
}
