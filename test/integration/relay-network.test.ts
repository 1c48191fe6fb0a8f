import { randomBytes } from 'node:crypto';
import dns from 'node:dns';
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import type { Socket } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { temporaryDirectory } from '../support/environment';
import { send } from '../support/relay/client';
import { eventually } from '../support/relay/eventually';
import { mountRelay } from '../support/relay/mounted';
import { createAuthority, REMOTE_HOST, startProxy } from '../support/relay/network';
import { deadUrl, startUpstream } from '../support/relay/servers';
import { connectPeers } from '../support/relay/websocket';

const company = await createAuthority('Company');
const stranger = await createAuthority('Stranger');
const trusted = { extraCertificates: [company.pem] };

afterEach(() => void vi.unstubAllEnvs().restoreAllMocks());

async function startSecureUpstream() {
  const upstream = await startUpstream(undefined, company.createServer());
  return { ...upstream, url: `https://127.0.0.1:${upstream.port}` };
}

describe('an upstream connection', () => {
  it('serves calls in a row and through a pause, directly and through a proxy', async () => {
    const upstream = await startSecureUpstream();
    upstream.server.keepAliveTimeout = 0;
    const proxy = await startProxy(upstream.port);
    const { register } = await mountRelay(upstream.url);
    const base = register('w', { network: { httpsProxy: proxy.url, ...trusted } });
    for (const pause of [0, 0, 0, 5500]) {
      await sleep(pause);
      await send(`${base}/v1/x`, { body: '{}' });
      await send(`${base}/https://${REMOTE_HOST}/v1/x`, { body: '{}' });
    }
    expect(new Set(upstream.received.map(({ request }) => request.socket)).size).toBe(2);
  });

  it.each(['destroy', 'resetAndDestroy'] as const)(
    'that is closed as idle (%s) just as a request leaves costs no call',
    async (close) => {
      const upstream = await startUpstream(undefined, http.createServer({ keepAliveTimeout: 0 }));
      const { base, calls } = await mountRelay(upstream.url);
      await send(`${base}/v1/x`, { body: 'first' });
      const { socket } = upstream.received[0].request;
      await sleep(1100);
      socket.prependOnceListener('data', () => socket[close]());

      const body = randomBytes(1_000_000);
      expect((await send(`${base}/v1/x`, { body })).text).toBe('ok');
      expect(upstream.received.map((each) => each.body.equals(body))).toEqual([false, true]);
      await eventually(() => calls.map(({ ending }) => ending)).toEqual(['complete', 'complete']);
    },
  );

  it('that breaks after its request was taken up is not tried again', async () => {
    const breakLater = (socket: Socket) => setTimeout(() => socket.resetAndDestroy(), 1100);
    const upstream = await startUpstream(({ body, request, response }) => {
      return body.length > 0 ? breakLater(request.socket) : response.end();
    });
    const { base } = await mountRelay(upstream.url);
    await send(`${base}/v1/x`);
    await sleep(1100);
    await expect(send(`${base}/v1/x`, { body: 'paid for' })).rejects.toThrow();
    expect(upstream.received).toHaveLength(2);
  });

  it('is made to a distant host whose other address is dead', async () => {
    const upstream = await startUpstream();
    const { base } = await mountRelay(`http://${REMOTE_HOST}:${upstream.port}`);
    const addresses = [
      { address: '127.0.0.1', family: 4 },
      { address: '::1', family: 6 },
    ];
    const lookUp = (_: string, __: object, found: (error: null, all: object) => void) => {
      setImmediate(() => {
        found(null, addresses);
        // Loopback has no round trip, so the thread stands still for one instead.
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
      });
    };
    vi.spyOn(dns, 'lookup').mockImplementation(lookUp as never);
    expect((await send(`${base}/v1/x`)).text).toBe('ok');
  });
});

