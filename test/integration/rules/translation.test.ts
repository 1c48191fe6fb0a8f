import { createServer, type RequestListener } from 'node:http';
import { gzipSync } from 'node:zlib';
import { beforeEach, expect, test } from 'vitest';
import { ANTHROPIC_KEY } from '../../support/agents';
import { listenForTest, startUpstream } from '../../support/relay/servers';
import { RuleBench, SONNET } from '../../support/rules';
import { officialSdks } from '../../support/sdk-readers';

const KEY = 'sk-made-up-routed-key-0123456789';
const bench = new RuleBench({ env: { TRACEPANE_ROUTE_KEY: KEY } });
const ROUTE = { provider: 'openai', model: 'gpt-4o' };
const LONG_NAME = `mcp__${'server'.repeat(10)}__search`;
const IMAGE = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
const IMAGE_PART = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } };
const REQUEST = { model: SONNET, max_tokens: 1000, messages: [{ role: 'user', content: 'Hello' }] };

function messages() {
  const headers = {
    'x-claude-code-session-id': bench.session,
    'x-claude-code-agent-id': 'a1',
    'x-claude-code-agent-type': 'Explore',
  };
  return officialSdks(bench.engine, headers).anthropic.messages;
}

const streamed = (request: object = REQUEST) => messages().stream(request).finalMessage();
const whole = (request: object = REQUEST) => messages().create(request);

async function routeTo(listener: RequestListener): Promise<void> {
  const { url } = await listenForTest(createServer(listener));
  await bench.setRules({ subagentRoutes: { Explore: { ...ROUTE, baseUrl: `${url}/v1` } } });
}

function chunks(...choices: object[]): string {
  return choices
    .map((choice) => `data: ${JSON.stringify({ id: 'c', choices: [choice] })}\n\n`)
    .join('');
}

beforeEach(() => {
  const upstreams = { openai: { apiKeyFrom: 'env:TRACEPANE_ROUTE_KEY' } };
  return bench.setRules({ subagentRoutes: { Explore: ROUTE }, upstreams });
});

test('a request is translated, and carries nothing of the Anthropic account', async () => {
  const schema = { $schema: 'x', type: 'object', properties: { paths: { type: 'array' } } };
  await streamed({
    ...REQUEST,
    metadata: { user_id: 'account' },
    system: [
      { type: 'text', text: 'x-anthropic-billing-header: cc_version=2' },
      { type: 'text', text: 'Be brief.', cache_control: { type: 'ephemeral' } },
    ],
    tools: [
      { name: 'Read', description: 'Reads', input_schema: schema },
      { type: 'web_search_20250305', name: 'web_search' },
    ],
    tool_choice: { type: 'any' },
    stop_sequences: ['END'],
    messages: [
      { role: 'user', content: [{ type: 'text', text: 'What is this?' }, IMAGE] },
      {
        role: 'assistant',
        content: [
          { type: 'thinking', thinking: 'Hm', signature: 'from-anthropic' },
          { type: 'tool_use', id: 't1', name: 'Read', input: { paths: ['a'] } },
          { type: 'tool_use', id: 't2', name: 'Read', input: {} },
        ],
      },
      {
        role: 'user',
        content: [
          { type: 'tool_result', tool_use_id: 't1', content: [IMAGE] },
          { type: 'tool_result', tool_use_id: 't2', content: 'No path.', is_error: true },
        ],
      },
      { role: 'system', content: 'Hurry.' },
    ],
  });

  const { url, headers, body } = bench.model.exchanges[0]!;
  expect(url).toBe('/v1/chat/completions');
  expect(Object.keys(headers).sort()).toEqual([
    'authorization',
    'connection',
    'content-length',
    'content-type',
    'host',
    'user-agent',
  ]);
  expect(headers.authorization).toBe(`Bearer ${KEY}`);
  const called = (id: string, input: string) => ({
    id,
    type: 'function',
    function: { name: 'Read', arguments: input },
  });
  const parameters = { type: 'object', properties: { paths: { type: 'array', items: {} } } };
  expect(JSON.parse(body)).toEqual({
    model: 'gpt-4o',
    max_completion_tokens: 1000,
    stop: ['END'],
    stream: true,
    stream_options: { include_usage: true },
    tools: [{ type: 'function', function: { name: 'Read', description: 'Reads', parameters } }],
    tool_choice: 'required',
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: [{ type: 'text', text: 'What is this?' }, IMAGE_PART] },
      {
        role: 'assistant',
        content: null,
        tool_calls: [called('t1', '{"paths":["a"]}'), called('t2', '{}')],
      },
      { role: 'tool', tool_call_id: 't1', content: 'The result is attached below.' },
      { role: 'tool', tool_call_id: 't2', content: 'Error: No path.' },
      { role: 'user', content: [IMAGE_PART, { type: 'text', text: 'Hurry.' }] },
    ],
  });
});

