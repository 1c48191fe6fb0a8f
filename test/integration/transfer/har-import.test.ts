import { readFileSync } from 'node:fs';
import { brotliCompressSync, gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import type { CallList } from '../../../src/model/api';
import type { Call } from '../../../src/model/trace';
import { startTestEngine, until, type TestEngine } from '../../support/engine';
import { createGate, startModelServer } from '../../support/model-server';
import { bodyOf, clearHistory, exported, imported, sessionsOf } from '../../support/transfer';
import { filesHolding } from '../engine/support';

const KEY = 'made-up-key-of-the-har-file';
const sample = (tool: string) =>
  readFileSync(new URL(`../../fixtures/har/${tool}.har`, import.meta.url), 'utf8');

let engine: TestEngine;
beforeAll(
  async () => void (engine = await startTestEngine({ config: { secretHeaders: ['x-team'] } })),
);
afterEach(() => clearHistory(engine));
afterAll(() => engine.stop());

async function calls() {
  return (await engine.api<CallList>('/api/calls?order=asc')).calls;
}

/** Journals are compressed, so they are read through an export that masks nothing more. */
async function everythingStored(): Promise<string> {
  return gunzipSync((await exported(engine, 'mask=false')).bytes).toString();
}

const answered = { outcome: 'ok', preview: 'Grüße, 世界.', usage: { input: 20, output: 7 } };

test.each<[tool: string, skipped: number, expected: object[]]>([
  [
    'mitmproxy',
    1,
    [
      { ...answered, dialect: 'anthropic', ttftMs: null, costUsd: 0.000165 },
      { ...answered, dialect: 'gemini', model: 'gemini-2.5-flash' },
      { ...answered, dialect: 'openai-responses', ttftMs: expect.any(Number) },
    ],
  ],
  [
    'chrome',
    2,
    [
      { ...answered, dialect: 'openai-chat', ttftMs: 500, durationMs: 900 },
      { outcome: 'error', status: null, error: expect.stringContaining('ERR_CONNECTION_REFUSED') },
      { outcome: 'error', status: 401 },
    ],
  ],
  ['firefox', 1, [answered, { usage: null, costUsd: null, incomplete: true }]],
  ['safari', 1, [{ ...answered, startedAt: '2026-03-02T09:00:00.418Z' }]],
])('HAR as %s saves it', async (tool, skippedEntries, expected) => {
  const file = sample(tool);
  const addedCalls = expected.length;
  expect(await imported(engine, file)).toMatchObject({ addedCalls, skippedEntries });
  expect(await calls()).toMatchObject(expected);

  expect(file).toContain(KEY);
  expect(await everythingStored()).not.toContain('made-up');
  expect(filesHolding(engine.dataDir, 'made-up')).toEqual([]);
  expect(await imported(engine, file)).toMatchObject({ addedCalls: 0, knownCalls: addedCalls });
});

test('a byte order mark, UTF-16, CRLF and another spelling of the time change nothing', async () => {
  const respelled = sample('safari').replaceAll('T09:00:00.418Z', ' 10:00:00.418+0100');
  const text = `\ufeff${respelled.replaceAll('\n', '\r\n')}`;
  await imported(engine, sample('safari'));
  for (const encoding of ['utf8', 'utf16le'] as const) {
    expect(await imported(engine, Buffer.from(text, encoding))).toMatchObject({ knownCalls: 1 });
  }
});

test('a file saved again later adds its new calls to the same session', async () => {
  const har = JSON.parse(sample('safari'));
  const entry = har.log.entries.at(-1);
  await imported(engine, JSON.stringify(har));
  const body = JSON.parse(entry.request.postData.text);
  body.messages.push(
    { role: 'assistant', content: 'Grüße, 世界.' },
    { role: 'user', content: 'More' },
  );
  const request = { ...entry.request, postData: { text: JSON.stringify(body) } };
  har.log.entries.push({ ...entry, request, startedDateTime: '2026-03-02T11:00:00Z' });
  expect(await imported(engine, JSON.stringify(har))).toMatchObject({
    addedCalls: 1,
    knownCalls: 1,
  });
  expect(await sessionsOf(engine)).toMatchObject([{ callCount: 2, gaps: [] }]);
});

test.each([
  ['gzip', gzipSync, 'base64', { encoding: 'base64' }],
  ['br', brotliCompressSync, 'base64', { encoding: 'base64' }],
  ['gzip', gzipSync, 'hex', { _isBinary: true }],
] as const)("Polly.JS's list of %s chunks is read", async (coding, compress, spelling, mark) => {
  const har = JSON.parse(sample('safari'));
  const { response } = har.log.entries.at(-1);
  const bytes = compress(Buffer.from(response.content.text, response.content.encoding));
  response.content = {};
  await imported(engine, JSON.stringify(har));
  expect(await calls()).toMatchObject([{ usage: null, incomplete: true }]);

  const chunks = [bytes.subarray(0, 10), bytes.subarray(10)].map((chunk) =>
    chunk.toString(spelling),
  );
  response.content = { ...mark, text: JSON.stringify(chunks) };
  response.headers = [{ name: 'content-encoding', value: coding }];
  await imported(engine, JSON.stringify(har));
  expect(await calls()).toMatchObject([{ ...answered, incomplete: false }]);
});

test('a later file completes a call that was exported mid-stream, in either format', async () => {
  const endGate = createGate();
  const server = await startModelServer(() => ({ text: 'High tide is at six.', endGate }));
  const answer = await fetch(`${engine.baseUrl('anthropic')}/${server.url}/v1/messages`, {
    method: 'POST',
    body: JSON.stringify({
      model: 'claude-opus-5',
      stream: true,
      messages: [{ role: 'user', content: 'When?' }],
    }),
  });
  const bothFormats = async () => [
    (await exported(engine, 'format=har')).bytes,
    (await exported(engine, '')).bytes,
  ];
  await until('the text', async () => (await calls())[0]?.preview.endsWith('six.'));
  const early = await bothFormats();
  endGate.release();
  const body = await answer.text();
  await server.close();
  await engine.settled();
  const late = await bothFormats();
  const [{ id, usage, costUsd, ttftMs, durationMs }] = (await calls()) as [Call];

  for (const first of early) {
    for (const second of late) {
      await clearHistory(engine);
      await imported(engine, first);
      expect(await calls()).toMatchObject([{ usage: { output: 1 } }]);
      for (const file of [second, first, second]) {
        expect(await imported(engine, file)).toMatchObject({ addedCalls: 0, knownCalls: 1 });
        const whole = { outcome: 'ok', partial: false, incomplete: false };
        expect(await calls()).toMatchObject([{ ...whole, usage, costUsd, ttftMs, durationMs }]);
        expect(await bodyOf(engine, id, 'response')).toBe(body);
      }
    }
  }
});

test.each([
  ['it is cut short', sample('safari').slice(0, -40)],
  ['it is not valid JSON', `{"key": ${KEY}}`],
  ['it has no log.entries', '{"log": {}}'],
  ['no call to a model in its 1 request', '{"log":{"entries":[{"request":{"url":"https://a/"}}]}}'],
  [
    'entry 5, startedDateTime: must be a date',
    sample('chrome').replace('2026-03-02T09:00:09', 'x'),
  ],
])('refuses a file, and quotes none of it: %s', async (cause, file) => {
  const message = await imported(engine, file, 'a.har').catch((error: Error) => error.message);
  expect(message).toContain('Cannot import a.har: ');
  expect(message).toContain(cause);
  expect(message).not.toContain('made-up');
  expect(await sessionsOf(engine)).toEqual([]);
});