describe('a proxy', () => {
  it('carries a call with its headers as they were, and alone sees its own password', async () => {
    const upstream = await startSecureUpstream();
    const proxy = await startProxy(upstream.port);
    const httpsProxy = proxy.url.replace('//', '//me:p%40ss@');
    const { register } = await mountRelay(`https://${REMOTE_HOST}`);
    const base = register('w', { network: { httpsProxy, ...trusted } });
    await send(`${base}/v1/messages`, { headers: { 'X-Twice': ['a', 'b'], 'x-api-key': 'k' } });

    const [tunnel] = proxy.tunnels;
    expect(tunnel.url).toBe(`${REMOTE_HOST}:443`);
    expect(tunnel.headers['proxy-authorization']).toBe(`Basic ${btoa('me:p@ss')}`);
    expect(tunnel.headers['x-api-key']).toBeUndefined();
    expect(upstream.received[0].request.rawHeaders).toEqual([
      ...['host', REMOTE_HOST, 'connection', 'keep-alive'],
      ...['X-Twice', 'a', 'X-Twice', 'b', 'x-api-key', 'k'],
    ]);
  });

  it('is handed plain HTTP whole, and not asked for a tunnel', async () => {
    const proxy = await startUpstream();
    const httpProxy = proxy.url.replace('//', '//me:p%40ss@');
    const { register } = await mountRelay(`http://${REMOTE_HOST}:4000`);
    const base = register('w', { network: { httpProxy } });
    await send(`${base}/v1/messages?a=1`, { headers: { 'X-Twice': ['a', 'b'] } });

    const { url, rawHeaders } = proxy.received[0].request;
    expect(url).toBe(`http://${REMOTE_HOST}:4000/v1/messages?a=1`);
    expect(rawHeaders).toEqual([
      ...['host', `${REMOTE_HOST}:4000`, 'connection', 'keep-alive'],
      ...['proxy-authorization', `Basic ${btoa('me:p@ss')}`, 'X-Twice', 'a', 'X-Twice', 'b'],
    ]);
  });

  it("is the window's own, changes without a restart, and never gets a loopback call", async () => {
    const servers = await Promise.all([1, 2, 3, 4].map(() => startUpstream()));
    const [local, engines, first, second] = servers;
    const network = () => ({ httpProxy: engines.url });
    const { base, register } = await mountRelay(`http://${REMOTE_HOST}`, { network });
    const requests = () => servers.map(({ received }) => received.length);

    await send(`${register('w', { network: { httpProxy: first.url } })}/${local.url}/v1/x`);
    expect(requests()).toEqual([1, 0, 0, 0]);
    await send(`${register('w', { network: { httpProxy: first.url } })}/v1/x`);
    expect(requests()).toEqual([1, 0, 1, 0]);
    await send(`${register('w', { network: { httpProxy: second.url } })}/v1/x`);
    expect(requests()).toEqual([1, 0, 1, 1]);
    await send(`${base}/v1/x`);
    expect(requests()).toEqual([1, 1, 1, 1]);
  });

  it('carries a WebSocket', async () => {
    const upstream = await startSecureUpstream();
    const proxy = await startProxy(upstream.port);
    const { register, calls } = await mountRelay(`https://${REMOTE_HOST}`);
    const base = register('w', { network: { httpsProxy: proxy.url, ...trusted } }, 'openai');
    const { client, server } = await connectPeers(`${base}/responses`, upstream.server);
    client.send({ type: 'response.create' });
    await server.received(1);
    server.send({ type: 'response.completed' });
    await eventually(() => calls[0]?.ending).toBe('complete');
    expect(proxy.tunnels).toHaveLength(1);
  });

  it.each([
    ['is down', deadUrl, /through the proxy 127\.0\.0\.1:\d+: connect ECONNREFUSED/],
    [
      'refuses',
      async () => (await startProxy((await startUpstream()).port, '407 Who')).url,
      /through the proxy .*407/,
    ],
    ['is mistyped', async () => 'htp://127.0.0.1:1', /proxy setting is not a valid/],
  ])('that %s is named in the 502, without its password', async (_, proxyUrl, cause) => {
    const httpsProxy = (await proxyUrl()).replace('//', '//me:hunter2@');
    const { register } = await mountRelay(`https://${REMOTE_HOST}`);
    const { status, text } = await send(`${register('w', { network: { httpsProxy } })}/v1/x`, {
      body: '{}',
    });
    expect([status, text]).toEqual([502, expect.stringMatching(cause)]);
    expect(text).not.toContain('hunter2');
  });
});

describe('a private certificate authority', () => {
  it('is trusted only by the window that names it', async () => {
    const upstream = await startSecureUpstream();
    const { register } = await mountRelay(upstream.url);
    const bundle = `\uFEFF# Ours\n${stranger.pem}\n${company.pem}`.replaceAll('\n', '\r\n');
    expect(
      (await send(`${register('a', { network: { extraCertificates: [bundle] } })}/v1/x`)).status,
    ).toBe(200);

    const other = register('b', { network: { extraCertificates: [stranger.pem] } });
    const { status, text } = await send(`${other}/v1/x`);
    expect([status, text]).toEqual([
      502,
      expect.stringMatching(/UNABLE_TO_VERIFY.*NODE_EXTRA_CA_CERTS/),
    ]);
    expect(upstream.received).toHaveLength(1);
  });

  it('is refused whatever the environment says, directly and through a proxy', async () => {
    vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
    const upstream = await startSecureUpstream();
    const { register } = await mountRelay(upstream.url);
    const base = register('w', { network: { httpsProxy: (await startProxy(upstream.port)).url } });
    expect((await send(`${base}/v1/x`)).text).toContain('UNABLE_TO_VERIFY');
    expect((await send(`${base}/https://${REMOTE_HOST}/v1/x`)).text).toContain('UNABLE_TO_VERIFY');
  });

  it('does not vouch for a name that it did not sign', async () => {
    const proxy = await startProxy((await startSecureUpstream()).port);
    const { register } = await mountRelay('https://other.test');
    const { status, text } = await send(
      `${register('w', { network: { httpsProxy: proxy.url, ...trusted } })}/v1/x`,
    );
    expect([status, text]).toEqual([502, expect.stringContaining('does not match certificate')]);
  });

  it.runIf(process.platform === 'linux')("works as soon as it is among the system's", async () => {
    const systemBundle = path.join(temporaryDirectory(), 'bundle.pem');
    writeFileSync(systemBundle, stranger.pem);
    vi.stubEnv('SSL_CERT_FILE', systemBundle);
    const { base } = await mountRelay((await startSecureUpstream()).url);
    expect((await send(`${base}/v1/x`)).status).toBe(502);

    writeFileSync(systemBundle, company.pem);
    expect((await send(`${base}/v1/x`)).status).toBe(200);
  });
});