test.each([
  ['a stream', streamed],
  ['JSON', whole],
])('the official SDK reads %s with tools and usage, priced by the routed model', async (_, ask) => {
  const usage = {
    input: 1_000_000,
    cacheRead: 2_000_000,
    cacheWrite: 0,
    output: 100_000,
    reasoning: 0,
  };
  bench.model.play(({ tools: [name = ''] }) => {
    const toolCalls = [1, 2].map((page) => ({ id: `call_${page}`, name, input: { page } }));
    return { thinking: 'Hm', text: 'Searching – twice.', toolCalls, usage };
  });
  const message = await ask({
    ...REQUEST,
    tools: [{ name: LONG_NAME, input_schema: { type: 'object' } }],
  });

  expect(bench.model.generations[0]!.request.tools[0]).toHaveLength(64);
  expect(message).toMatchObject({
    model: SONNET,
    stop_reason: 'tool_use',
    usage: { input_tokens: 1_000_000, cache_read_input_tokens: 2_000_000, output_tokens: 100_000 },
    content: [
      { type: 'thinking', thinking: 'Hm' },
      { type: 'text', text: 'Searching – twice.' },
      { type: 'tool_use', id: 'call_1', name: LONG_NAME, input: { page: 1 } },
      { type: 'tool_use', id: 'call_2', name: LONG_NAME, input: { page: 2 } },
    ],
  });
  const { call, forwarded } = await bench.lastCall();
  expect(call).toMatchObject({
    model: 'gpt-4o',
    outcome: 'ok',
    costUsd: expect.closeTo(2.5 + 2.5 + 1),
  });
  expect(forwarded!.url).toBe(`${bench.model.url}/v1/chat/completions`);

  await ask({
    ...REQUEST,
    messages: [...REQUEST.messages, { role: 'assistant', content: message.content }],
  });
  expect(bench.model.generations[1]!.request.body.messages).toMatchObject([
    {},
    { reasoning_content: 'Hm' },
  ]);
});

test.each([
  ['stop', 'end_turn'],
  ['length', 'max_tokens'],
  ['content_filter', 'refusal'],
])(
  '%s becomes %s, and usage that was not sent stays unknown',
  async (finish_reason, stop_reason) => {
    const body = gzipSync(chunks({ delta: { content: 'Hi' } }, { delta: {}, finish_reason }));
    await routeTo((_, response) => response.setHeader('content-encoding', 'gzip').end(body));
    expect(await streamed()).toMatchObject({ stop_reason, content: [{ text: 'Hi' }] });
    expect((await bench.lastCall()).call).toMatchObject({ usage: null, costUsd: null });
  },
);

test('interleaved tool calls are put together, and bad arguments are kept', async () => {
  const piece = (index: number, fields: object, id?: string) => ({
    delta: { tool_calls: [{ index, id, function: fields }] },
  });
  const body = chunks(
    piece(0, { name: 'Read', arguments: '{"a"' }, 'one'),
    piece(1, { name: 'Bash', arguments: 'ls' }, 'two'),
    piece(0, { arguments: ':1}' }),
    { delta: {}, finish_reason: 'stop' },
  );
  await routeTo((_, response) => response.end(body));
  expect(await streamed()).toMatchObject({
    stop_reason: 'tool_use',
    content: [
      { id: 'one', input: { a: 1 } },
      { id: 'two', input: { raw: 'ls' } },
    ],
  });
});

const READ = { name: 'Read', input_schema: { type: 'object' } };

/** Asks with a tool, and returns the reply and the tool's result as an agent does. */
async function twoSteps(ask: typeof streamed | typeof whole) {
  const first = await ask({ ...REQUEST, tools: [READ] });
  const results = first.content
    .filter(({ type }) => type === 'tool_use')
    .map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: 'Rust.' }));
  const steps = [
    { role: 'assistant', content: first.content },
    { role: 'user', content: results },
  ];
  return ask({ ...REQUEST, tools: [READ], messages: [...REQUEST.messages, ...steps] });
}

test.each([
  ['gpt-5.5', undefined],
  ['gpt-5.6-luna', 'none'],
  ['openai/gpt-6-sol', 'none'],
  ['gpt-35-turbo', undefined],
])('%s gets tools with a reasoning_effort of %s', async (model, effort) => {
  await bench.setRules({ subagentRoutes: { Explore: { ...ROUTE, model } } });
  await whole({ ...REQUEST, tools: [READ] });
  await whole();
  const efforts = bench.model.generations.map(({ request }) => request.body.reasoning_effort);
  expect(efforts).toEqual([effort, undefined]);
});

