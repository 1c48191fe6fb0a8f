import { describe, expect, it } from 'vitest';
import { promptTokens } from '../../../src/model/usage';
import { streamedReply, wholeReply } from '../../support/dialects';

const start = (usage: object = { input_tokens: 5, output_tokens: 1 }) => ({
  type: 'message_start',
  message: { id: 'msg_1', model: 'claude-opus-5', content: [], usage },
});
const open = (index: number, block: object) => ({
  type: 'content_block_start',
  index,
  content_block: block,
});
const add = (index: number, delta: object) => ({ type: 'content_block_delta', index, delta });
const end = (usage: object, reason = 'end_turn') => ({
  type: 'message_delta',
  delta: { stop_reason: reason },
  usage,
});

const stream = (...events: object[]) => streamedReply('anthropic', events);
const meter = (usage: object, content: object[] = []) =>
  wholeReply('anthropic', { content, usage }).metering!;

describe('a stream', () => {
  const events = [
    start(),
    { type: 'ping' },
    open(0, { type: 'thinking', thinking: '' }),
    add(0, { type: 'thinking_delta', thinking: 'Hm' }),
    open(1, { type: 'text', text: '' }),
    add(1, { type: 'text_delta', text: 'Read' }),
    add(1, { type: 'text_delta', text: 'ing' }),
    open(2, { type: 'tool_use', id: 't1', name: 'Read', input: {} }),
    add(2, { type: 'input_json_delta', partial_json: '{"path":' }),
    add(2, { type: 'input_json_delta', partial_json: '"a.ts"}' }),
    end({ output_tokens: 30 }, 'tool_use'),
    { type: 'message_stop' },
  ];

  it('gives its thinking, text and tool use', () => {
    expect(stream(...events)).toMatchObject({
      id: 'msg_1',
      model: 'claude-opus-5',
      stopReason: 'tool_use',
      finished: true,
      blocks: [
        { type: 'reasoning', text: 'Hm' },
        { type: 'text', text: 'Reading' },
        { type: 'tool-use', id: 't1', name: 'Read', input: { path: 'a.ts' }, runBy: 'client' },
      ],
    });
  });

  it('times its first generated content, not its metadata or an empty block', () => {
    expect(stream(...events).firstContentMs).toBe(40);
    expect(stream(...events.slice(0, 3)).firstContentMs).toBeNull();
  });

  it('gives what had arrived when it was cut', () => {
    const reply = stream(...events.slice(0, 9));
    expect(reply).toMatchObject({ finished: false, metering: { usage: { input: 5, output: 1 } } });
    expect(reply.blocks.at(-1)).toMatchObject({ name: 'Read', input: '{"path":' });
  });

  it('reports an error event', () => {
    const error = { type: 'overloaded_error', message: 'Busy' };
    expect(stream(start(), { type: 'error', error })).toMatchObject({ error, finished: false });
  });

  it("builds up the server's summary of a compaction", () => {
    const { blocks } = stream(
      open(0, { type: 'compaction', content: null }),
      add(0, { type: 'compaction_delta', content: 'So far' }),
    );
    expect(blocks).toMatchObject([{ wireType: 'compaction', raw: { content: 'So far' } }]);
  });
});

describe('usage', () => {
  it('counts cache reads beside the input', () => {
    const { usage, contextTokens } = meter({ input_tokens: 100, cache_read_input_tokens: 900 });
    expect([usage.input, promptTokens(usage), contextTokens]).toEqual([100, 1000, 1000]);
  });

  it.each([
    ['a repeated count once', { cache_read_input_tokens: 900 }, { input: 0, cacheRead: 900 }],
    ['a count that only the end gives', { input_tokens: 10 }, { input: 10, cacheRead: 900 }],
    ['a null as no news', { cache_read_input_tokens: null }, { cacheRead: 900 }],
    ['a zero as a value', { input_tokens: 9, cache_read_input_tokens: 0 }, { cacheRead: 0 }],
    [
      'a prompt of nothing as a placeholder',
      { input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 7 },
      { cacheRead: 900, output: 7 },
    ],
  ])('takes %s', (_name, later, expected) => {
    const reply = stream(start({ input_tokens: 0, cache_read_input_tokens: 900 }), end(later));
    expect(reply.metering?.usage).toMatchObject(expected);
  });

  it('keeps what only the first event says', () => {
    const first = {
      input_tokens: 1,
      cache_creation_input_tokens: 50,
      cache_creation: { ephemeral_1h_input_tokens: 30, ephemeral_5m_input_tokens: 20 },
      speed: 'fast',
      inference_geo: 'us',
    };
    expect(stream(start(first), end({ output_tokens: 9 })).metering).toMatchObject({
      passes: [{ usage: { cacheWrite: 50, output: 9 }, cacheWrite1h: 30 }],
      speed: 'fast',
      region: 'us',
    });
  });

  it('adds compaction and advisor passes, and sizes the context by the last answer', () => {
    const iterations = [
      { type: 'compaction', input_tokens: 5000, output_tokens: 300 },
      { type: 'message', input_tokens: 400, output_tokens: 10 },
      { type: 'advisor_message', model: 'claude-fable-5', input_tokens: 700, output_tokens: 50 },
      { type: 'message', input_tokens: 500, output_tokens: 20 },
    ];
    const metering = meter({ input_tokens: 900, output_tokens: 30, iterations });
    expect(metering).toMatchObject({ usage: { input: 6600, output: 380 }, contextTokens: 500 });
    expect(metering.passes[2]).toMatchObject({ kind: 'advisor', model: 'claude-fable-5' });
  });

  it('keeps the top-level counts when the iterations list only an advisor', () => {
    const iterations = [{ type: 'advisor_message', input_tokens: 700, output_tokens: 50 }];
    const { usage } = meter({ input_tokens: 900, output_tokens: 30, iterations });
    expect(usage).toMatchObject({ input: 1600, output: 80 });
  });

  it('has no context size when a server tool made the input a sum', () => {
    const usage = { input_tokens: 12_000, server_tool_use: { web_search_requests: 2 } };
    expect(meter(usage)).toMatchObject({ contextTokens: null, webSearches: 2 });
  });

  it('marks a refusal as unbilled only before any output', () => {
    const refusal = end({ output_tokens: 0 }, 'refusal');
    expect(stream(start(), refusal).metering?.unbilled).toBe(true);
    const spoke = open(0, { type: 'text', text: 'Well' });
    expect(stream(start(), spoke, refusal).metering?.unbilled).toBeUndefined();
  });

  it('is unknown when none is sent', () => {
    expect(wholeReply('anthropic', { content: [] }).metering).toBeNull();
  });
});

it('reads a server tool and its failure', () => {
  const content = [
    { type: 'server_tool_use', id: 's1', name: 'web_search', input: { query: 'q' } },
    {
      type: 'web_search_tool_result',
      tool_use_id: 's1',
      content: { type: 'web_search_tool_result_error' },
    },
  ];
  expect(wholeReply('anthropic', { content }).blocks).toMatchObject([
    { type: 'tool-use', runBy: 'server' },
    { type: 'tool-result', toolUseId: 's1', isError: true },
  ]);
});
