import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { PRESETS } from '../../src/assistant/models/presets';
import type { ChatEvent, ChatSettings } from '../../src/model/assistant';
import { CHAT_KEY, connectProvider, startChatProvider } from '../support/chat-provider';
import { startTestEngine, until, type TestEngine } from '../support/engine';
import { createGate, type ModelServer } from '../support/model-server';

let model: ModelServer;
let engine: TestEngine;

beforeAll(async () => {
  model = await startChatProvider();
  engine = await startTestEngine();
});
beforeEach(() => model.play(() => ({ text: 'It was the 北😀 cache.' })));
afterAll(() => Promise.all([engine.stop(), model.close()]));

function send(method: string, route: string, fields: object, to = engine, signal?: AbortSignal) {
  const body = JSON.stringify(fields);
  return to.fetch(`/api/assistant/providers/${route}`, { method, body, signal });
}

const promptOf = (text: string) => ({ system: 'Be brief.', messages: [{ role: 'user', text }] });

async function chat(id: string, question = 'Why?') {
  const lines = await (await send('POST', `${id}/chat`, promptOf(question))).text();
  const events = lines.split('\n').flatMap((line) => (line ? (JSON.parse(line) as ChatEvent) : []));
  const text = events.map((event) => (event.type === 'text' ? event.text : '')).join('');
  return { text, last: events.at(-1) };
}

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

describe('a provider', () => {
  it.each(PRESETS)('$label lists its models and answers', async ({ id, baseUrl, speaks }) => {
    const prefix = baseUrl ? new URL(baseUrl).pathname.replace(/\/$/, '') : '/gateway';
    const key = `${CHAT_KEY}-${id}`;
    const listed = await send('POST', `${id}/models`, { baseUrl: model.url + prefix, key });
    expect(await listed.json()).toEqual({ models: ['scripted-large', 'scripted-small'] });

    await connectProvider(engine, id, { baseUrl: model.url + prefix, key });
    expect(await chat(id)).toEqual({ text: 'It was the 北😀 cache.', last: { type: 'end' } });

    const { url, headers, body } = model.generations[0]!.request;
    const isAnthropic = speaks === 'anthropic';
    expect(url).toBe(prefix + (isAnthropic ? '/v1/messages' : '/chat/completions'));
    const credentials = [headers['x-api-key'], headers.authorization];
    expect(credentials).toEqual(isAnthropic ? [key, undefined] : [undefined, `Bearer ${key}`]);
    expect(body).toMatchObject({ model: 'scripted-small', stream: true });
    expect(JSON.stringify(body)).toContain('Be brief.');
  });

  it("reads Together's bare list and Gemini's prefixed names", async () => {
    const baseUrl = await serve((_, response) => response.end('[{"id":"models/b"},{"id":"a"}]'));
    const listed = await send('POST', 'custom/models', { baseUrl });
    expect(await listed.json()).toEqual({ models: ['a', 'b'] });
  });

  it('takes a key and an address as people paste them', async () => {
    const baseUrl = ` ${model.url}/v1/chat/completions/ `;
    await connectProvider(engine, 'custom', { baseUrl, key: `\ufeff ${CHAT_KEY}\r\n` });
    await chat('custom');
    const { url, headers } = model.generations[0]!.request;
    expect([url, headers.authorization]).toEqual(['/v1/chat/completions', `Bearer ${CHAT_KEY}`]);
  });

  it.each([
    [{ baseUrl: '127.0.0.1:9' }, 'must start with http'],
    [{ baseUrl: 'http://me:secret@127.0.0.1:9' }, 'no user name'],
    [{ key: 'two words' }, 'has a space'],
    [{ key: 7 }, 'key must be a text'],
    [{ model: ' ' }, 'Choose a model'],
  ])('is refused for %j', async (fields, cause) => {
    const good = { baseUrl: model.url, key: CHAT_KEY, model: 'scripted-small' };
    const response = await send('PUT', 'groq', { ...good, ...fields });
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(cause)]);
  });
});

