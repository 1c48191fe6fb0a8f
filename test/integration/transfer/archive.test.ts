import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { journalPath } from '../../../src/journal/files';
import { encodeRecord } from '../../../src/journal/records';
import { TOKEN_HEADER } from '../../../src/model/api';
import type { TransferProgress } from '../../../src/model/transfer';
import { Chat } from '../../support/chat';
import { startOnDemoWeek, type DemoEngine } from '../../support/demo';
import { startTestEngine, until, type TestEngine } from '../../support/engine';
import { createGate, startModelServer, type ModelServer } from '../../support/model-server';
import {
  archiveOf,
  bodyOf,
  clearHistory,
  exported,
  imported,
  linesOf,
  rowsOf,
  sessionsOf,
} from '../../support/transfer';

const FIXTURE = readFileSync(new URL('../../fixtures/format-1.tracepane', import.meta.url));

let server: ModelServer;
let source: TestEngine;
let target: TestEngine;

beforeAll(async () => {
  server = await startModelServer();
  const start = () => startTestEngine({ upstream: server.url });
  [source, target] = await Promise.all([start(), start()]);
});
afterEach(() => clearHistory(target));
afterAll(async () => {
  await Promise.all([source.stop(), target.stop()]);
  await server.close();
});

function filesIn(folder: string): string[] {
  const full = path.join(target.dataDir, folder);
  return existsSync(full) ? readdirSync(full) : [];
}

async function copy(chat: Chat) {
  return imported(target, (await exported(source, `session=${chat.sessionId}`)).bytes);
}

describe('a week of every client', () => {
  let demo: DemoEngine;
  beforeAll(async () => void (demo = await startOnDemoWeek()));
  afterAll(() => demo.stop());

  test('imports whole, and a second time adds nothing', async () => {
    const { bytes } = await exported(demo, 'q=until:10m&mask=false');
    const past = await sessionsOf(demo, 'until:10m');
    const calls = past.reduce((sum, { callCount }) => sum + callCount, 0);
    expect(await imported(target, bytes)).toMatchObject({ addedCalls: calls, knownCalls: 0 });
    for (const { id } of past) expect(await rowsOf(target, id)).toEqual(await rowsOf(demo, id));
    const last = (await rowsOf(demo, demo.messy.id)).calls.at(-1)!.id;
    for (const side of ['request', 'response']) {
      expect(await bodyOf(target, last, side)).toBe(await bodyOf(demo, last, side));
    }

    const stored = () =>
      filesIn('journals').map(
        (name) => readFileSync(path.join(target.dataDir, 'journals', name)).length,
      );
    const before = stored();
    expect(await imported(target, bytes)).toMatchObject({ addedCalls: 0, knownCalls: calls });
    expect(stored()).toEqual(before);
  });

  test('comes back from HAR with the same calls, which a .tracepane file then knows', async () => {
    const { id, callCount } = demo.sessions.find(({ client }) => client === 'Codex')!;
    await imported(target, (await exported(demo, `format=har&session=${id}`)).bytes);
    const again = await imported(target, (await exported(demo, `session=${id}`)).bytes);
    expect(again).toMatchObject({ sessionIds: [id], addedCalls: 0, knownCalls: callCount });
    expect((await rowsOf(target, id)).calls).toEqual((await rowsOf(demo, id)).calls);
  });
});

test('the file of format 1 imports, with its name and pin', async () => {
  const { sessionIds } = await imported(target, FIXTURE);
  const { session, calls, toolCalls } = await rowsOf(target, sessionIds[0]);
  expect(session).toMatchObject({ title: 'Read the notes', pinned: true, callCount: 2 });
  expect(session.usage).toEqual({ input: 200, cacheRead: 0, cacheWrite: 0, output: 20 });
  expect(toolCalls).toMatchObject([{ name: 'Read', status: 'ok' }]);
  expect(await bodyOf(target, calls[1].id, 'request')).toContain('Grüße, 世界');
});

test('records and fields of a later release, and damage, pass through', async () => {
  const chat = new Chat(source, server, 'later');
  await chat.say('One');
  const journal = journalPath(source.dataDir, chat.sessionId);
  const bytes = Buffer.from([0xff, 0, 1]);
  const later = [
    { type: 'sticker', id: 'x' },
    { type: 'pin', pinned: true, at: 1, by: 'rule' },
  ];
  appendFileSync(journal, Buffer.concat(later.map((record) => encodeRecord(record, [bytes]))));
  appendFileSync(journal, 'These bytes are no record at all.');
  await chat.say('Two');

  await copy(chat);
  const lines = linesOf((await exported(target, '')).bytes);
  for (const record of later) expect(lines).toContainEqual({ record, base64: '/wAB' });
  expect((await rowsOf(target, chat.sessionId)).session.gaps).toEqual([
    expect.stringContaining('damaged'),
  ]);
});

