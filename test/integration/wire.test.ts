import { afterAll, beforeAll, expect, test } from 'vitest';
import type { CallDetail, CallList } from '../../src/model/api';
import { sse } from '../support/dialects';
import { startTestEngine, type TestEngine } from '../support/engine';
import { startModelServer } from '../support/model-server';
import { detailsOf, type WireExchange } from '../support/wire-calls';

const GATEWAY = 'https://gateway.example.com';
const LOGIN = { 'chatgpt-account-id': 'made-up' };
const PROFILE = 'arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Aapplication-inference-profile%2Fa1';
const usd = (amount: number) => expect.closeTo(amount, 9);
const messages = [{ role: 'user', content: 'When is high tide?' }];
const stream = (...events: object[]) => events.map(sse).join('');

function message(asked: string, reply: object, url = `${GATEWAY}/v1/messages`): WireExchange {
  const usage = { input_tokens: 10_000, output_tokens: 100 };
  const content = [{ type: 'text', text: 'At six.' }];
  const response = { id: 'msg_1', model: asked, content, stop_reason: 'end_turn', usage, ...reply };
  return { url, request: { model: asked, messages }, response };
}

function chat(model: string, response: object | string): WireExchange {
  const choices = [{ message: { content: 'At six.' }, finish_reason: 'stop' }];
  const whole = typeof response === 'string' ? response : { id: 'c1', model, choices, ...response };
  return { url: `${GATEWAY}/v1/chat/completions`, request: { model, messages }, response: whole };
}

function responses(request: object, reply: object, headers = {}): WireExchange {
  const usage = { input_tokens: 10_000, output_tokens: 100 };
  return {
    url: `${GATEWAY}/v1/responses`,
    headers,
    request: { model: 'gpt-6.3-astra', input: 'When is high tide?', ...request },
    response: { id: 'r1', status: 'completed', output: [], usage, ...reply },
  };
}

function gemini(model: string, candidate: object, usageMetadata: object): WireExchange {
  const url = `https://generativelanguage.googleapis.com/v1beta/models/${model}:generateContent`;
  return { url, request: { contents: [] }, response: { candidates: [candidate], usageMetadata } };
}

const toolPiece = (piece: object) => ({
  choices: [{ delta: { tool_calls: [{ index: 0, id: 'call_0', function: piece }] } }],
});
const chatUsage = (prompt_tokens_details: object) => ({
  usage: { prompt_tokens: 10_000, completion_tokens: 100, prompt_tokens_details },
});
const attempt = (type: string, model: string, output_tokens: number) => ({
  type,
  model,
  input_tokens: 10_000,
  output_tokens,
});
const handover = {
  type: 'fallback',
  from: { model: 'claude-fable-5' },
  to: { model: 'claude-opus-5' },
};