describe('connecting', () => {
  it.each([
    ['openai', { '/models': 401, '/chat/completions': 401 }, 400],
    ['openrouter', { '/key': 401, '/models': 200, '/chat/completions': 401 }, 400],
    // A key that may not list models, and a server that lists none.
    ['openai', { '/models': 403, '/chat/completions': 200 }, 200],
    ['custom', { '/chat/completions': 200 }, 200],
  ])(
    '%s, whose server answers %j, gives %i',
    async (id, statuses: Record<string, number>, status) => {
      const baseUrl = await serve(({ url = '' }, response) => {
        response.writeHead(statuses[url] ?? 404).end(`{"error":{"message":"Bad key ${CHAT_KEY}"}}`);
      });
      await send('DELETE', id, {});
      const response = await send('PUT', id, { baseUrl, key: CHAT_KEY, model: 'any' });
      expect(response.status).toBe(status);
      if (status === 400)
        expect(await response.text()).toMatch(/not saved.*401: Bad key \[the key\]/);
      const { providers } = await engine.api<ChatSettings>('/api/assistant');
      expect(providers.find((each) => each.id === id)?.hasKey).toBe(status === 200);
    },
  );
});

describe('a model that thinks before it uses a tool', () => {
  const block = (index: number, content_block: object, ...deltas: object[]) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
  ];
  const use = { type: 'tool_use', id: 't1', name: 'search' };
  const call = {
    id: 't1',
    type: 'function',
    function: { name: 'search', arguments: '{"query":"x"}' },
    extra_content: { google: { thought_signature: 'c2ln' } },
  };
  const detail = (fields: object) => ({
    reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }],
  });

  it.each([
    [
      'anthropic',
      [
        ...block(
          0,
          { type: 'thinking', thinking: '' },
          { thinking: 'Hm' },
          { thinking: 'm.' },
          { signature: 'c2ln' },
        ),
        ...block(1, { ...use, input: {} }, { partial_json: '{"query":' }, { partial_json: '"x"}' }),
        { type: 'message_stop' },
      ],
      {
        content: [
          { type: 'thinking', thinking: 'Hmm.', signature: 'c2ln' },
          { ...use, input: { query: 'x' } },
        ],
      },
    ],
    [
      'custom',
      [
        { reasoning_content: 'Hm', ...detail({ text: 'Hm' }) },
        { reasoning_content: 'm.', ...detail({ text: 'm.', signature: 'c2ln' }) },
        { tool_calls: [call] },
      ].map((delta) => ({
        choices: [{ delta, finish_reason: 'tool_calls' in delta ? 'tool_calls' : null }],
      })),
      {
        content: '',
        reasoning_content: 'Hmm.',
        ...detail({ text: 'Hmm.', signature: 'c2ln' }),
        tool_calls: [call],
      },
    ],
  ])('gets its reasoning back, from %s', async (id, events, expected) => {
    const bodies: { max_tokens?: number; messages: unknown[] }[] = [];
    const baseUrl = await serve(async (request, response) => {
      if (request.method === 'POST') bodies.push((await json(request)) as (typeof bodies)[0]);
      response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    });
    await connectProvider(engine, id, { baseUrl });
    const prompt = promptOf('Why?');
    const [line] = (await (await send('POST', `${id}/chat`, prompt)).text()).split('\n');
    const reply = { role: 'assistant', text: '', ...JSON.parse(line!) };
    const messages = [...prompt.messages, reply, { role: 'tool', toolCallId: 't1', text: 'None.' }];
    await (await send('POST', `${id}/chat`, { ...prompt, messages })).text();
    expect(bodies[1]!.messages.at(-2)).toEqual({ role: 'assistant', ...expected });
    expect(bodies[1]!.max_tokens).toBe(id === 'anthropic' ? 32_000 : undefined);
  });
});

describe('an answer', () => {
  beforeAll(() => connectProvider(engine, 'anthropic', { baseUrl: model.url }));

  it('streams, and stopping it ends the call', async () => {
    const gate = createGate();
    model.play(() => ({ text: 'First words, and then the rest.', gate }));
    const stop = new AbortController();
    const response = await send('POST', 'anthropic/chat', promptOf('Why?'), engine, stop.signal);
    const { value } = await response.body!.getReader().read();
    expect(Buffer.from(value!).toString()).toContain('"text":"Fir');
    stop.abort();
    await until('the call is cut', () => model.exchanges[0]?.cutShort);
    gate.release();
  });

  it.each([
    [{ text: 'Half of it', reset: true }, /./],
    [{ text: 'Half', error: { status: 200, message: 'Overloaded' } }, /^Overloaded$/],
    [{ error: { status: 401, message: `Bad key ${CHAT_KEY}` } }, /401: Bad key \[the key\]$/],
  ])('says that it failed: %j', async (reply, error) => {
    model.play(() => reply);
    const { last } = await chat('anthropic');
    expect(last).toEqual({ type: 'error', error: expect.stringMatching(error) });
  });

  it('is asked for with credential-shaped strings masked', async () => {
    const token = `ghp_${'aB3dE5fG7h'.repeat(4).slice(0, 36)}`;
    await chat('anthropic', `Why did ${token} leak?`);
    expect(model.generations[0]!.request.lastUserText).toBe(`Why did ghp_${'*'.repeat(36)} leak?`);
  });
});

