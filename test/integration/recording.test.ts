import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { journalFolder } from '../../src/journal/files';
import type { Status } from '../../src/model/api';
import type { Call } from '../../src/model/trace';
import { startTestEngine, until, type TestEngine } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import { journalText } from '../support/store/journals';

function event(type: string, fields: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

/** Streams `words` two characters an event. */
function streamOf(words: string): string {
  const deltas = (words.match(/..?/g) ?? []).map((text) =>
    event('content_block_delta', { index: 0, delta: { type: 'text_delta', text } }),
  );
  return [
    event('message_start', { message: { id: 'm', content: [], usage: { input_tokens: 1 } } }),
    event('content_block_start', { index: 0, content_block: { type: 'text', text: '' } }),
    ...deltas,
  ].join('');
}

/** Repeats the user's words, unless they ask for something else. */
async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = await text(request);
  const words: string = JSON.parse(body).messages[0].content;
  if (words === 'stay silent') return;
  if (words === 'refuse') {
    const message = JSON.stringify([request.url, request.headers, body]);
    response.writeHead(401).end(JSON.stringify({ type: 'error', error: { message } }));
    return;
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(streamOf(words));
  if (words !== 'never finish') response.end(event('message_stop'));
}

const server = createServer((request, response) => void answer(request, response));
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => {
  server.close().closeAllConnections();
});

async function start(dataDir?: string): Promise<TestEngine> {
  const upstream = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const engine = await startTestEngine({ upstream, dataDir });
  onTestFinished(async () => void (await engine.stop('SIGKILL')));
  return engine;
}

function bodyOf(content: string, fields: object = {}): string {
  return JSON.stringify({ model: 'm', messages: [{ role: 'user', content }], ...fields });
}

async function ask(engine: TestEngine, body: string, headers = {}, query = ''): Promise<string> {
  const url = `${engine.baseUrl('anthropic')}/v1/messages${query}`;
  const init = { method: 'POST', body, headers: { 'x-session-id': 'one', ...headers } };
  return (await fetch(url, init)).text();
}

async function callsOf(engine: TestEngine): Promise<Call[]> {
  await engine.settled();
  return (await engine.api<{ calls: Call[] }>('/api/calls')).calls.reverse();
}

async function read(engine: TestEngine, route: string): Promise<string> {
  const response = await engine.fetch(route);
  expect(response.status, route).toBe(200);
  return response.text();
}

describe('recording in the engine', () => {
  it('has finished calls whole after a kill, and those in flight interrupted', async () => {
    const first = await start();
    const reply = await ask(first, bodyOf('hello'));
    await first.settled();
    const silent = ask(first, bodyOf('stay silent')).catch(() => 'cut');
    await until('the request is stored', () => journalText(first.dataDir).includes('stay silent'));
    const flowing = ask(first, bodyOf('never finish')).catch(() => 'cut');
    await until('the stream is stored', () => journalText(first.dataDir).includes('"text":"sh"'));
    await first.stop('SIGKILL');
    expect(await Promise.all([silent, flowing])).toEqual(['cut', 'cut']);

    const engine = await start(first.dataDir);
    const calls = await callsOf(engine);
    expect(calls.map(({ outcome }) => outcome)).toEqual(['ok', 'interrupted', 'interrupted']);
    expect(await read(engine, `/api/calls/${calls[0]?.id}/request`)).toBe(bodyOf('hello'));
    expect(await read(engine, `/api/calls/${calls[0]?.id}/response`)).toBe(reply);
    expect(await read(engine, `/api/calls/${calls[2]?.id}/response`)).toBe(
      streamOf('never finish'),
    );
  });

  it('lets no credential into a file, the log or an answer of the API', async () => {
    const engine = await start();
    const marker = (name: string) => `MARKER-${name}-0123456789`;
    const headers = {
      'x-api-key': marker('key'),
      authorization: `Bearer ${marker('bearer')}`,
      cookie: `id=${marker('cookie')}`,
    };
    const mcp = { mcp_servers: [{ authorization_token: marker('mcp') }] };
    const refusal = await ask(engine, bodyOf('refuse', mcp), headers, `?key=${marker('query')}`);
    expect(refusal.match(/MARKER/g)).toHaveLength(5);
    await ask(engine, bodyOf(`Say ${marker('key')} ${engine.captureKey} ${engine.apiToken}`));

    const calls = await callsOf(engine);
    const routes = calls.flatMap(({ id, sessionId }) => [
      `/api/sessions/${sessionId}`,
      ...['', '/request', '/response', '/normalised'].map((part) => `/api/calls/${id}${part}`),
    ]);
    const answers = await Promise.all(routes.map((route) => read(engine, route)));
    await engine.stop();
    const files = readdirSync(engine.dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && entry.name !== 'engine.json')
      .map((entry) => readFileSync(path.join(entry.parentPath, entry.name), 'latin1'));

    const everything = [...answers, ...files, journalText(engine.dataDir)].join('\n');
    expect(everything).toContain('Say ****');
    for (const secret of ['MARKER', '0123456789', engine.captureKey, engine.apiToken]) {
      expect(everything.includes(secret), secret).toBe(false);
    }
    expect(engine.output()).not.toContain('MARKER');
  });

  it.each([
    ['cannot be written', journalFolder, 'a file in the way', 'not recorded'],
    ['is of a newer format', (dir: string) => path.join(dir, 'format-version'), '2', 'newer'],
  ])('forwards calls where the store %s, and says so', async (_, fileOf, content, problem) => {
    const dataDir = temporaryDirectory();
    writeFileSync(fileOf(dataDir), content);
    const engine = await start(dataDir);
    expect(await ask(engine, bodyOf('hello'))).toBe(streamOf('hello') + event('message_stop'));
    await engine.settled();
    const { dropped, problems } = await engine.api<Status>('/api/status');
    expect(dropped).toBe(1);
    expect(problems).toContainEqual(expect.stringContaining(problem));
  });
});
