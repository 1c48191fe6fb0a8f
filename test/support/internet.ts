import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import net, { type AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { createSecureContext } from 'node:tls';
import { privateAuthority } from './certificates';
import { temporaryDirectory } from './environment';
import type { ModelServer } from './model-server';

/** A request as a host on the internet saw it. */
export interface Visit {
  host: string;
  method: string;
  url: string;
  headers: IncomingMessage['headers'];
}

/** JSON answers by `host/path`, for what a vendor serves beside its models. */
export type Pages = Record<string, object>;

/** What Anthropic serves to Claude Code in an organisation whose policy has these rules. */
export function policyPages(deny: string[]): Pages {
  const policy = { uuid: 'u', checksum: 'sha256:x', settings: { permissions: { deny } } };
  return {
    'api.anthropic.com/api/claude_code/settings': policy,
    'api.anthropic.com/api/claude_code/policy_limits': { restrictions: {} },
  };
}

export interface Internet {
  /** The variables of a user behind a company's proxy, which is how clients get here. */
  env: Record<string, string>;
  authorityFile: string;
  /** Every `host:port` that the proxy was asked for, one a connection. */
  connections: string[];
  visits: Visit[];
  /** Replaces the pages, and forgets the connections and visits so far. */
  serve(pages: Pages): void;
  close(): void;
}

/**
 * Stands in for every host, on loopback: a proxy whose tunnels all end at one TLS server with a
 * private authority. What is not among its pages goes to the scripted model.
 */
export async function startInternet(model: ModelServer): Promise<Internet> {
  const { pem, issue } = await privateAuthority('Made-up Internet');
  const connections: string[] = [];
  const visits: Visit[] = [];
  const sockets = new Set<Duplex>();
  let pages: Pages = {};

  function note({ method = '', url = '', headers }: IncomingMessage): Visit {
    const visit = { host: headers.host ?? '', method, url, headers };
    visits.push(visit);
    return visit;
  }

  function answer(request: IncomingMessage, response: ServerResponse): void {
    const { host, method, url } = note(request);
    const page = pages[host + url.split('?')[0]];
    if (page) {
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(page));
      return;
    }
    const onward = { port: model.port, method, path: url, headers: request.rawHeaders };
    const forwarded = http.request({ host: '127.0.0.1', ...onward }, (reply) => {
      response.writeHead(reply.statusCode!, reply.rawHeaders);
      reply.on('error', () => response.destroy()).pipe(response);
    });
    request.pipe(forwarded.on('error', () => response.destroy()));
  }

  const hosts = https.createServer({
    keepAliveTimeout: 0,
    SNICallback: (host, done) =>
      void issue(host).then((each) => done(null, createSecureContext(each))),
  });
  hosts.on('request', answer);
  hosts.on('upgrade', (request, client) => {
    const { url } = note(request);
    const lines = request.rawHeaders.map((text, at) => (at % 2 ? `${text}\r\n` : `${text}: `));
    const upstream = net.connect(model.port, '127.0.0.1').on('error', () => client.destroy());
    upstream.write(`GET ${url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    client.on('error', () => upstream.destroy()).on('close', () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  });

  const proxy = http.createServer((_, response) => response.writeHead(403).end());
  proxy.on('connect', (request, socket) => {
    connections.push(request.url!);
    sockets.add(socket.on('error', () => socket.destroy()));
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    hosts.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');

  const authorityFile = join(temporaryDirectory(), 'internet.pem');
  writeFileSync(authorityFile, pem);
  return {
    env: {
      HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
      NODE_EXTRA_CA_CERTS: authorityFile,
      SSL_CERT_FILE: authorityFile,
    },
    authorityFile,
    connections,
    visits,
    serve(next) {
      pages = next;
      connections.length = 0;
      visits.length = 0;
    },
    close() {
      for (const socket of sockets) socket.destroy();
      proxy.close();
    },
  };
}
