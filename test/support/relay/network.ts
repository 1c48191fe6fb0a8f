import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { privateAuthority } from '../certificates';
import { listenForTest } from './servers';

/** A name that resolves nowhere: only the mock proxy knows it. */
export const REMOTE_HOST = 'api.provider.test';

/** A private certificate authority, and servers whose certificate it signed. */
export async function createAuthority(name: string) {
  const { pem, issue } = await privateAuthority(name);
  const identity = await issue(REMOTE_HOST, '127.0.0.1');
  return { pem, createServer: () => https.createServer(identity) };
}

/** A proxy that leads every tunnel to one loopback port, whatever name was asked for. */
export async function startProxy(toPort: number, status = '200 OK') {
  const tunnels: http.IncomingMessage[] = [];
  const server = http.createServer().on('connect', (request, client) => {
    tunnels.push(request);
    client.write(`HTTP/1.1 ${status}\r\n\r\n`);
    const upstream = net.connect(toPort, '127.0.0.1').on('error', () => client.destroy());
    client.on('close', () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  });
  return { ...(await listenForTest(server)), tunnels };
}