const EXAMPLES: [name: string, exchange: WireExchange, call: object][] = [
  [
    'a cheaper model that answered is the one priced',
    message('claude-opus-5', { model: 'claude-haiku-4-5' }),
    { model: 'claude-haiku-4-5', costUsd: usd(0.0105) },
  ],
  [
    'an unknown model that answered does not borrow the price of the one asked for',
    message('claude-opus-5', { model: 'house-70' }),
    { model: 'house-70', costUsd: null },
  ],
  [
    'a snapshot of the model asked for keeps its name',
    message('claude-haiku-4-5', { model: 'claude-haiku-4-5-20251001' }),
    { model: 'claude-haiku-4-5', costUsd: usd(0.0105) },
  ],
  [
    'an alias that the user priced keeps that price',
    message('team-default', { model: 'claude-opus-5' }),
    { model: 'team-default', costUsd: usd(0.0105) },
  ],
  [
    "Bedrock's regional id keeps its premium",
    {
      ...message(
        'claude-opus-5',
        {},
        'https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-opus-5/invoke',
      ),
      request: { messages },
    },
    { model: 'us.anthropic.claude-opus-5', costUsd: usd(0.05775), partial: false },
  ],
  [
    'an application profile costs at least the global rate of the model behind it',
    {
      ...message(
        'claude-opus-5',
        {},
        `https://bedrock-runtime.us-east-1.amazonaws.com/model/${PROFILE}/invoke`,
      ),
      request: { messages },
    },
    { model: 'claude-opus-5', costUsd: usd(0.0525), partial: true },
  ],
  [
    'a chat stream with no ending fails',
    chat('gpt-5.4', stream({ choices: [{ delta: { content: 'At' } }] })),
    { outcome: 'error', error: 'The reply had no ending.' },
  ],
  [
    "another format's ending is none",
    {
      ...message('claude-opus-5', {}),
      response: `${stream({ type: 'message_start', message: { id: 'm' } })}data: [DONE]\n\n`,
    },
    { outcome: 'error' },
  ],
  [
    "a gateway's page with status 200 fails",
    chat('gpt-5.4', '<html>Sign in</html>'),
    { outcome: 'error' },
  ],
  [
    'a complaint with status 200 fails in its own words',
    chat('gpt-5.4', '{"code":1302,"message":"Too many requests."}'),
    { outcome: 'error', error: 'Too many requests.' },
  ],
  [
    'a finish reason of error fails',
    chat('gpt-5.4', { choices: [{ message: { content: 'At' }, finish_reason: 'error' }] }),
    { outcome: 'error' },
  ],
  [
    'a limit is no failure',
    chat('gpt-5.4', { choices: [{ message: { content: 'At' }, finish_reason: 'length' }] }),
    { outcome: 'ok' },
  ],
  [
    'a doubtful finish reason fails where nothing came',
    gemini('gemini-2.5-pro', { finishReason: 'UNEXPECTED_TOOL_CALL' }, { promptTokenCount: 9 }),
    { outcome: 'error' },
  ],
  [
    'zeros beside text are unknown usage',
    chat('gpt-5.4', { usage: { prompt_tokens: 0, completion_tokens: 0 } }),
    { usage: null, costUsd: null },
  ],
  [
    'zeros after a real count replace nothing',
    chat(
      'gpt-5.4',
      stream(chatUsage({ cached_tokens: 4000 }), {
        choices: [{ finish_reason: 'stop' }],
        usage: {
          prompt_tokens: 0,
          completion_tokens: 0,
          prompt_tokens_details: { cached_tokens: 0 },
        },
      }),
    ),
    { usage: { input: 6000, cacheRead: 4000, output: 100 } },
  ],
  [
    'a prompt of no tokens makes a lower bound',
    message('claude-opus-5', { usage: { input_tokens: 0, output_tokens: 100 } }),
    { costUsd: usd(0.0025), partial: true, contextTokens: null },
  ],
  [
    'tokens both written and read count once',
    chat('gemini-2.5-pro', chatUsage({ cached_tokens: 9900, cache_write_tokens: 6000 })),
    { usage: { input: 100, cacheRead: 3900, cacheWrite: 6000 }, contextTokens: 10_000 },
  ],
  [
    'a cache that only the total counts is no output',
    chat('claude-opus-5', {
      usage: {
        prompt_tokens: 900,
        completion_tokens: 10,
        total_tokens: 1410,
        cache_read_input_tokens: 500,
      },
    }),
    { usage: { input: 900, cacheRead: 500, output: 10 } },
  ],
  [
    'an hour of cache in Chat has its own rate',
    chat(
      'claude-opus-5',
      chatUsage({
        cache_creation_input_tokens: 10_000,
        cache_creation: { ephemeral_1h_input_tokens: 10_000 },
      }),
    ),
    { usage: { input: 0, cacheWrite: 10_000 }, costUsd: usd(0.1025) },
  ],
  [
    'a refusal in a billed category costs its prompt',
    message('claude-fable-5', {
      content: [],
      stop_reason: 'refusal',
      stop_details: { category: 'reasoning_extraction' },
      usage: { input_tokens: 10_000, output_tokens: 0 },
    }),
    { costUsd: usd(0.1) },
  ],
  [
    'a declined attempt in a stream is free, and the model that took over is named',
    {
      ...message('claude-fable-5', {}),
      response: stream(
        { type: 'message_start', message: { id: 'm', model: 'claude-fable-5' } },
        {
          type: 'content_block_start',
          index: 0,
          content_block: { ...handover, trigger: { category: 'cyber' } },
        },
        {
          type: 'message_delta',
          delta: { stop_reason: 'end_turn' },
          usage: {
            input_tokens: 10_000,
            output_tokens: 100,
            iterations: [
              attempt('message', 'claude-fable-5', 0),
              attempt('fallback_message', 'claude-opus-5', 100),
            ],
          },
        },
      ),
    },
    { model: 'claude-opus-5', costUsd: usd(0.0525) },
  ],
  [
    'a stated cost wins in Chat too',
    chat('grok-4.3', { usage: { prompt_tokens: 9, completion_tokens: 1, cost_in_usd_ticks: 5e7 } }),
    { costUsd: usd(0.005) },
  ],
  [
    'audio has its own rates, cached or not',
    gemini(
      'gemini-2.5-flash',
      { finishReason: 'STOP' },
      {
        promptTokenCount: 30_000,
        cachedContentTokenCount: 10_000,
        promptTokensDetails: [{ modality: 'AUDIO', tokenCount: 20_000 }],
        cacheTokensDetails: [{ modality: 'AUDIO', tokenCount: 10_000 }],
      },
    ),
    { costUsd: usd(0.003 + 0.01 + 0.001), partial: false },
  ],
  [
    'a tool that the server ran is not for the client',
    responses(
      { model: 'grok-4.3', tools: [{ type: 'web_search' }, { type: 'function', name: 'tide' }] },
      {
        output: [
          { type: 'function_call', name: 'browse_page' },
          { type: 'function_call', name: 'tide' },
        ],
        usage: { input_tokens: 9, num_server_side_tools_used: 1 },
      },
    ),
    { toolNames: ['tide'] },
  ],
  [
    'the fee of a hosted tool makes a lower bound',
    responses({}, { output: [{ type: 'code_interpreter_call', id: 'ci' }] }),
    { partial: true },
  ],
  [
    'two calls of one tool that share an id stay two',
    chat(
      'gpt-5.4',
      stream(
        toolPiece({ name: 'tide', arguments: '{"day":1}' }),
        toolPiece({ name: 'tide', arguments: '' }),
        toolPiece({ arguments: '{"day":' }),
        toolPiece({ name: 'tide', arguments: '2}' }),
        { choices: [{ finish_reason: 'tool_calls' }] },
      ),
    ),
    { toolNames: ['tide', 'tide'] },
  ],
  [
    "Codex's default model has a price",
    responses({}, {}, LOGIN),
    { costUsd: usd(0.084), partial: false },
  ],
  [
    'fast mode on a login is a lower bound',
    responses({ service_tier: 'priority' }, { service_tier: 'default' }, LOGIN),
    { costUsd: usd(0.084), partial: true },
  ],
  [
    'a tier that is not named in the reply is a lower bound',
    responses({ service_tier: 'flex' }, {}),
    { costUsd: usd(0.042), partial: true },
  ],
  [
    'with a key, the tier that is named is believed',
    responses({ service_tier: 'priority' }, { service_tier: 'priority' }),
    { costUsd: usd(0.168), partial: false },
  ],
];