describe('a key', () => {
  beforeEach(() => connectProvider(engine, 'openai', { baseUrl: model.url }));

  it('is in no answer of the API, and in no file as it is', async () => {
    const settings = await engine.api<ChatSettings>('/api/assistant');
    expect(settings.providers.find(({ id }) => id === 'openai')?.hasKey).toBe(true);
    expect(JSON.stringify(settings)).not.toContain(CHAT_KEY);
    const entries = readdirSync(engine.dataDir, { recursive: true, withFileTypes: true });
    for (const { parentPath, name } of entries.filter((entry) => entry.isFile())) {
      expect(readFileSync(path.join(parentPath, name)).includes(CHAT_KEY), name).toBe(false);
    }
    for (const name of ['assistant.sealed', 'assistant.key']) {
      expect(statSync(path.join(engine.dataDir, name)).mode & 0o777).toBe(0o600);
    }
  });

  it('goes to no other server, by a new address or by a redirect', async () => {
    const seen: unknown[] = [];
    const other = await serve((request, response) => {
      seen.push(request.headers.authorization);
      response.writeHead(307, { location: `${model.url}/models` }).end();
    });
    const moved = await send('POST', 'openai/models', { baseUrl: other });
    expect(await moved.text()).toContain('goes only to the server that it was given for');
    await connectProvider(engine, 'ollama', { baseUrl: model.url });
    const asked = model.exchanges.length;
    const redirected = await send('POST', 'ollama/models', { baseUrl: other });
    expect(await redirected.text()).toContain('A redirect is not followed');
    expect(seen).toEqual([undefined]);
    expect(model.exchanges).toHaveLength(asked);
  });

  it('stays when only the model changes, and goes when it is disconnected', async () => {
    await send('PUT', 'openai', { model: 'scripted-large' });
    await chat('openai');
    expect(model.generations[0]!.request.headers.authorization).toBe(`Bearer ${CHAT_KEY}`);

    const after = (await (await send('DELETE', 'openai', {})).json()) as ChatSettings;
    expect(after.active).toBeNull();
    expect(after.providers.find(({ id }) => id === 'openai')).toMatchObject({ hasKey: false });
    expect((await send('POST', 'openai/chat', promptOf('Why?'))).status).toBe(400);
  });

  it('is reported lost when its file is damaged, and can be entered again', async () => {
    const file = path.join(engine.dataDir, 'assistant.sealed');
    const sealed = readFileSync(file);
    sealed[20]! ^= 1;
    writeFileSync(file, sealed);
    const settings = await engine.api<ChatSettings>('/api/assistant');
    expect(settings).toMatchObject({ active: null, problem: expect.stringContaining('damaged') });
    const mended = await connectProvider(engine, 'openai', { baseUrl: model.url });
    expect(mended).toMatchObject({ active: 'openai', problem: null });
  });
});

describe('an engine that others use', () => {
  it('calls no model when it is read-only', async () => {
    const readOnly = await startTestEngine({ args: ['--read-only'] });
    onTestFinished(async () => void (await readOnly.stop()));
    expect(await readOnly.api('/api/assistant')).toMatchObject({ readOnly: true, active: null });
    const listed = await send('POST', 'custom/models', { baseUrl: model.url }, readOnly);
    expect([listed.status, model.exchanges]).toEqual([403, []]);
  });

  it('reaches only its configured upstreams when it is shared', async () => {
    const config = { allowedHosts: ['traces.test'], accessToken: 'made-up-access-token-0123' };
    const shared = await startTestEngine({ upstream: model.url, config });
    onTestFinished(async () => void (await shared.stop()));
    const list = (baseUrl: string) => send('POST', 'custom/models', { baseUrl }, shared);
    expect([(await list(`${model.url}/other`)).status, model.exchanges]).toEqual([403, []]);
    expect((await list(`${model.url}/v1`)).status).toBe(200);
  });
});
