import { execFile } from 'node:child_process';
import { createPrivateKey } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import http from 'node:http';
import net, { type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { promisify } from 'node:util';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { DEFAULT_UPSTREAMS, type Origin } from '../../src/model/origin';
import { serverCertificate } from '../../src/relay/tunnel/certificates';
import { startInternet, type Internet } from '../support/internet';
import { startModelServer, type ModelServer } from '../support/model-server';
import { CAPTURE_KEY, mountRelay } from '../support/relay/mounted';
import { deadUrl, listenForTest } from '../support/relay/servers';

const HOST = 'api.anthropic.com';
const POLICY = '/api/claude_code/settings';
const CALL = { model: 'claude-haiku-4-5', messages: [{ role: 'user', content: 'Hello' }] };
const ANTHROPIC_KEY = { 'x-api-key': 'sk-ant-made-up' };

let vendor: ModelServer;
let gateway: ModelServer;
let internet: Internet;

beforeAll(async () => {
  [vendor, gateway] = [await startModelServer(), await startModelServer()];
  internet = await startInternet(vendor);
});
beforeEach(() => {
  for (const server of [vendor, gateway]) server.play(() => ({ text: 'Hello.' }));
  internet.serve({ [HOST + POLICY]: { policy: true } });
});
afterAll(async () => {
  internet.close();
  await Promise.all([vendor.close(), gateway.close()]);
});

/** A launch behind the user's own proxy, with Node's TLS in the place of the agent's. */
async function launch(fields: Partial<Origin> = {}, servers = [`https://${HOST}`]) {
  const mounted = await mountRelay('', { upstreams: () => DEFAULT_UPSTREAMS });
  const own = readFileSync(internet.authorityFile, 'utf8');
  const network = { httpsProxy: internet.env.HTTPS_PROXY, extraCertificates: [own] };
  const tunnel = { servers, runsOnNode: true };
  mounted.register('agent', { kind: 'launch', network, tunnel, ...fields });
  const authorityFile = await mounted.authority.certificateFile(servers);
  const ours = readFileSync(authorityFile, 'utf8');

  async function connect(target: string, credentials = `agent:${CAPTURE_KEY}`) {
    const headers = { 'proxy-authorization': `Basic ${btoa(credentials)}` };
    const request = http.request(mounted.url, { method: 'CONNECT', path: target, headers });
    const [response, socket, head] = await once(request.end(), 'connect');
    socket.unshift(head);
    onTestFinished(() => void socket.destroy());
    return { status: response.statusCode as number, socket: socket as Socket };
  }

  async function secure(host = HOST, ca = [ours, own], ciphers?: string) {
    const { socket } = await connect(`${host}:443`);
    const secured = tls.connect({ socket, servername: host, ca, ciphers });
    await once(secured, 'secureConnect');
    return secured;
  }

  return { ...mounted, own, ours, authorityFile, connect, secure };
}

async function ask(socket: Socket, path: string, headers: object, body?: object) {
  const method = body ? 'POST' : 'GET';
  const options = { method, path, headers: { host: HOST, ...headers } };
  const request = http.request({ ...options, createConnection: () => socket });
  const [response] = await once(request.end(body && JSON.stringify(body)), 'response');
  return { status: response.statusCode, body: await text(response) };
}

const issuerOf = (socket: tls.TLSSocket) => socket.getPeerCertificate().issuer.CN;
const visited = () => internet.visits.map(({ host, url }) => host + url);

describe('the tunnel', () => {
  it("records a model call, and sends it on by the user's proxy", async () => {
    const { secure, calls } = await launch();
    const { body } = await ask(await secure(), '/v1/messages?beta=true', ANTHROPIC_KEY, CALL);

    expect(visited()).toEqual([`${HOST}/v1/messages?beta=true`]);
    expect(internet.visits[0]!.headers).not.toHaveProperty('proxy-authorization');
    expect(calls).toMatchObject([
      {
        head: { url: `https://${HOST}/v1/messages?beta=true`, origin: { id: 'agent' } },
        request: JSON.stringify(CALL),
        response: body,
      },
    ]);
  });

  it('lets settings pass without a trace', async () => {
    const { secure, calls } = await launch();
    expect((await ask(await secure(), POLICY, ANTHROPIC_KEY)).body).toBe('{"policy":true}');
    expect(calls).toEqual([]);
  });

  it.each(['github.test', 'anthropic.com', `${HOST}.evil.test`, `x${HOST}`])(
    'passes %s on blind',
    async (host) => {
      const { secure, calls } = await launch();
      const socket = await secure(host);
      expect(issuerOf(socket)).toBe('Made-up Internet');
      expect((await ask(socket, '/v1/messages', { host }, CALL)).status).toBe(200);
      expect(calls).toEqual([]);
    },
  );

  it('sends a request to the host of its tunnel, whatever its Host and path say', async () => {
    const { secure, port } = await launch();
    await ask(await secure(), '/api/sessions', { host: `127.0.0.1:${port}` });
    expect(visited()).toEqual([`${HOST}/api/sessions`]);
  });

  it('passes on the refusal of the proxy, and a server that speaks first', async () => {
    const refusing = http.createServer().on('connect', (_, socket) => {
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    const { connect } = await launch({
      network: { httpsProxy: (await listenForTest(refusing)).url },
    });
    const greeter = await listenForTest(net.createServer((socket) => socket.end('Hello.')));

    expect((await connect('github.test:443')).status).toBe(403);
    expect((await connect(new URL(await deadUrl()).host)).status).toBe(502);
    expect((await connect('no-port.test')).status).toBe(400);
    const { socket } = await connect(`127.0.0.1:${greeter.port}`);
    expect(await text(socket)).toBe('Hello.');
  });

  it.each(['', 'agent:', 'agent:wrong', CAPTURE_KEY])(
    'refuses the password "%s"',
    async (given) => {
      const { connect, url } = await launch();
      const headers = { 'proxy-authorization': `Basic ${btoa(given)}` };
      const [plain] = await once(http.get(url, { path: `${gateway.url}/x`, headers }), 'response');

      expect([(await connect(`${HOST}:443`, given)).status, plain.statusCode]).toEqual([407, 407]);
      expect([internet.connections, gateway.exchanges]).toEqual([[], []]);
    },
  );

  it('records a gateway on plain HTTP, however the client asks for it', async () => {
    const { connect, url, calls } = await launch({}, [`https://${HOST}`, gateway.url]);
    const authorization = { 'proxy-authorization': `Basic ${btoa(`agent:${CAPTURE_KEY}`)}` };
    const socket = net.connect(Number(new URL(url).port), '127.0.0.1');
    await ask(socket, `${gateway.url}/a/v1/messages`, authorization, CALL);
    await ask((await connect(new URL(gateway.url).host)).socket, '/b/v1/messages', {}, CALL);

    expect(calls.map(({ head }) => head.url.replace(gateway.url, ''))).toEqual([
      '/a/v1/messages',
      '/b/v1/messages',
    ]);
    expect(gateway.generations).toHaveLength(2);
  });

  it('lets a call finish when the engine leaves, and then closes', async () => {
    const { secure, relay } = await launch();
    const [idle, busy] = [await secure(), await secure()];
    await ask(idle, POLICY, { connection: 'keep-alive' });
    vendor.play(() => ({ text: 'Late.', delayMs: 200 }));
    const answer = ask(busy, '/v1/messages', {}, CALL);
    await vi.waitFor(() => expect(relay.activeCalls).toBe(1));

    await relay.drainTunnels();
    expect((await answer).body).toContain('Late.');
  });
});

describe('a configured upstream', () => {
  const upstreams = () => ({ anthropic: `${gateway.url}/team` });
  const paths = () => gateway.exchanges.map(({ url }) => url);

  it('gets the calls, while the policy still comes from Anthropic', async () => {
    const { secure } = await launch({ upstreams: upstreams() });
    await ask(await secure(), '/v1/messages', ANTHROPIC_KEY, CALL);
    await ask(await secure(), '/v1/models', ANTHROPIC_KEY);
    await ask(await secure(), POLICY, ANTHROPIC_KEY);
    expect(paths()).toEqual(['/team/v1/messages', '/team/v1/models']);
    expect(visited()).toEqual([HOST + POLICY]);
  });

  it('keeps its own key from Anthropic', async () => {
    const { secure } = await launch({ upstreams: upstreams() });
    await ask(await secure(), POLICY, { authorization: 'Bearer sk-gateway-made-up' });
    expect([paths(), internet.connections]).toEqual([[`/team${POLICY}`], []]);
  });

  it("stands in for ChatGPT's account pages only where those cannot be reached", async () => {
    const upstreams = { chatgpt: `${gateway.url}/team/codex` };
    for (const fields of [{}, { network: { httpsProxy: await deadUrl() } }]) {
      const { secure } = await launch({ upstreams, ...fields }, ['https://chatgpt.com']);
      await ask(await secure('chatgpt.com'), '/backend-api/wham/accounts/check', {});
    }
    expect(visited()).toEqual(['chatgpt.com/backend-api/wham/accounts/check']);
    expect(paths()).toEqual(['/team/wham/accounts/check']);
  });

  it('is asked where Anthropic cannot be reached', async () => {
    const network = { httpsProxy: await deadUrl() };
    const { secure } = await launch({ upstreams: upstreams(), network });
    expect((await ask(await secure(), POLICY, ANTHROPIC_KEY)).status).toBe(404);
    expect(paths()).toEqual([`/team${POLICY}`]);
  });
});

describe('a client that refuses our certificate', () => {
  it('is tunnelled blind from its next connection on, and reported once', async () => {
    const { secure, own, refusals, calls } = await launch();
    await expect(secure(HOST, [own])).rejects.toThrow();
    await vi.waitFor(() => expect(refusals).toEqual(['agent']));

    expect((await ask(await secure(HOST, [own]), '/v1/messages', {}, CALL)).status).toBe(200);
    expect([refusals, calls]).toEqual([['agent'], []]);
  });

  it('is not confused with one that has accepted it, and leaves a connection unused', async () => {
    const { secure, refusals } = await launch();
    await ask(await secure(), POLICY, {});
    await once((await secure()).end().resume(), 'close');
    expect(issuerOf(await secure())).toBe('Tracepane local authority');
    expect(refusals).toEqual([]);
  });

  it('never reaches the provider during a replay', async () => {
    const { secure, own } = await launch({ replay: { id: 'a', sessionId: 'b', paced: false } });
    for (let tries = 0; tries < 3; tries++) await expect(secure(HOST, [own])).rejects.toThrow();
    expect(internet.connections).toEqual([]);
  });
});

describe('a program that inherited our address', () => {
  it('is known by a TLS stack that the agent had not shown by its first call', async () => {
    const { secure, own, refusals } = await launch();
    await ask(await secure(), '/v1/messages', {}, CALL);
    const other = await secure(HOST, [own], 'TLS_AES_128_GCM_SHA256:ECDHE-RSA-AES128-GCM-SHA256');
    expect([issuerOf(other), refusals]).toEqual(['Made-up Internet', []]);
  });

  const url = `https://${HOST}${POLICY}`;
  it.each([
    ['curl', ['--silent', '--fail', url]],
    ['python3', ['-c', `import urllib.request as u; print(u.urlopen("${url}").read().decode())`]],
  ])('%s never meets our certificate', async (command, args) => {
    const { port, refusals } = await launch();
    const HTTPS_PROXY = `http://agent:${CAPTURE_KEY}@127.0.0.1:${port}`;
    const env = { ...internet.env, PATH: '/usr/bin:/bin', HTTPS_PROXY };
    const { stdout } = await promisify(execFile)(command, args, { env });
    expect([stdout.trim(), refusals]).toEqual(['{"policy":true}', []]);
  });
});

describe('the authority', () => {
  it.each([
    [HOST, true],
    [`eu.${HOST}`, true],
    ['bank.test', false],
    ['127.0.0.1', false],
  ])('is accepted for %s: %s', async (host, isAccepted) => {
    const { ours, authorityFile } = await launch();
    const keyFile = join(dirname(authorityFile), 'key.pem');
    const key = readFileSync(keyFile, 'utf8');
    const cert = await serverCertificate(createPrivateKey(key), createPrivateKey(key), host);
    const { port } = await listenForTest(tls.createServer({ key, cert }));

    const checkServerIdentity = () => undefined;
    const socket = tls.connect({ port, host: '127.0.0.1', ca: ours, checkServerIdentity });
    const outcome = await once(socket, 'secureConnect').then(() => 'accepted', String);
    socket.destroy();
    expect(outcome).toMatch(isAccepted ? 'accepted' : /subtree/);
    expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  });
});
