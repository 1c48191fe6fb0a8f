import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as conventions from '@opentelemetry/semantic-conventions/incubating';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import type { Status } from '../../../src/model/api';
import { promptTokens } from '../../../src/model/usage';
import { Chat } from '../../support/chat';
import { startDemoEngine } from '../../support/demo';
import { DIST, until } from '../../support/engine';
import { recordLeakySession } from '../../support/leaky-session';
import { startModelServer, type ModelServer } from '../../support/model-server';
import { startOtlpReceiver } from '../../support/otlp-receiver';
import { createAuthority, REMOTE_HOST, startProxy } from '../../support/relay/network';
import { startUpstream } from '../../support/relay/servers';
import { imported, rowsOf, SECRET_PARTS } from '../../support/transfer';
import {
  agentProcess,
  call,
  engineForTest,
  filesHolding,
  launchWith,
  windowWith,
  tracepane,
} from '../engine/support';

const NANOS_IN_MS = 1e6;
const CLIENT = 3;
const ERROR = 2;

let server: ModelServer;
let receiver: Awaited<ReturnType<typeof startOtlpReceiver>>;

beforeAll(async () => {
  [server, receiver] = await Promise.all([startModelServer(), startOtlpReceiver()]);
});
beforeEach(() => void Object.assign(receiver, { status: 200, spans: [], requests: [] }));
afterAll(async () => {
  receiver.close();
  await server.close();
});

const named = (start: string) => receiver.spans.filter(({ name }) => name.startsWith(start));
const sentText = () => receiver.requests.map(({ body }) => body.toString()).join();

test('the exporter is a bundle of its own, which the engine starts without', () => {
  expect(filesHolding(DIST, 'OTLPExportDelegate')).toEqual(['otlp.js']);
});

test('a session with subagents is one trace in the GenAI conventions', async () => {
  const headers = { Authorization: 'Basic made-up' };
  const demo = await startDemoEngine({
    config: { otlp: { endpoint: `${receiver.url}/otel/`, headers } },
    env: { OTEL_EXPORTER_OTLP_HEADERS: 'x-other-collector=its-key' },
  });
  const { session, agents, calls, toolCalls } = await rowsOf(demo, demo.messy.id);
  expect(receiver.requests).toEqual([]);
  const flags = ['--format', 'otlp', '--demo', '--data-dir', path.dirname(demo.dataDir)];
  const { stderr } = await tracepane(['export', session.id, ...flags]).finally(() => demo.stop());

  const { spans, requests } = receiver;
  expect(stderr).toBe(`Sent 1 session to the collector, as ${spans.length} spans.\n`);
  expect(requests[0]).toMatchObject({
    url: '/otel/v1/traces',
    headers: { authorization: 'Basic made-up', 'content-type': 'application/x-protobuf' },
  });
  expect(requests[0].headers).not.toHaveProperty('x-other-collector');

  const byId = new Map(spans.map((span) => [span.id, span]));
  const parentOf = (span: { parentId?: string }) => byId.get(span.parentId ?? '');
  expect(byId.size).toBe(spans.length);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  expect(spans.filter((span) => !parentOf(span))).toMatchObject([
    { name: 'invoke_agent Claude Code', resource: { 'service.name': 'tracepane' } },
  ]);
  expect(named('execute_tool')).toHaveLength(toolCalls.length);
  const subagents = named('invoke_agent').slice(1);
  expect(subagents.length).toBeGreaterThan(1);
  expect(subagents.map((span) => parentOf(span)?.attributes['gen_ai.tool.call.id'])).toEqual(
    agents.slice(1).map(({ spawnedBy }) => spawnedBy),
  );

  const generations = calls.filter(({ kind }) => kind !== 'other');
  expect(named('chat')).toHaveLength(generations.length);
  for (const [index, { attributes, start, end, kind, status }] of named('chat').entries()) {
    const call = generations[index];
    expect(attributes['gen_ai.usage.input_tokens'] ?? null).toBe(
      call.usage && promptTokens(call.usage),
    );
    expect(attributes['gen_ai.usage.output_tokens']).toBe(call.usage?.output);
    // The session is on a subscription, so none of its dollars were charged.
    expect(attributes['tracepane.cost.subscription_equivalent_usd'] ?? null).toBe(call.costUsd);
    expect(attributes).not.toHaveProperty(['tracepane.cost.metered_usd']);
    expect(start / NANOS_IN_MS).toBeCloseTo(Date.parse(call.startedAt), 1);
    expect((end - start) / NANOS_IN_MS).toBeCloseTo(call.durationMs!, 1);
    expect(kind).toBe(CLIENT);
    expect(status.code === ERROR).toBe(['error', 'reset'].includes(call.outcome));
  }

  const names = new Set(spans.flatMap(({ attributes }) => Object.keys(attributes)));
  const standard = [...names].filter((name) => !name.startsWith('tracepane.'));
  expect(Object.values(conventions)).toEqual(expect.arrayContaining(standard));
  for (const text of [session.title, toolCalls[0].target, generations[0].preview]) {
    expect(sentText()).not.toContain(text.slice(0, 20));
  }
});

