import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { journalPath } from '../../../src/journal/files';
import type { SessionDetail, SessionList } from '../../../src/model/api';
import { Chat } from '../../support/chat';
import { startTestEngine, type TestEngine, type TestEngineOptions } from '../../support/engine';
import { startModelServer, type ModelServer } from '../../support/model-server';

let server: ModelServer;
let engine: TestEngine;
let snapshot: string;

beforeEach(async () => {
  server = await startModelServer();
  engine = await startTestEngine({ upstream: server.url });
  snapshot = join(engine.dataDir, 'index.sqlite');
});

afterEach(async () => {
  await engine.stop();
  await server.close();
});

async function restart(meanwhile: () => void, options: TestEngineOptions = {}): Promise<void> {
  await engine.stop();
  meanwhile();
  engine = await startTestEngine({ upstream: server.url, dataDir: engine.dataDir, ...options });
  await engine.settled();
}

async function withoutRevision(chat: Chat): Promise<SessionDetail> {
  return { ...(await chat.detail()), revision: '' };
}

it('gives the same history from its snapshot, and with that missing or damaged', async () => {
  const chat = new Chat(engine, server, 'parent');
  const child = new Chat(engine, server, 'child', { headers: { 'x-parent-thread-id': 'parent' } });
  await chat.say('Start', { toolCalls: [{ id: 'a', name: 'task', input: { prompt: 'Help' } }] });
  await child.say('Help');
  await chat.answerTool('a', 'Helped.');
  const before = await withoutRevision(chat);
  expect(before.agents.map(({ spawnedBy }) => spawnedBy)).toEqual([null, 'a']);

  const damage = () => writeFileSync(snapshot, readFileSync(snapshot).fill(7, 5000, 9000));
  const isPrivate = () => expect(statSync(snapshot).mode & 0o777).toBe(0o600);
  for (const meanwhile of [isPrivate, () => rmSync(snapshot), damage]) {
    await restart(meanwhile);
    expect(await withoutRevision(chat)).toEqual(before);
    expect(await withoutRevision(child)).toEqual(before);
  }
});

it('catches up with what was recorded after its last snapshot', async () => {
  const chat = new Chat(engine, server, 'growing');
  await chat.say('One');
  await restart(() => undefined);
  await chat.say('Two');
  await engine.stop('SIGKILL');
  await restart(() => undefined);
  expect((await chat.detail()).turns.map(({ prompt }) => prompt)).toEqual(['One', 'Two']);
});

it('reprices history when a model is given a price', async () => {
  const chat = new Chat(engine, server, 'unpriced', { model: 'house-model' });
  await chat.say('Hello', { text: 'Hi', usage: { input: 100_000, output: 0 } });
  expect((await chat.detail()).session).toMatchObject({ costUsd: null, unpricedCalls: 1 });

  const config = { pricing: { priceAs: { 'house-model': 'claude-haiku-4-5' } } };
  await restart(() => undefined, { config });
  const { session } = await chat.detail();
  expect(session.unpricedCalls).toBe(0);
  expect(session.costUsd).toBeCloseTo(0.1, 10);
});

it('leaves no trace of a deleted session on disk', async () => {
  const [kept, doomed] = [new Chat(engine, server, 'kept'), new Chat(engine, server, 'doomed')];
  await kept.say('A lasting title');
  await doomed.say('A doomed title');
  await restart(() => expect(readFileSync(snapshot).includes('A doomed title')).toBe(true));

  await engine.api(`/api/sessions/${doomed.sessionId}`, { method: 'DELETE' });
  expect(readFileSync(snapshot).includes('A doomed title')).toBe(false);
  expect(readFileSync(snapshot).includes('A lasting title')).toBe(true);
  expect(readdirSync(join(engine.dataDir, 'journals'))).toEqual([`${kept.sessionId}.journal`]);
  expect((await engine.fetch(`/api/sessions/${doomed.sessionId}`)).status).toBe(404);

  await doomed.say('Back again');
  expect((await doomed.detail()).session.callCount).toBe(1);
});

it('forgets a session whose journal was removed by hand', async () => {
  const chat = new Chat(engine, server, 'removed');
  await chat.say('Hello');
  await restart(() => rmSync(journalPath(engine.dataDir, chat.sessionId)));
  expect(await engine.api<SessionList>('/api/sessions')).toMatchObject({ total: 0 });
});
