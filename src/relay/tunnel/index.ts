import { STATUS_CODES, type IncomingMessage, type Server } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import { readTlsClientHello } from 'read-tls-client-hello';
import type { Logger } from '../../model/logger';
import type { NetworkSettings, Origin, Uncaptured } from '../../model/origin';
import type { Tap } from '../../model/recording';
import { MINUTE } from '../../model/units';
import { messageOf } from '../../util/errors';
import { serializeHead } from '../headers';
import { dial, portOf, ProxyRefusal } from '../network/dial';
import { isLoopback } from '../network/loopback';
import { pipeSockets } from '../pipe';
import { Refusal } from '../refusal';
import { isSameKey } from '../target/address';
import type { Target } from '../target/resolve';
import type { Authority } from './authority';
import { callersByLaunch, isAnotherProgram, stackOf, takesHttp1 } from './callers';
import { withHostLookup } from './host-lookup';

export interface TunnelSources {
  captureKey: string;
  authority: Authority;
  origin(id: string): Origin | undefined;
  /** The engine's own, for calls that name no window or launch. */
  network(): NetworkSettings;
  /** The calls of this launch pass unseen from now on. */
  onUncaptured(originId: string, reason: Uncaptured): void;
  logger: Logger;
}

/** Where a request that came to us as a proxy is bound, and whose it is. */
export interface Passage {
  server: URL;
  path: string;
  originId: string;
  /** The server is one of the launch's model hosts. */
  isModelHost: boolean;
}

/** A tunnel whose requests the relay reads. */
interface Opened extends Omit<Passage, 'path'> {
  onRequest?: () => void;
}