test('it is off by default, and content is sent only when asked, masked', async () => {
  const engine = await engineForTest({ upstream: server.url });
  const { id } = await recordLeakySession(engine, server, 'leaky');
  const send = () => engine.fetch(`/api/otlp?session=${id}`, { method: 'POST' });
  expect(await (await send()).json()).toEqual({ error: expect.stringContaining('otlp.endpoint') });

  writeFileSync(engine.configFile, `otlp: { endpoint: '${receiver.url}', content: true }`);
  await until('the setting applies', async () => (await send()).ok);
  const [first, second] = named('chat').map(({ attributes }) => attributes);
  expect(first['tracepane.cost.metered_usd']).toBe((await rowsOf(engine, id)).calls[0].costUsd);
  expect(JSON.parse(first['gen_ai.output.messages'] as string)).toMatchObject([
    {
      parts: [
        { type: 'text', content: 'I will log in.' },
        { type: 'tool_call', name: 'Login' },
      ],
    },
  ]);
  expect(JSON.parse(second['gen_ai.input.messages'] as string).at(-1)).toMatchObject({
    role: 'tool',
    parts: [{ type: 'tool_call_response', id: 'toolu_1' }],
  });
  expect(named('execute_tool')[0].attributes['gen_ai.tool.call.result']).toContain('Logged in.');
  expect(sentText()).not.toMatch(SECRET_PARTS);

  receiver.status = 401;
  const refused = await send();
  expect(refused.status).toBe(502);
  expect(await refused.text()).toMatch(/The collector at 127\S+ took no spans: 401/);
});

test('live, each span comes once, and a collector that is down loses nothing', async () => {
  const config = { otlp: { endpoint: receiver.url, live: true } };
  const engine = await engineForTest({ upstream: server.url, config });
  const problems = async () => (await engine.api<Status>('/api/status')).problems;
  const launch = await engine.client.registerLaunch(launchWith({ pid: agentProcess().pid }));
  const launched = { ...engine, baseUrl: () => engine.baseUrl('anthropic', launch.id) };
  const chat = new Chat(launched, server, 'live');
  await imported(engine, readFileSync(new URL('../../fixtures/har/safari.har', import.meta.url)));

  receiver.status = 500;
  await chat.say('One');
  await until('the user is told', async () => (await problems()).join().includes('took no spans'));
  await chat.say('Two');
  expect((await chat.detail()).calls).toMatchObject([{ outcome: 'ok' }, { outcome: 'ok' }]);

  receiver.status = 200;
  await until('it has caught up', async () => (await problems()).length === 0);
  await until('both calls have come', () => named('chat').length === 2);
  expect(named('invoke_agent')).toEqual([]);

  await chat.say('Three');
  await engine.client.endLaunch(launch.id);
  await until('the session has ended', () => named('invoke_agent').length > 0);
  const root = named('invoke_agent')[0].id;
  expect(receiver.spans.map(({ parentId }) => parentId)).toEqual([root, root, root, undefined]);
});

test("spans go through a window's proxy, to a collector under its authority", async () => {
  const company = await createAuthority('Company');
  const collector = await startUpstream(({ response }) => response.end(), company.createServer());
  const proxy = await startProxy(collector.port);
  const otlp = { endpoint: `https://${REMOTE_HOST}`, live: true };
  const engine = await engineForTest({ upstream: server.url, config: { otlp } });
  const network = { httpsProxy: proxy.url, extraCertificates: [company.pem] };
  await engine.client.registerWindow('w', windowWith({ network }));
  server.play(() => ({ text: 'Hello.' }));
  await call(engine.baseUrl('anthropic'));

  await until('spans arrive', () => collector.received.length > 0);
  expect(proxy.tunnels[0]!.url).toBe(`${REMOTE_HOST}:443`);
  expect(collector.received[0]!.request.url).toBe('/v1/traces');
});
