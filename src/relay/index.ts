import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { TapSource } from '../model/recording';
import { SECOND, type EpochMs } from '../model/units';
import type { HeaderList } from '../model/wire';
import type { Accepted } from './accepted';
import { Calls } from './calls';
import { Exchange } from './exchange';
import { headerList, headersForUpstream, serializeHead, withoutHeaders } from './headers';
import { createHttpServer } from './http-server';
import { Network } from './network/network';
import { pipeSockets, type PipeObserver } from './pipe';
import { Refusal } from './refusal';
import type { RuleSet } from './rule-set';
import { isPlainPath } from './target/plain';
import { TargetResolver, withUserinfo, type Target, type TargetSources } from './target/resolve';
import { tunnelledTarget } from './target/tunnelled';
import { ABSOLUTE_URL, Tunnel, type TunnelSources } from './tunnel';
import { Handshake, responseOn } from './upgrade';
import { hasBody } from './upload';
import { Interruptible } from './websocket/interruption';
import { isForResponses, isWebSocket, plainObserver } from './websocket/observer';

export interface RelayOptions extends TargetSources, TunnelSources {
  taps: TapSource;
  rules?: RuleSet;
}

/** A client that reuses a connection mostly does so right after a reply. */
const QUIET_TIME = SECOND / 2;

/** Whether a request asks for us as a proxy, and so names another host than ours. */
export function isForProxy({ method, url = '' }: IncomingMessage): boolean {
  return method === 'CONNECT' || ABSOLUTE_URL.test(url);
}

/** Rules read whole requests, and Codex turns to HTTP at once on this status. */
const NO_WEBSOCKET = 'While a rule is on, the Responses API is served over HTTP only.';

/** Forwards what agents send, and hands a copy to the taps. Its host checks `Host` and `Origin`. */
export interface Relay {
  handles(url: string): boolean;
  request(request: IncomingMessage, response: ServerResponse): void;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  connect(request: IncomingMessage, head: Buffer): void;
  /** Calls in flight, recorded or not. A Responses WebSocket between two responses has none. */
  readonly activeCalls: number;
  /** When a call last started or ended. */
  readonly lastCallAt: EpochMs | null;
  /** Ends each tunnel once it is idle, and resolves when none is left. */
  drainTunnels(): Promise<void>;
  /** Cuts whatever is in flight, and ends its taps. */
  close(): Promise<void>;
}

export function createRelay(options: RelayOptions): Relay {
  return new HttpRelay(options);
}

class HttpRelay implements Relay {
  readonly #targets: TargetResolver;
  readonly #network: Network;
  readonly #calls: Calls;
  /** A server no longer tracks the sockets that it handed over. */
  readonly #upgraded = new Set<Duplex>();
  readonly #responsesSockets = new Set<Interruptible>();
  /** It never listens: it parses what opened tunnels carry, and requests whose upgrade was declined. */
  readonly #parser = createHttpServer()
    .on('request', this.request.bind(this))
    .on('upgrade', this.upgrade.bind(this));
  readonly #tunnel: Tunnel;

