import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { connect, isIP, type Socket } from 'node:net';
import type { Logger } from '../../model/logger';
import type { NetworkSettings } from '../../model/origin';
import { basicCredentials } from '../headers';
import { createTrust } from './certificates';
import { bareHost } from './loopback';
import { proxyFor } from './proxy';
import { CONNECT_OPTIONS } from './sockets';

/** The user's proxy would not open a tunnel. Its status is passed on to the client. */
export class ProxyRefusal extends Error {
  constructor(readonly status: number) {
    super(`The proxy answered ${status}.`);
  }
}

export function portOf(server: URL): number {
  return Number(server.port) || (server.protocol === 'https:' ? 443 : 80);
}

/** A bare connection to a server, through the user's own proxy where there is one. */
export async function dial(
  server: URL,
  settings: NetworkSettings,
  logger: Logger,
  signal: AbortSignal,
): Promise<Socket> {
  const proxy = proxyFor(server, settings);
  if (proxy === null) {
    const address = { host: bareHost(server.hostname), port: portOf(server) };
    const socket = connect({
      ...CONNECT_OPTIONS,
      ...address,
      noDelay: true,
      allowHalfOpen: true,
      signal,
    });
    await once(socket, 'connect');
    return socket;
  }

  const authority = `${server.hostname}:${portOf(server)}`;
  const options = {
    ...CONNECT_OPTIONS,
    method: 'CONNECT',
    host: bareHost(proxy.hostname),
    port: portOf(proxy),
    path: authority,
    headers: { host: authority, ...credentialsOf(proxy) },
    agent: false,
    signal,
  };
  const request =
    proxy.protocol === 'https:'
      ? https.request({ ...options, ...trustIn(proxy, settings, logger) })
      : http.request(options);
  const answer = await once(request.end(), 'connect');
  const [{ statusCode = 502 }, socket, head] = answer as [IncomingMessage, Socket, Buffer];
  if (statusCode >= 300) {
    socket.destroy();
    throw new ProxyRefusal(statusCode);
  }
  if (head.length > 0) socket.unshift(head);
  return socket.setNoDelay(true);
}

export function credentialsOf(proxy: URL): Record<string, string> {
  const credentials = basicCredentials(proxy);
  return credentials === undefined ? {} : { 'proxy-authorization': credentials };
}

/** Node would otherwise check the proxy's certificate against the `Host` header. */
function trustIn(proxy: URL, settings: NetworkSettings, logger: Logger) {
  const host = bareHost(proxy.hostname);
  return {
    servername: isIP(host) ? '' : host,
    secureContext: createTrust(settings.extraCertificates ?? [], logger),
    rejectUnauthorized: true,
  };
}
