import type { Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { Agent, buildConnector, Pool, ProxyAgent, type Dispatcher } from 'undici';
import type { Logger } from '../../model/logger';
import type { NetworkSettings } from '../../model/origin';
import { HOUR } from '../../model/units';
import type { HeaderList } from '../../model/wire';
import { createTrust } from './certificates';
import { credentialsOf } from './dial';
import { describeUnreachable, isUntrustedCertificate } from './failure';
import { OwnConnections } from './loopback';
import { proxyFor } from './proxy';
import { Resender } from './resend';
import { CONNECT_OPTIONS } from './sockets';

/** undici gives up after 300 s of silence, and a model may think for longer. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0, connectTimeout: 0 };
/** undici closes a connection after 4 s of rest, and a tool or a person takes minutes. */
const LONG_KEEP_ALIVE = {
  keepAliveTimeout: HOUR,
  keepAliveMaxTimeout: HOUR,
  keepAliveTimeoutThreshold: 0,
};
/** Node's limit of 16 KiB is lower than that of other clients. */
const MAX_HEADER_BYTES = 256 * 1024;

export interface Outgoing extends Pick<Dispatcher.DispatchOptions, 'method' | 'path' | 'body'> {
  headers: HeaderList;
  upgrade?: string;
}

/** The way to one server under the settings of one window or launch. */
export interface Route {
  /** Throws where the settings cannot be used. */
  dispatch(request: Outgoing, handler: Dispatcher.DispatchHandler): void;
  /** Takes note that no connection was made, and says why. */
  failed(error: unknown): string;
}

/** Connections are shared only between calls that agree on all of this. */
interface PoolKey {
  proxy: string | null;
  /** Null where nothing uses TLS, which saves loading the authorities. */
  certificates: readonly string[] | null;
}

/**
 * Plain HTTP as clients hand it to a proxy, since many proxies open tunnels to port 443 alone. Null
 * for a request that needs a tunnel. undici's own option for this loses the headers of a list.
 */
function forwardedBy(proxy: URL, server: URL, request: Outgoing) {
  if (server.protocol !== 'http:' || proxy.protocol !== 'http:' || request.upgrade) return null;
  const added = Object.entries({ host: server.host, ...credentialsOf(proxy) });
  const headers: HeaderList = [...added, ...request.headers];
  return { ...request, origin: proxy.origin, path: server.origin + request.path, headers };
}

/** The relay's connections to upstreams. */
export class Network {
  readonly #pools = new Map<PoolKey, Dispatcher>();
  readonly #own = new OwnConnections();

  constructor(private readonly logger: Logger) {}

  route(server: URL, settings: NetworkSettings): Route {
    let proxy: URL | null = null;
    let key: PoolKey | undefined;
    return {
      dispatch: (request, handler) => {
        proxy = proxyFor(server, settings);
        const usesTls = server.protocol === 'https:' || proxy?.protocol === 'https:';
        const certificates = usesTls ? [...(settings.extraCertificates ?? [])] : null;
        const forwarded = proxy && forwardedBy(proxy, server, request);
        const tunnelProxy = forwarded ? null : proxy;
        key = this.#knownKey({ proxy: tunnelProxy?.href ?? null, certificates });
        const sent = forwarded ?? { ...request, origin: server.origin };
        // ProxyAgent merges the repeats of an array of headers, and leaves other iterables alone.
        const headers = new Set(sent.headers) as Set<[string, string]>;
        const pool = this.#pool(key);
        new Resender(request.body, handler, (body, resender) => {
          pool.dispatch({ ...sent, headers, body }, resender);
        }).send();
      },
      failed: (error) => {
        // The user may now install the authority, so the next call reads the system's again.
        if (key && isUntrustedCertificate(error)) this.#retire(key);
        return describeUnreachable(error, server, proxy);
      },
    };
  }

  /** Whether the other end of a client's connection is the relay itself. */
  isOwn(socket: Socket): boolean {
    return this.#own.hasIncoming(socket);
  }

  async close(): Promise<void> {
    const pools = [...this.#pools.values()];
    this.#pools.clear();
    await Promise.all(pools.map((pool) => pool.destroy()));
  }

  #knownKey(key: PoolKey): PoolKey {
    return [...this.#pools.keys()].find((known) => isDeepStrictEqual(known, key)) ?? key;
  }

  #pool(key: PoolKey): Dispatcher {
    let pool = this.#pools.get(key);
    if (!pool) {
      const trust = key.certificates ? createTrust(key.certificates, this.logger) : undefined;
      pool = this.#createPool(key.proxy, trust);
      this.#pools.set(key, pool);
    }
    return pool;
  }

  #retire(key: PoolKey): void {
    this.#pools.get(key)?.close(() => undefined);
    this.#pools.delete(key);
  }

  #createPool(proxy: string | null, secureContext: SecureContext | undefined): Dispatcher {
    const common = { ...NO_TIMEOUTS, ...LONG_KEEP_ALIVE, maxHeaderSize: MAX_HEADER_BYTES };
    // Spelled out, so that NODE_TLS_REJECT_UNAUTHORIZED in the engine's environment has no say.
    const socket = {
      ...CONNECT_OPTIONS,
      secureContext,
      rejectUnauthorized: true,
      timeout: 0,
      allowH2: false,
    };
    if (proxy === null) return new Agent({ ...common, connect: this.#connector(socket) });
    return new ProxyAgent({
      ...common,
      uri: proxy,
      proxyTls: socket,
      requestTls: socket,
      clientFactory: (url, options) => new Pool(url, { ...options, ...NO_TIMEOUTS }),
    });
  }

  #connector(options: buildConnector.BuildOptions): buildConnector.connector {
    const connect = buildConnector(options);
    return (address, done) => {
      connect(address, (...result) => {
        if (result[1]) this.#own.addOutgoing(result[1]);
        done(...result);
      });
    };
  }
}