export const ABSOLUTE_URL = /^(https?:\/\/[^/?#]+)(.*)$/i;

const ESTABLISHED = 'HTTP/1.1 200 Connection Established\r\n\r\n';
const HOST_AND_PORT = /^([\w.-]+|\[[\da-f:.]+\]):\d+$/i;
/** Claude Code gives up on a stream that is silent for this long. */
const LONGEST_SILENCE = 5 * MINUTE;
const DRAIN_POLL_INTERVAL = 50;

const REFUSED: Uncaptured = {
  cause: "It did not accept Tracepane's certificate, so its calls pass through unrecorded.",
  fix: 'Look for a wrapper or setting that replaces its certificate authorities, and start it again.',
};

const NO_CERTIFICATE: Uncaptured = {
  cause: 'Tracepane could not make a certificate, so its calls pass through unrecorded.',
  fix: 'The log of the engine gives the cause.',
};

function unknownHost(host: string): Uncaptured {
  return {
    cause: `Its account sends calls to ${host}, which Tracepane does not know as a model host.`,
    fix: 'They pass through unrecorded. Please report that host.',
  };
}

/**
 * The proxy that a launched agent is given. It opens the agent's connections to model hosts and
 * hands them to `parser`, and passes all others on blind.
 */
export class Tunnel {
  isDraining = false;
  readonly #opened = new Map<Socket, Opened>();
  readonly #blind = new Set<Socket>();
  readonly #callers = callersByLaunch();

  constructor(
    private readonly sources: TunnelSources,
    private readonly parser: Server,
  ) {}

  connect(request: IncomingMessage, head: Buffer): void {
    const { socket } = request;
    // An error is followed by `close`, which is where it is handled.
    socket.on('error', () => undefined);
    if (head.length > 0) socket.unshift(head);
    this.#connect(request).catch((error: unknown) => {
      const isRefusal = error instanceof Refusal || error instanceof ProxyRefusal;
      refuse(socket, isRefusal ? error.status : 502);
    });
  }

  /** Null for a request to a base URL. Throws a `Refusal` for one that may not use the proxy. */
  passageOf(request: IncomingMessage): Passage | null {
    const { url = '' } = request;
    const opened = this.#opened.get(request.socket);
    if (opened) {
      opened.onRequest?.();
      return { ...opened, path: url };
    }

    // This is how clients ask a proxy for an `http:` URL, and old axios for any.
    const [, base, path = ''] = ABSOLUTE_URL.exec(url) ?? [];
    if (base === undefined) return null;
    const originId = this.#admit(request);
    const server = parseServer(base);
    const modelServer = modelServerFor(server, this.sources.origin(originId));
    const isModelHost = modelServer?.protocol === 'http:' && server.protocol === 'http:';
    return { server, path, originId, isModelHost };
  }

  /** Learns from a launch's request whether the launch is captured. Gives the tap to use for it. */
  observe(origin: Origin | undefined, { isRecorded, path }: Target, tap: Tap): Tap {
    if (!origin?.tunnel) return tap;
    const caller = this.#callers.memo(origin.id);
    caller.hasMadeCall ||= isRecorded;
    const lookup = origin.tunnel.hostLookup;
    if (!lookup || !path.replace(/\?.*/, '').endsWith(lookup.path)) return tap;
    return withHostLookup(tap, lookup.field, (host) => caller.namedHosts.add(host));
  }

  /** Sees clients off to a newer engine. A blind tunnel may hold a call, so it gets time to end. */
  async drain(isQuiet: () => boolean): Promise<void> {
    this.isDraining = true;
    for (const socket of this.#blind) socket.setTimeout(LONGEST_SILENCE, () => socket.destroy());
    while (this.#opened.size + this.#blind.size > 0) {
      if (isQuiet()) for (const socket of this.#opened.keys()) socket.destroy();
      await sleep(DRAIN_POLL_INTERVAL);
    }
  }

  close(): void {
    for (const socket of [...this.#opened.keys(), ...this.#blind]) socket.destroy();
  }

  async #connect(request: IncomingMessage): Promise<void> {
    const { socket, url = '' } = request;
    const originId = this.#admit(request);
    const address = parseServer(HOST_AND_PORT.test(url) ? `https://${url}` : '');
    const origin = this.sources.origin(originId);
    const network = origin?.network ?? this.sources.network();
    const scheme = modelServerFor(address, origin)?.protocol;

    if (origin === undefined || scheme === undefined) {
      if (this.#callers.get(originId)?.namedHosts.has(address.hostname)) {
        if (origin?.replay) throw new Refusal(403, 'openai', 'A replay reaches no provider.');
        this.sources.onUncaptured(originId, unknownHost(address.hostname));
      }
      const upstream = await this.#dial(socket, address, network);
      socket.write(ESTABLISHED);
      this.#passBlind(socket, upstream);
      return;
    }

    socket.write(ESTABLISHED);
    const opened = { server: parseServer(`${scheme}//${url}`), originId, isModelHost: true };
    if (scheme === 'http:') this.#open(socket, opened);
    else if (!(await this.#openTls(request, opened, origin))) {
      // It is too late for a status, so a failure here can only end the connection.
      await this.#dial(socket, address, network).then(
        (upstream) => this.#passBlind(socket, upstream),
        () => socket.destroy(),
      );
    }
  }

  /** Gives the launch that the request names, as in `http://LAUNCH:KEY@127.0.0.1:PORT`. */
  #admit({ headers, socket }: IncomingMessage): string {
    const [, encoded = ''] = /^basic +(\S+)$/i.exec(headers['proxy-authorization'] ?? '') ?? [];
    const [originId = '', key = ''] = Buffer.from(encoded, 'base64').toString().split(':');
    if (!isLoopback(socket.remoteAddress ?? '')) {
      throw new Refusal(403, 'anthropic', 'The tunnel serves only programs of its own machine.');
    }
    if (isSameKey(key, this.sources.captureKey)) return originId;
    throw new Refusal(407, 'anthropic', 'The tunnel needs the capture key.');
  }

  /** False where the connection is to be passed on blind. Nothing of it has then been used up. */
  async #openTls(request: IncomingMessage, opened: Opened, origin: Origin): Promise<boolean> {
    const { socket } = request;
    const hangUp = () => socket.destroy();
    const hello = await readTlsClientHello(socket.once('end', hangUp)).catch(() => null);
    socket.off('end', hangUp);
    if (!hello || !origin.tunnel || !takesHttp1(hello)) return false;
    if (isAnotherProgram(request, hello, origin.tunnel)) return false;

    const host = opened.server.hostname;
    const caller = this.#callers.memo(opened.originId);
    const stack = stackOf(hello);
    // A replay must never reach the provider.
    const failsOpen = origin.replay === undefined;
    if (failsOpen && !caller.mayAccept(stack)) return false;

    const secureContext = await this.sources.authority.contextFor(host).catch((error: unknown) => {
      this.sources.logger.error(`Cannot make a certificate for ${host}: ${messageOf(error)}`);
    });
    if (!secureContext) {
      if (failsOpen) this.sources.onUncaptured(opened.originId, NO_CERTIFICATE);
      else socket.destroy();
      return false;
    }
    if (socket.destroyed) return true;

    const options = { isServer: true, secureContext, ALPNProtocols: ['http/1.1'] };
    const secure = new TLSSocket(socket, options);
    secure.on('close', () => {
      const isNewRefusal = failsOpen && !this.isDraining && caller.leftUnused(stack);
      if (isNewRefusal && !caller.hasMadeCall) this.sources.onUncaptured(opened.originId, REFUSED);
    });
    this.#open(secure, { ...opened, onRequest: () => caller.accepted(stack) });
    return true;
  }

  #open(socket: Socket, opened: Opened): void {
    this.#opened.set(socket, opened);
    socket.on('close', () => this.#opened.delete(socket));
    this.parser.emit('connection', socket);
  }

  async #dial(client: Socket, server: URL, network: NetworkSettings): Promise<Socket> {
    const leaving = new AbortController();
    const leave = () => leaving.abort();
    if (client.destroyed) leave();
    client.once('close', leave).once('end', leave);
    try {
      return await dial(server, network, this.sources.logger, leaving.signal);
    } finally {
      client.off('close', leave).off('end', leave);
    }
  }

  #passBlind(client: Socket, upstream: Socket): void {
    this.#blind.add(client);
    client.on('close', () => this.#blind.delete(client));
    pipeSockets(client, upstream);
  }
}

function parseServer(base: string): URL {
  const server = URL.parse(base);
  if (server) return server;
  throw new Refusal(400, 'anthropic', 'The request names no valid host and port.');
}

/** The launch's entry for this host and port. An entry covers its subdomains. */
function modelServerFor(address: URL, origin: Origin | undefined): URL | undefined {
  const servers = origin?.tunnel?.servers.map((server) => new URL(server));
  return servers?.find((server) => {
    const isSameHost = `.${address.hostname}`.endsWith(`.${server.hostname}`);
    return isSameHost && portOf(server) === portOf(address);
  });
}

function refuse(socket: Socket, status: number): void {
  const head = serializeHead(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`, [
    // Some clients send their password only once they are asked for it.
    ...(status === 407 ? [['Proxy-Authenticate', 'Basic realm="Tracepane"'] as const] : []),
    ['Content-Length', '0'],
    ['Connection', 'close'],
  ]);
  socket.end(head, () => socket.destroy());
}
