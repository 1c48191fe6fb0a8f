import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { CallList, SessionList, Status } from '../../../src/model/api';
import { startTestEngine, type TestEngine, until } from '../../support/engine';
import { type ModelServer, startModelServer } from '../../support/model-server';
import { open, send } from '../../support/relay/client';
import { listenForTest } from '../../support/relay/servers';
import { servedRoutes } from '../../support/routes';
import { call, engineForTest, tracepane } from './support';

/** These change nothing that is stored. */
const STILL_ALLOWED = [
  'POST /api/sign-in',
  'DELETE /api/sign-in',
  'POST /api/engine/stop',
  'POST /api/code/blame',
];
const routes = servedRoutes().map((route) => route.split(' '));

let server: ModelServer;
let engine: TestEngine;
let sessionId: string;
let recorded: Buffer[];

function journals(): Buffer[] {
  const folder = path.join(engine.dataDir, 'journals');
  return readdirSync(folder).map((name) => readFileSync(path.join(folder, name)));
}

beforeAll(async () => {
  server = await startModelServer(() => ({ text: 'Hello.' }));
  engine = await startTestEngine({ upstream: server.url });
  await call(engine.url);
  await engine.settled();
  [{ id: sessionId }] = (await engine.api<SessionList>('/api/sessions')).sessions;
  await engine.stop();
  recorded = journals();
  server.play(() => ({ text: 'Hello.' }));

  const config = { maxStorageMb: 0.000001 };
  const { dataDir } = engine;
  engine = await startTestEngine({ upstream: server.url, dataDir, config, args: ['--read-only'] });
  await engine.settled();
});

afterAll(async () => {
  await engine.stop();
  await server.close();
});

it('serves reads to those who have a token', async () => {
  expect(await engine.api<Status>('/api/status')).toMatchObject({ readOnly: true });
  expect((await engine.fetch(`/api/sessions/${sessionId}`)).status).toBe(200);
  expect((await send(`${engine.url}/api/sessions`)).status).toBe(401);
});

it('refuses every route that is not a read', async () => {
  const writes = routes.filter(
    (each) => each[0] !== 'GET' && !STILL_ALLOWED.includes(each.join(' ')),
  );
  expect(writes.length).toBeGreaterThan(10);
  for (const [method, route] of writes) {
    const response = await engine.fetch(route.replace(/:\w+/g, sessionId), { method, body: '{}' });
    const refusal = { error: 'This Tracepane is read-only.' };
    expect([method, route, response.status, await response.json()]).toEqual([
      method,
      route,
      403,
      refusal,
    ]);
  }
});

it('refuses the relay, for calls and WebSockets alike', async () => {
  const headers = { connection: 'upgrade', upgrade: 'websocket' };
  expect((await call(engine.url)).status).toBe(403);
  expect((await call(engine.baseUrl('anthropic'))).status).toBe(403);
  expect((await open(`${engine.baseUrl('openai')}/responses`, { headers })).status).toBe(403);
});

it('has called nobody and pruned nothing by the time it is stopped', async () => {
  const stopped = await tracepane(['stop', '--data-dir', engine.dataDir]);
  expect(stopped.stdout).toBe('Tracepane has stopped.\n');
  expect(server.exchanges).toEqual([]);
  expect(journals()).toEqual(recorded);
});

it('with the demo is open to all, gives no secret away and tells no collector', async () => {
  const password = 'a-made-up-password';
  const heard: unknown[] = [];
  const collector = await listenForTest(
    createServer((request, response) => response.end(void heard.push(request.url))),
  );
  const endpoint = `http://127.0.0.1:${collector.port}`;
  const startedAt = Date.now();
  const demo = await engineForTest({
    config: { otlp: { endpoint, live: true, headers: { authorization: password } } },
    args: ['--demo', '--read-only', '--host', '0.0.0.0'],
    upstream: `http://user:${password}@127.0.0.1:9`,
  });
  expect(demo.output()).not.toContain('ticket');
  expect((await send(`${demo.url}/api/sessions`)).status).toBe(200);
  expect((await send(`${demo.url}/api/engine/stop`, { method: 'POST' })).status).toBe(403);
  expect((await send(`${demo.url}/api/sessions`, { headers: { host: 'other.test' } })).status).toBe(
    403,
  );

  const reads = routes.filter(
    ([method, route]) => method === 'GET' && !/:|\/(events|export)$/.test(route),
  );
  for (const [, route] of reads) {
    const { text } = await send(demo.url + route);
    const leaked = [demo.apiToken, demo.captureKey, password].filter((each) => text.includes(each));
    expect([route, leaked]).toEqual([route, []]);
  }

  // An engine that exports would send this call's span as it stops, at the latest.
  await until('a call of the live session has ended', async () => {
    const { calls } = await demo.api<CallList>('/api/calls?limit=5');
    return calls.some((each) => each.outcome === 'ok' && Date.parse(each.startedAt) > startedAt);
  });
  await demo.stop();
  expect(heard).toEqual([]);
});