test.each([
  ['streamed', streamed],
  ['whole', whole],
])('a model that cannot turn reasoning off gets its tools by Responses, %s', async (name, ask) => {
  await bench.setRules({
    subagentRoutes: { Explore: { ...ROUTE, model: `gpt-6-astra-${name}` } },
    upstreams: { openai: { apiKeyFrom: 'env:TRACEPANE_ROUTE_KEY' } },
  });
  const refusal = { status: 400, message: "'reasoning_effort' does not support 'none'." };
  const usage = { input: 70, cacheRead: 30, cacheWrite: 0, output: 9 };
  bench.model.play(({ dialect, toolResults: [result] }) => {
    if (dialect === 'openai-chat') return { error: refusal };
    if (result) return { text: `I read: ${result.text}`, usage };
    return { thinking: 'Hm', toolCalls: [{ name: 'Read', input: { path: 'a' } }] };
  });

  expect(await twoSteps(ask)).toMatchObject({
    content: [{ type: 'text', text: 'I read: Rust.' }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 70, cache_read_input_tokens: 30, output_tokens: 9 },
  });
  const { exchanges } = bench.model;
  expect(exchanges.map(({ url }) => url)).toEqual([
    '/v1/chat/completions',
    '/v1/responses',
    '/v1/responses',
  ]);
  expect(exchanges[1]!.headers.authorization).toBe(`Bearer ${KEY}`);
  expect(JSON.parse(exchanges[2]!.body)).toMatchObject({
    store: false,
    tools: [{ type: 'function', name: 'Read', strict: false }],
    input: [
      { role: 'user', content: 'Hello' },
      { type: 'reasoning', encrypted_content: expect.any(String) },
      { type: 'function_call', name: 'Read', arguments: '{"path":"a"}' },
      { type: 'function_call_output', output: 'Rust.' },
    ],
  });
});

const SIGNED = { extra_content: { google: { thought_signature: 'c2lnbmVk' } } };
const DETAILS = { reasoning_details: [{ type: 'reasoning.encrypted', id: 'one', data: 'c2ln' }] };
const LOST = {
  extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } },
};

test.each([
  ['Google sends', streamed, {}, SIGNED, SIGNED],
  ['Google sends whole', whole, {}, SIGNED, SIGNED],
  ['OpenRouter sends', streamed, DETAILS, {}, {}],
  ['never came', whole, {}, {}, LOST],
])('Gemini gets back a signature that %s', async (_, ask, onMessage, onCall, returned) => {
  const call = (id: string) => ({
    id,
    type: 'function',
    function: { name: 'Read', arguments: '{}' },
  });
  const message = { ...onMessage, tool_calls: [{ ...call('one'), ...onCall }, call('two')] };
  const { url, received } = await startUpstream(({ response }) => {
    const body = JSON.stringify({ choices: [{ message }] });
    response.end(ask === whole ? body : chunks({ delta: message, finish_reason: 'stop' }));
  });
  const route = { ...ROUTE, model: 'gemini-3.1-pro-preview', baseUrl: `${url}/v1beta/openai` };
  await bench.setRules({ subagentRoutes: { Explore: route } });
  await twoSteps(ask);

  expect(received[1]!.request.url).toBe('/v1beta/openai/chat/completions');
  expect(JSON.parse(String(received[1]!.body)).messages[1]).toEqual({
    role: 'assistant',
    content: null,
    ...onMessage,
    tool_calls: [{ ...call('one'), ...returned }, call('two')],
  });
});

test("errors keep their status and take Anthropic's shape", async () => {
  bench.model.play(() => ({
    error: { status: 429, message: 'Slow down.' },
    headers: { 'retry-after': '7' },
  }));
  const error = await streamed().catch((thrown: unknown) => thrown);
  expect(error).toMatchObject({
    status: 429,
    error: { type: 'error', error: { type: 'rate_limit_error' } },
  });
  expect([error.message, error.headers.get('retry-after')]).toEqual([
    expect.stringContaining('Slow down.'),
    '7',
  ]);

  bench.model.play(() => ({ text: 'Half', error: { status: 200, message: 'Broke midway.' } }));
  await expect(streamed()).rejects.toThrow('Broke midway.');
  await routeTo((_, response) => response.end(chunks({ delta: { content: 'Half' } })));
  await expect(streamed()).rejects.toThrow('The stream ended before the reply did.');
});

test('a redirect by the other host is not passed on, so the credential cannot follow it', async () => {
  const seen: string[] = [];
  await routeTo((request, response) => {
    seen.push(request.rawHeaders.join());
    response.writeHead(307, { location: `http://${request.headers.host}/again` }).end();
  });
  await expect(whole()).rejects.toMatchObject({ status: 502 });
  expect(seen).toEqual([expect.not.stringContaining(ANTHROPIC_KEY)]);
  expect(seen[0]).not.toContain(KEY);
});
