import { readFileSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { signInLink } from '../../../src/attach';
import { makePass } from '../../../src/attach/pass';
import type { CallList } from '../../../src/model/api';
import { startTestEngine, type TestEngine } from '../../support/engine';
import { type ModelServer, startModelServer } from '../../support/model-server';
import { open, send } from '../../support/relay/client';
import { call, engineForTest, filesHolding, modelForTest, tracepane } from './support';

const ACCESS_TOKEN = 'sixteen-letters!';
const NAME = 'traces.example.test';

let model: ModelServer;
let engine: TestEngine;
/** The engine under this machine's own address, so that it sees a peer that is not loopback. */
let outside: string;

beforeAll(async () => {
  model = await startModelServer();
  engine = await startTestEngine({
    upstream: model.url,
    args: ['--host', '0.0.0.0'],
    env: { TRACEPANE_ACCESS_TOKEN: ACCESS_TOKEN, TRACEPANE_ALLOWED_HOSTS: `a.test, ${NAME}` },
  });
  const addresses = Object.values(networkInterfaces()).flat();
  const own = addresses.find((each) => each?.family === 'IPv4' && !each.internal);
  outside = `http://${own?.address ?? engine.host}:${engine.port}`;
});

beforeEach(() => model.play(() => ({ text: 'Hello.' })));

afterAll(async () => {
  await engine.stop();
  await model.close();
});

const token = (value: string) => ({ 'x-tracepane-token': value });

async function statusOf(route: string, headers = {}): Promise<number> {
  const [method, target] = route.split(' ');
  return (await open(outside + target, { method, headers })).status;
}

async function signIn(given: string, headers = {}) {
  const init = { method: 'POST', headers, body: JSON.stringify({ token: given }) };
  return (await fetch(`${outside}/api/sign-in`, init)).headers.get('set-cookie');
}

async function cookieHeader() {
  return { cookie: (await signIn(ACCESS_TOKEN))!.split(';')[0] };
}

describe('starting', () => {
  it.each([
    [{ TRACEPANE_HOST: '0.0.0.0' }, 'needs an access token'],
    [{ TRACEPANE_ALLOWED_HOSTS: NAME }, 'needs an access token'],
    [{ TRACEPANE_HOST: '0.0.0.0', TRACEPANE_READ_ONLY: 'true' }, 'needs an access token'],
    [{ TRACEPANE_ACCESS_TOKEN: 'fifteen-letters' }, 'TRACEPANE_ACCESS_TOKEN: must be 16'],
  ])('with %j is refused', async (env, message) => {
    const { code, stderr } = await tracepane(['start', '--port', '0'], env);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });

  it('prints no secret', () => {
    for (const secret of [ACCESS_TOKEN, engine.apiToken, engine.captureKey]) {
      expect(engine.output()).not.toContain(secret);
    }
  });
});

describe('the API', () => {
  it("lets no guest look at this machine's files", async () => {
    const route = `GET /api/code/cost?folder=${encodeURIComponent(engine.dataDir)}`;
    expect(await statusOf(route, token(ACCESS_TOKEN))).toBe(403);
    expect((await engine.fetch(route.slice('GET '.length))).status).toBe(422);
  });

  it('opens to the access token, in its header only', async () => {
    expect(await statusOf('GET /api/sessions', token(ACCESS_TOKEN))).toBe(200);
    expect(await statusOf('GET /api/sessions', token(engine.captureKey))).toBe(401);
    expect(await statusOf('GET /api/sessions', { authorization: `Bearer ${ACCESS_TOKEN}` })).toBe(
      401,
    );
    expect(await statusOf(`GET /api/sessions?token=${ACCESS_TOKEN}`)).toBe(401);
    expect(await statusOf('GET /health')).toBe(200);
  });

  it.each([
    'GET /api/windows',
    'PUT /api/windows/w',
    'POST /api/launches',
    'POST /api/%6caunches',
    'GET /api/events?window=w',
    'POST /api/engine/stop',
    'POST /api/engine/handover',
  ])("keeps %s for the engine's owner", async (route) => {
    expect(await statusOf(route, token(ACCESS_TOKEN))).toBe(403);
    expect(await statusOf(route, await cookieHeader())).toBe(403);
  });

  it.each([
    [{ host: `${NAME}:8080` }, 200],
    [{ host: NAME.toUpperCase(), origin: `https://${NAME}` }, 200],
    [{ host: `sub.${NAME}` }, 403],
    [{ host: `${NAME}.rebound.test` }, 403],
    [{ host: '203.0.113.7' }, 403],
    [{ host: NAME, origin: 'https://a.test' }, 403],
    [{ host: NAME, origin: `http://${NAME}:3000` }, 403],
  ])('answers %j with %i', async (headers, status) => {
    expect(await statusOf('GET /api/status', { ...token(ACCESS_TOKEN), ...headers })).toBe(status);
  });
});

describe('a browser', () => {
  it('gets a cookie that scripts, other sites and the relay never see', async () => {
    const cookie = (await signIn(ACCESS_TOKEN))!;
    expect(cookie.split('; ').slice(2)).toEqual(['Path=/api', 'HttpOnly', 'SameSite=Strict']);
    expect(cookie).not.toContain(ACCESS_TOKEN);
    expect(await signIn(ACCESS_TOKEN, { 'x-forwarded-proto': 'https' })).toContain('; Secure');
    expect(await signIn(engine.captureKey)).toBeNull();
    expect(await signIn('')).toBeNull();
  });

  it('is let in by its cookie, but not on behalf of another page', async () => {
    const headers = await cookieHeader();
    const route = 'GET /api/sessions';
    expect(await statusOf(route, headers)).toBe(200);
    expect(await statusOf(route, { ...headers, 'sec-fetch-site': 'same-site' })).toBe(401);
    expect(await statusOf(route, { ...headers, origin: 'http://page.test' })).toBe(403);
    expect(await statusOf(route, { cookie: headers.cookie.replace('=', '=z') })).toBe(401);
  });

  it('can use a ticket once, in time, and as nothing but a ticket', async () => {
    const cookieFor = async (url: string, method = 'GET') => {
      return (await fetch(url, { method, redirect: 'manual' })).headers.get('set-cookie');
    };
    const link = signInLink(engine);
    const ticket = new URL(link).searchParams.get('ticket')!;
    const [name, pass] = (await cookieHeader()).cookie.split('=');
    expect(await statusOf('GET /api/status', token(ticket))).toBe(401);
    expect(await statusOf('GET /api/status', token(pass))).toBe(401);
    expect(await statusOf('GET /api/status', { cookie: `${name}=${ticket}` })).toBe(401);

    const expired = makePass('ticket', engine.apiToken, Date.now() - 1);
    for (const wrong of [expired, pass, ACCESS_TOKEN, engine.apiToken, engine.captureKey, '']) {
      expect(await cookieFor(`${outside}/?ticket=${wrong}`)).toBeNull();
    }
    expect(await cookieFor(link, 'HEAD')).toBeNull();
    expect(await cookieFor(link)).toContain(name);
    expect(await cookieFor(link)).toBeNull();
  });

  it('gets a page that may load nothing from elsewhere', async () => {
    const policy = (await fetch(outside)).headers.get('content-security-policy');
    expect(policy).toMatch(
      /^default-src 'none'; script-src 'nonce-[\w-]{22}';.*frame-ancestors 'none'$/,
    );
    expect(policy).not.toMatch(/unsafe|\*|http/);
  });
});

describe('the relay', () => {
  const keyed = (key: string) => `${outside}/c/${key}/anthropic`;

  it('needs the capture key, even from loopback, where a reverse proxy would be', async () => {
    for (const base of [outside, engine.url, keyed(ACCESS_TOKEN), keyed(engine.apiToken)]) {
      expect((await call(base, 'Hello', token(ACCESS_TOKEN))).status).toBe(403);
    }
    expect(model.exchanges).toEqual([]);
  });

  it('reaches only the configured upstreams', async () => {
    const other = await modelForTest();
    const base = keyed(engine.captureKey);
    const disguised = other.url.replace('//', `//${new URL(model.url).host}@`);
    expect((await call(`${base}/${other.url}`)).status).toBe(403);
    expect((await call(`${base}/${disguised}`)).status).toBe(403);
    expect(other.exchanges).toEqual([]);
    expect((await call(`${base}/${model.url}`)).status).toBe(200);
  });

  it('neither forwards nor stores the access token', async () => {
    const { status } = await call(keyed(engine.captureKey), 'Hello', token(ACCESS_TOKEN));
    expect([status, model.exchanges.length]).toEqual([200, 1]);
    expect(JSON.stringify(model.exchanges)).not.toContain(ACCESS_TOKEN);

    await call(keyed(engine.captureKey), `My token is ${ACCESS_TOKEN}`);
    await engine.settled();
    const [last] = (await engine.api<CallList>('/api/calls')).calls;
    const stored = await (await engine.fetch(`/api/calls/${last.id}/request`)).text();
    expect(stored).toContain(`My token is ${'*'.repeat(ACCESS_TOKEN.length)}`);
    expect(filesHolding(engine.dataDir, ACCESS_TOKEN)).toEqual([]);
  });
});

describe('a path', () => {
  const refused = expect.toBeOneOf([400, 404]);
  const climbs = ['../', '..%2f', '%2e%2e/', '..%5c', '%252e%252e%252f', '/'];

  it('cannot leave the assets, or name any other file of the engine', async () => {
    const targets = climbs.flatMap((climb) => [`${climb}package.json`, `${climb}dist/cli.js`]);
    const absolute = encodeURIComponent(path.join(engine.dataDir, 'engine.json'));
    for (const target of [...targets, absolute, 'cli.js', 'webview.js%00', '', 'constructor']) {
      const { status } = await send(`${outside}/assets/${target}`);
      expect([target, status]).toEqual([target, refused]);
    }
  });

  it('cannot reach a file through an id', async () => {
    const bystander = path.join(engine.dataDir, 'bystander.journal');
    writeFileSync(bystander, 'untouched');
    const routes = ['GET sessions/ID', 'DELETE sessions/ID', 'GET calls/ID/request'];
    for (const id of climbs.flatMap((climb) => [`${climb}bystander`, `${climb}engine.json`])) {
      for (const route of routes.map((each) => each.replace(' ', ' /api/').replace('ID', id))) {
        expect([route, await statusOf(route, token(ACCESS_TOKEN))]).toEqual([route, refused]);
      }
    }
    expect(readFileSync(bystander, 'utf8')).toBe('untouched');
  });
});

it('signs every browser out when the access token changes', async () => {
  const first = await engineForTest({ config: { accessToken: ACCESS_TOKEN } });
  const signedIn = await fetch(signInLink(first), { redirect: 'manual' });
  const headers = { cookie: signedIn.headers.get('set-cookie')!.split(';')[0] };
  expect((await send(`${first.url}/api/status`, { headers })).status).toBe(200);
  await first.stop();

  const config = { accessToken: `another ${ACCESS_TOKEN}` };
  const second = await engineForTest({ config, dataDir: first.dataDir });
  expect((await send(`${second.url}/api/status`, { headers })).status).toBe(401);
});
