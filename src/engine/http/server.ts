import { once } from 'node:events';
import { STATUS_CODES, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Exposure } from '../../config/sharing';
import type { ApiError } from '../../model/api';
import { isForProxy, type Relay } from '../../relay';
import { codeOf } from '../../util/errors';
import { foreignness } from './guards';

/** Null when the port cannot be had. Windows gives `EACCES` for ports that it has reserved. */
export async function tryListen(
  server: Server,
  host: string,
  port: number,
): Promise<AddressInfo | null> {
  try {
    await once(server.listen(port, host), 'listening');
    return server.address() as AddressInfo;
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE' || codeOf(error) === 'EACCES') return null;
    throw error;
  }
}

function errorBody(error: string): string {
  return JSON.stringify({ error } satisfies ApiError);
}

function refuseUpgrade(socket: Duplex, status: number, error: string): void {
  const body = errorBody(error);
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  socket.on('error', () => socket.destroy());
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
}

/** Sends each request that passes the guard to the relay, where there is one, or to the API. */
export function dispatch(
  server: Server,
  relay: Relay | null,
  api: RequestListener,
  { allowedHosts, readOnly }: Exposure,
): void {
  function isForRelay(request: IncomingMessage): boolean {
    return isForProxy(request) || relay?.handles(request.url ?? '') === true;
  }

  function refusalOf(request: IncomingMessage): string | null {
    if (readOnly && isForRelay(request))
      return 'This Tracepane is read-only, so it forwards nothing.';
    if (!isForProxy(request)) return foreignness(request, allowedHosts);
    if (!relay) return 'The demo forwards nothing.';
    // Such a request names the host that it is bound for, and can reach nothing of ours.
    return request.headers.origin === undefined ? null : 'The tunnel does not serve web pages.';
  }

  server.on('request', (request, response) => {
    // The client's next call belongs to whichever engine has the port by then.
    if (!server.listening) response.shouldKeepAlive = false;

    const refusal = refusalOf(request);
    if (refusal !== null) {
      response.writeHead(403, { 'content-type': 'application/json' }).end(errorBody(refusal));
    } else if (relay && isForRelay(request)) relay.request(request, response);
    else api(request, response);
  });

  server.on('upgrade', (request, socket, head) => {
    const refusal = refusalOf(request);
    if (refusal !== null) refuseUpgrade(socket, 403, refusal);
    else if (relay && isForRelay(request)) relay.upgrade(request, socket, head);
    else refuseUpgrade(socket, 404, 'No such route.');
  });

  server.on('connect', (request, socket, head) => {
    const refusal = refusalOf(request);
    if (refusal !== null) refuseUpgrade(socket, 403, refusal);
    else relay?.connect(request, head);
  });
}