  constructor(private readonly options: RelayOptions) {
    this.#targets = new TargetResolver(options);
    this.#network = new Network(options.logger);
    this.#calls = new Calls(options);
    this.#tunnel = new Tunnel(options, this.#parser);
    options.rules?.onChange(() => this.#closeUnruledSockets());
  }

  get activeCalls(): number {
    return this.#calls.active;
  }

  get lastCallAt(): EpochMs | null {
    return this.#calls.lastAt;
  }

  handles(url: string): boolean {
    return url.startsWith('/c/') || isPlainPath(url);
  }

  request(request: IncomingMessage, response: ServerResponse): void {
    if (this.#tunnel.isDraining) response.shouldKeepAlive = false;
    const accepted = this.#accept(request, response);
    if (!accepted) return;
    this.#underRules(accepted, response, (passed) => {
      new Exchange(passed, response, passed.openTap('http')).start();
    });
  }

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    this.#upgraded.add(socket);
    socket.on('close', () => this.#upgraded.delete(socket));
    if (head.length > 0) socket.unshift(head);
    if (request.headers.upgrade === 'h2c' || hasBody(request)) {
      this.#declineUpgrade(request);
      return;
    }

    const response = responseOn(request);
    const accepted = this.#accept(request, response);
    if (!accepted) return;
    const shakeHands = (passed: Accepted) => {
      const handshake = new Handshake(passed, response, (upstream, headers) => {
        pipeSockets(socket, upstream, this.#observe(passed, socket, headers));
        this.#closeUnruledSockets();
      });
      handshake.start(request.headers.upgrade);
    };
    if (isForResponses(accepted.target.path) && this.#rulesFor(accepted)) {
      new Refusal(426, accepted.target.provider, NO_WEBSOCKET).send(response);
    } else {
      this.#underRules(accepted, response, shakeHands);
    }
  }

  connect(request: IncomingMessage, head: Buffer): void {
    this.#tunnel.connect(request, head);
  }

  drainTunnels(): Promise<void> {
    return this.#tunnel.drain(() => {
      return this.activeCalls === 0 && Math.abs(Date.now() - (this.lastCallAt ?? 0)) > QUIET_TIME;
    });
  }

  async close(): Promise<void> {
    this.#calls.cutAll();
    this.#tunnel.close();
    for (const socket of this.#upgraded) socket.destroy();
    await this.#network.close();
  }

  /** With no rule on, this is `passOn` and nothing else. */
  #underRules(accepted: Accepted, response: ServerResponse, passOn: (passed: Accepted) => void) {
    const rules = this.#rulesFor(accepted);
    if (rules) rules.serve(accepted, response, passOn);
    else passOn(accepted);
  }

  #rulesFor(accepted: Accepted): RuleSet | undefined {
    const { rules } = this.options;
    return accepted.target.isRuled && rules?.appliesTo(accepted) ? rules : undefined;
  }

  #observe(accepted: Accepted, socket: Duplex, headers: HeaderList): PipeObserver {
    const carriesCalls = isForResponses(accepted.target.path) && isWebSocket(headers);
    if (!carriesCalls) return plainObserver(accepted, headers);
    const connection = new Interruptible(accepted, socket, headers);
    this.#responsesSockets.add(connection);
    socket.on('close', () => this.#responsesSockets.delete(connection));
    return connection.reader;
  }

  /** The calls of a WebSocket that is open when a rule comes on would pass it by. */
  #closeUnruledSockets(): void {
    for (const connection of this.#responsesSockets) {
      if (this.#rulesFor(connection.accepted)) connection.closeWhenIdle();
    }
  }

  /** Null where the request was refused, and has been answered. */
  #accept(request: IncomingMessage, response: ServerResponse): Accepted | null {
    try {
      const received = headerList(request.rawHeaders);
      const target = this.#targetOf(request, received);
      if (this.#network.isOwn(request.socket)) {
        const message = "The upstream is Tracepane's own address. Set it to the provider's.";
        throw new Refusal(508, target.provider, message);
      }
      const headers = withUserinfo(headersForUpstream(received), target.server);
      const [originId] = target.originIds;
      const origin = originId === undefined ? undefined : this.options.origin(originId);
      const network = origin?.network ?? this.options.network();
      const routeTo = (server: URL) => this.#network.route(server, network);
      return {
        request,
        target,
        headers,
        origin,
        route: routeTo(target.server),
        routeTo,
        openTap: (...how) => {
          return this.#tunnel.observe(
            origin,
            target,
            this.#calls.open(request, target, headers, ...how),
          );
        },
      };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      error.send(response);
      return null;
    }
  }

  #targetOf(request: IncomingMessage, headers: HeaderList): Target {
    const { url = '', method = 'GET', socket } = request;
    const passage = this.#tunnel.passageOf(request);
    if (!passage) return this.#targets.resolve(url, headers, socket);

    const { originId } = passage;
    const upstreams = { ...this.options.upstreams(), ...this.options.origin(originId)?.upstreams };
    return tunnelledTarget(passage, method, headers, upstreams);
  }

  /**
   * Java and curl offer HTTP/2 to any `http:` base URL, as they would not to the provider. A server
   * may ignore an offer, so the request is read again without it.
   */
  #declineUpgrade({ method = 'GET', url = '/', rawHeaders, socket }: IncomingMessage): void {
    const headers = withoutHeaders(headerList(rawHeaders), 'upgrade');
    socket.unshift(
      serializeHead(`${method} ${url} HTTP/1.1`, [...headers, ['Connection', 'close']]),
    );
    this.#parser.emit('connection', socket);
  }
}