let engine: TestEngine;
let details: CallDetail[];

beforeAll(async () => {
  const pricing = { priceAs: { 'team-default': 'claude-haiku-4-5' } };
  engine = await startTestEngine({ config: { pricing } });
  details = await detailsOf(
    engine,
    EXAMPLES.map(([, exchange]) => exchange),
  );
});
afterAll(() => engine.stop());

test.each(EXAMPLES.map(([name, , call], index) => [name, index, call] as const))(
  '%s',
  (_name, index, call) => {
    expect(details[index]?.call).toMatchObject(call);
  },
);

test("Bedrock's stream passes, is read, and reads back byte for byte", async () => {
  const usage = { input: 10_000, cacheRead: 0, cacheWrite: 0, output: 100 };
  const server = await startModelServer(() => ({ text: 'At six.', usage }));
  const path = '/model/us.anthropic.claude-opus-5/invoke-with-response-stream';
  const answer = await fetch(`${engine.baseUrl('anthropic')}/${server.url}${path}`, {
    method: 'POST',
    body: JSON.stringify({ messages }),
  });
  const received = Buffer.from(await answer.arrayBuffer());
  await server.close();
  await engine.settled();

  const { calls } = await engine.api<CallList>('/api/calls?limit=1000');
  const call = calls.find(({ upstream }) => server.url.endsWith(upstream));
  expect(call).toMatchObject({ outcome: 'ok', preview: 'At six.', costUsd: usd(0.05775) });
  const stored = await engine.fetch(`/api/calls/${call?.id}/response`);
  expect(Buffer.from(await stored.arrayBuffer())).toEqual(received);
});