test('a later export adds only what is new, and a newer name stays', async () => {
  const chat = new Chat(source, server, 'growing');
  const rename = (engine: TestEngine, title: string) =>
    engine.api(`/api/sessions/${chat.sessionId}`, {
      method: 'PATCH',
      body: JSON.stringify({ title }),
    });
  await chat.say('One');
  const gate = createGate();
  const second = chat.say('Two', { text: 'Late.', gate });
  await until('it is stored', async () => (await chat.detail()).calls.length === 2);
  expect(await copy(chat)).toMatchObject({ addedCalls: 2 });
  expect((await rowsOf(target, chat.sessionId)).calls[1].outcome).toBe('interrupted');
  gate.release();
  await second;
  await chat.say('Three');
  await rename(source, 'Theirs');
  await rename(target, 'Mine');
  // The same name on both sides, so that their pieces are numbered apart.
  const own = new Chat(target, server, 'growing');
  await own.say('Only here');

  expect(await copy(chat)).toMatchObject({ addedCalls: 1, knownCalls: 2 });
  await own.say('And here');
  const { session, calls } = await rowsOf(target, chat.sessionId);
  expect(session).toMatchObject({ title: 'Mine', gaps: [] });
  expect(calls.map(({ outcome }) => outcome)).toEqual(Array(5).fill('ok'));
  expect(await bodyOf(target, calls[2].id, 'request')).toBe(chat.sent);
  expect(await bodyOf(target, calls[4].id, 'request')).toBe(own.sent);
});

describe('a bad file is refused by name and cause, and leaves nothing', () => {
  const [header, ...body] = linesOf(FIXTURE);
  const journal = body.slice(0, -1);
  /** A good journal, and then another with one thing wrong. */
  const withCall = (change: object, id = 'b'.repeat(24)) => {
    const call = journal.find(({ record }) => record?.type === 'call')!.record;
    const record = { ...call, id: 'other', ...change };
    return archiveOf([header, ...journal, { journal: id }, { record }, body.at(-1)!]);
  };
  const flipped = Buffer.from(FIXTURE);
  flipped[flipped.length - 6] ^= 1;

  test.each<[cause: string, file: Buffer | string]>([
    ['it is empty', ''],
    ['neither a .tracepane nor a HAR file', 'a,b\n1,2\n'],
    ['not a .tracepane file', gzipSync('{"log":{}}')],
    ['not a .tracepane file', gzipSync(Buffer.alloc(50_000_000))],
    ['it is cut short', FIXTURE.subarray(0, -30)],
    ['its last line is missing', archiveOf([header, ...journal])],
    ['its contents are damaged', flipped],
    ['Update Tracepane', archiveOf([{ ...header, version: 2 }, ...body])],
    ['it holds no call', archiveOf([header, body.at(-1)!])],
    ['journal: must be 24 hex digits', withCall({}, '../../outside')],
    ['id: may hold only letters', withCall({ id: '../x' })],
    ['startedAt: must be a date', withCall({ startedAt: 1e300 })],
    ['lists too many pieces', withCall({ body: { bytes: 1, runs: [0, 1e9] } })],
    ['not a valid record', withCall({ request: null })],
  ])('%s', async (cause, file) => {
    const refusal = imported(target, file, 'bad.tracepane');
    await expect(refusal).rejects.toThrow(/answered 400: .*Cannot import bad\.tracepane: /);
    await expect(refusal).rejects.toThrow(cause);
    expect([...filesIn('journals'), ...filesIn('imports'), ...(await sessionsOf(target))]).toEqual(
      [],
    );
  });

  function upload(query: string, bytes: number) {
    const headers = { [TOKEN_HEADER]: target.apiToken, 'content-length': bytes };
    const post = request(`${target.url}/api/import?${query}`, { method: 'POST', headers });
    return post.on('error', () => undefined);
  }

  test.each([
    ['2048 MB, the limit for a HAR file', Buffer.from('{"log":')],
    ['2048 MB, the limit for a .tracepane file', FIXTURE],
  ])('over %s, on its first bytes', async (limit, start) => {
    const post = upload('name=huge', 3e9);
    post.write(start);
    const [response] = await once(post, 'response');
    expect(response.statusCode).toBe(413);
    expect(await json(response)).toEqual({ error: `Cannot import huge: it is over ${limit}.` });
    post.destroy();
  });

  test('so does one that is cancelled, which showed its progress', async () => {
    const progress = () => target.api<TransferProgress>('/api/transfers/half');
    const padding = { record: { type: 'padding' }, base64: randomBytes(6e6).toString('base64') };
    const file = archiveOf([header, ...journal, padding, body.at(-1)!]);
    const post = upload('transfer=half', file.length);
    post.write(file.subarray(0, 5e6));
    await until('it is read', async () => (await progress().catch(() => null))?.done === 5e6);
    expect(await progress()).toMatchObject({ step: 'Reading', total: file.length });
    expect(filesIn('imports')).toHaveLength(1);
    post.destroy();
    await until('it has ended', async () => (await progress()).error);
    expect([...filesIn('journals'), ...filesIn('imports')]).toEqual([]);
    expect(await imported(target, file)).toMatchObject({ addedCalls: 2 });
  });
});
