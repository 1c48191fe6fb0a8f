import type { Origin, Upstreams } from '../../model/origin';
import { headerValue, type HeaderList, type Provider } from '../../model/wire';
import { isLoopback } from '../network/loopback';
import { basicCredentials } from '../headers';
import { Refusal } from '../refusal';
import { AddressParser, type Address } from './address';
import { joinPath } from './join';
import { isPlainPath, providerOfPlainPath } from './plain';

/** Where a request goes. */
export interface Target {
  provider: Provider;
  /** Scheme, host and port. */
  server: URL;
  /** With the query, as the client wrote it. */
  path: string;
  /** The windows and launches that the call came through, the nearest to the client first. */
  originIds: string[];
  /** The path by which a client reaches this server through us, unless a plain path does. */
  mount: string | null;
  /** Of what comes through the tunnel, only model calls are recorded. */
  isRecorded: boolean;
  /** Sign-in, settings and telemetry in the tunnel pass rules by. */
  isRuled: boolean;
  /** Where a request without a body goes if the server cannot be reached. */
  fallback?: Target;
}

export function urlOf({ server, path }: Target): string {
  return server.origin + path;
}

export interface TargetSources {
  captureKey: string;
  /** Other machines reach the relay, so it must not be their way into this one's network. */
  isShared?: boolean;
  upstreams(): Upstreams;
  origin(id: string): Origin | undefined;
}

export interface Connection {
  localPort?: number;
  remoteAddress?: string;
}

/** A host, a scheme or a dot segment, which is a base URL gone wrong and not a provider's path. */
const STRAY_FIRST_SEGMENT = /^\/*[^/?]*([.:]|%2e|%3a)/i;

export class TargetResolver {
  readonly #addresses: AddressParser;

  constructor(private readonly sources: TargetSources) {
    this.#addresses = new AddressParser(sources.captureKey);
  }

  /** Throws a `Refusal` where it is not certain whom the request is for. */
  resolve(url: string, headers: HeaderList, connection: Connection): Target {
    const { isShared = false } = this.sources;
    const address = isPlainPath(url)
      ? plainAddress(url, headers, !isShared && isLoopback(connection.remoteAddress ?? ''))
      : this.#addresses.parse(url, connection.localPort);
    const target = { ...this.#placeOf(address, headers), isRecorded: true, isRuled: true };
    if (isShared && !isUpstream(target.server, this.sources.upstreams())) {
      const message = 'This host is shared, so it forwards only to its configured upstreams.';
      throw new Refusal(403, target.provider, message);
    }
    return target;
  }

  #placeOf(address: Address, headers: HeaderList) {
    const { provider, originIds, gateway, rest, prefix } = address;

    if (gateway !== null) {
      const server = parseServer(gateway, provider);
      return { provider, server, originIds, path: rooted(rest), mount: `${prefix}/${gateway}` };
    }

    if (STRAY_FIRST_SEGMENT.test(rest)) {
      throw new Refusal(400, provider, 'Your own base URL must start with http:// or https://.');
    }
    const name = upstreamName(provider, headers);
    const originsOwn = this.#upstreamOfOrigins(name, address);
    const place = onUpstream(provider, name, originsOwn ?? this.sources.upstreams()[name], rest);
    const mount = originsOwn === undefined ? null : `${prefix}/${place.server.origin}`;
    return { ...place, originIds, mount };
  }

  #upstreamOfOrigins(name: keyof Upstreams, { originIds, provider }: Address): string | undefined {
    const origins = originIds.map((id) => this.sources.origin(id));
    // It may have had a gateway, whose key must not go to the default upstream. Clients retry a
    // 503, so a window that is still starting has time to register.
    if (origins.length > 0 && origins[0] === undefined) {
      const message =
        'The window or launch that set this base URL is not registered, so its upstream is ' +
        'unknown and nothing was sent. Open a new terminal, or start the agent again.';
      throw new Refusal(503, provider, message);
    }
    return origins.map((origin) => origin?.upstreams[name]).find((base) => base !== undefined);
  }
}

/** Puts the rest of a request behind the base URL of an upstream. */
export function onUpstream(provider: Provider, name: keyof Upstreams, base: string, rest: string) {
  const server = parseServer(base, provider);
  const path = rooted(withQuery(joinPath(name, server.pathname, rest), server.search));
  return { provider, server, path };
}

function plainAddress(url: string, headers: HeaderList, isLocal: boolean): Address {
  const provider = providerOfPlainPath(url, headers);
  if (!isLocal) {
    throw new Refusal(403, provider, 'On a shared host, the base URL needs the capture key.');
  }
  return { prefix: '', provider, originIds: [], gateway: null, rest: url };
}

export function isUpstream(server: URL, upstreams: Upstreams): boolean {
  return Object.values<string>({ ...upstreams }).some(
    (base) => URL.parse(base)?.origin === server.origin,
  );
}

/** Codex uses one base URL for both ways to log in, and each has its own server. */
export function upstreamName(provider: Provider, headers: HeaderList): keyof Upstreams {
  const isLogin = provider === 'openai' && headerValue(headers, 'chatgpt-account-id') !== undefined;
  return isLogin ? 'chatgpt' : provider;
}

function parseServer(base: string, provider: Provider): URL {
  const url = URL.parse(base);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Refusal(400, provider, "The upstream's base URL is not a valid http or https URL.");
}

export function rooted(path: string): string {
  return path.startsWith('/') ? path : `/${path}`;
}

function withQuery(path: string, search: string): string {
  if (search === '') return path;
  return path.includes('?') ? `${path}&${search.slice(1)}` : path + search;
}

/** A client turns the user and password of its base URL into this header, but not inside a path. */
export function withUserinfo(headers: HeaderList, baseUrl: URL): HeaderList {
  const credentials = basicCredentials(baseUrl);
  const isNeeded = credentials !== undefined && headerValue(headers, 'authorization') === undefined;
  return isNeeded ? [...headers, ['Authorization', credentials]] : headers;
}
