import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import type { Launch } from '../../../src/attach';
import { createGate, startModelServer } from '../../support/model-server';
import { RuleBench } from '../../support/rules';

const KEY = 'sk-made-up-configured-key-0123456789';
const bench = new RuleBench({ env: { TRACEPANE_TEST_KEY: KEY } });

function connect(path: string): WebSocket {
  return new WebSocket(bench.engine.baseUrl('openai').replace('http', 'ws') + path);
}

test('a Responses WebSocket is closed when a rule comes on, and refused until none is', async () => {
  const open = connect('/v1/responses');
  await once(open, 'open');
  const closed = once(open, 'close');
  await bench.setRules({ modelMappings: { a: 'b' } });
  await closed;
  await expect(once(connect('/v1/responses'), 'open')).rejects.toThrow('426');

  await bench.setRules({});
  const again = connect('/v1/responses');
  await once(again, 'open');
  again.close();
});

test('a call that slips into a WebSocket before it closes counts against a new budget', async () => {
  const socket = connect('/v1/responses');
  await once(socket, 'open');
  const closed = once(socket, 'close');
  const create = (input: string) => {
    socket.send(JSON.stringify({ type: 'response.create', model: 'gpt-4o', input }));
  };
  const secondCall = createGate();
  bench.model.play(async ({ body }) => {
    if (body.input === 'Second') {
      secondCall.release();
      return { text: 'Dear.', usage: { output: 1_000_000 }, delayMs: 100 };
    }
    await bench.setRules({ budgets: { dayUsd: 5 } });
    create('Second');
    await secondCall.pass();
    return { text: 'Cheap.' };
  });
  create('First');
  await closed;
  expect(await bench.statusOf()).toBe(402);
});

test('any other WebSocket gets the configured key, and is stopped by a budget', async () => {
  await bench.setRules({ upstreams: { openai: { apiKeyFrom: 'env:TRACEPANE_TEST_KEY' } } });
  const socket = connect('/v1/realtime');
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'response.create', model: 'gpt-4o', input: 'Hello' }));
  await once(socket, 'message');
  socket.close();
  expect(bench.model.exchanges[0]!.headers.authorization).toBe(`Bearer ${KEY}`);

  await bench.setRules({ budgets: { dayUsd: 0 } });
  await expect(once(connect('/v1/realtime'), 'open')).rejects.toThrow('402');
});

test('an upstream that cannot be reached gives a 502 that tells of the tries', async () => {
  const gone = await startModelServer();
  await gone.close();
  const nowhere = gone.url;
  await bench.setRules({ upstreams: { [nowhere]: { retries: 1 } } });
  const url = `${bench.engine.baseUrl('anthropic')}/${nowhere}/v1/messages`;
  expect(await bench.statusOf({ url })).toBe(502);
  expect((await bench.lastCall()).call.error).toMatch(
    /^Could not reach .* Sent again after: no answer\.$/,
  );
});

test('nothing of a replay reaches a provider, even after its launch has ended', async () => {
  const { engine } = bench;
  await bench.statusOf();
  const { call, response } = await bench.lastCall();
  const replay = { sessionId: call.sessionId, paced: false };
  const body = JSON.stringify({ pid: process.pid, command: 'script', cwd: '/', replay });
  const { id } = await engine.api<Launch>('/api/launches', { method: 'POST', body });
  expect((await bench.status())?.on).toEqual(['replay']);
  await engine.api(`/api/launches/${id}`, { method: 'DELETE' });

  const base = engine.baseUrl('anthropic', id);
  expect(await (await bench.ask({ url: `${base}/v1/messages` })).text()).toBe(response);
  expect(await bench.statusOf({ url: `${base}/v1/messages`, prompt: 'Other' })).toBe(402);
  expect(await bench.statusOf({ url: `${base}/v1/files` })).toBe(404);
  expect(bench.model.exchanges).toHaveLength(1);
});
