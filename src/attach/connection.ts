import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Agent, ClientRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import { connect, type Socket } from 'node:net';
import type { Duplex, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { KIB, SECOND, type Ms } from '../model/units';
import { asObject, tryParseJson } from '../util/json';
import type { EngineFile } from './engine-file';
import { proofOf } from './proof';

const PROOF_TIMEOUT = 5 * SECOND;
const MAX_HEALTH_BYTES = 4 * KIB;

/** Something holds the engine's port and says nothing, as a frozen engine does. */
export class NoAnswerError extends Error {
  constructor({ port, pid }: EngineFile) {
    super(`The engine (pid ${pid}, port ${port}) does not answer.`);
  }
}

/**
 * Sends one request. VS Code replaces `http.request` and `fetch` with versions that may use a
 * proxy, but leaves `ClientRequest` alone.
 */
export function send(options: RequestOptions, body?: string | Readable): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = new ClientRequest(options, resolve).on('error', reject);
    if (typeof body === 'object') body.on('error', (error) => request.destroy(error)).pipe(request);
    else request.end(body);
  });
}

async function provesItself(socket: Socket, file: EngineFile): Promise<boolean> {
  const nonce = randomUUID();
  const response = await send({
    host: file.host,
    port: file.port,
    path: `/health?nonce=${nonce}`,
    headers: { connection: 'keep-alive' },
    createConnection: () => socket,
  });
  const length = Number(response.headers['content-length'] ?? Infinity);
  if (length > MAX_HEALTH_BYTES) return false;

  const [body] = await Promise.all([text(response), once(socket, 'free')]);
  return asObject(tryParseJson(body))?.proof === proofOf(file.apiToken, file.port, nonce);
}

async function connectToEngine(file: EngineFile, timeout: Ms): Promise<Socket> {
  const socket = connect({ host: file.host, port: file.port, noDelay: true });
  const deadline = setTimeout(() => socket.destroy(new NoAnswerError(file)), timeout);
  const closed = once(socket, 'close').then(() => false);
  try {
    if (await Promise.race([provesItself(socket, file), closed])) return socket;
    throw new Error(`Port ${file.port} is held by another program.`);
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(deadline);
  }
}

/**
 * Checks every new connection before it carries the token, since the engine may have died and a
 * stranger taken its port at any time.
 */
export class VerifyingAgent extends Agent {
  constructor(
    private readonly file: EngineFile,
    private readonly timeout: Ms = PROOF_TIMEOUT,
  ) {
    super({ keepAlive: true });
  }

  override createConnection(
    _: unknown,
    callback?: (error: null, socket: Duplex) => void,
  ): undefined {
    // Node's types demand a socket even beside an error.
    const done = callback as (error: unknown, socket?: Duplex) => void;
    connectToEngine(this.file, this.timeout).then((socket) => done(null, socket), done);
  }
}
