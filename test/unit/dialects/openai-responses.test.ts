import { describe, expect, it } from 'vitest';
import { parsePrompt, parseReply } from '../../../src/dialects';
import type { JsonObject } from '../../../src/util/json';
import { arriving, streamedReply, wholeReply } from '../../support/dialects';

const USAGE = {
  input_tokens: 1000,
  input_tokens_details: { cached_tokens: 700, cache_write_tokens: 200 },
  output_tokens: 120,
  output_tokens_details: { reasoning_tokens: 100 },
};
const MESSAGE = {
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text: 'Hi' }],
};
const CALL = {
  type: 'function_call',
  call_id: 'c1',
  namespace: 'files',
  name: 'ls',
  arguments: '{}',
};
const CREATED = {
  type: 'response.created',
  response: { id: 'r1', status: 'in_progress', output: [] },
};

const parse = (body: JsonObject) => parsePrompt('openai-responses', body, '');
const stream = (...events: object[]) => streamedReply('openai-responses', events);
const done = (item: object) => ({ type: 'response.output_item.done', item });
const completed = (output: object[]) => ({
  type: 'response.completed',
  response: { id: 'r1', status: 'completed', output, usage: USAGE },
});

describe('a request', () => {
  it("takes its tools and system prompt from Codex's leading items", () => {
    const schema = { type: 'object', properties: { path: { type: 'string' } } };
    const members = [
      { type: 'function', name: 'ls', parameters: schema },
      { type: 'custom', name: 'exec' },
    ];
    const prompt = parse({
      instructions: 'Be brief.',
      tools: [{ type: 'web_search' }],
      input: [
        { type: 'additional_tools', tools: [{ type: 'namespace', name: 'files', tools: members }] },
        { type: 'message', role: 'developer', content: 'Rules' },
        { role: 'user', content: 'hi' },
        { role: 'developer', content: 'Hurry.' },
      ],
    });
    expect(prompt).toMatchObject({
      tools: [
        { name: 'web_search', runBy: 'server' },
        { name: 'ls', group: 'files', runBy: 'client', definition: { parameters: schema } },
        { name: 'exec', group: 'files', runBy: 'client' },
      ],
      system: [{ blocks: [{ text: 'Be brief.' }] }, { blocks: [{ text: 'Rules' }] }],
      messages: [{ role: 'user' }, { role: 'system' }],
    });
  });

  it('has one message for each item', () => {
    const input = [
      { type: 'reasoning', encrypted_content: 'x', summary: [] },
      CALL,
      { type: 'custom_tool_call', call_id: 'c2', name: 'exec', input: '42' },
      { type: 'function_call_output', call_id: 'c1', output: 'a.ts' },
      { type: 'agent_message', author: '/root', recipient: '/root/one', content: 'Look' },
      { type: 'compaction_trigger' },
    ];
    expect(parse({ input }).messages).toMatchObject([
      { role: 'assistant', blocks: [{ type: 'reasoning', text: '' }] },
      { role: 'assistant', blocks: [{ id: 'c1', name: 'ls', namespace: 'files', input: {} }] },
      { role: 'assistant', blocks: [{ id: 'c2', name: 'exec', input: '42', runBy: 'client' }] },
      { role: 'user', blocks: [{ toolUseId: 'c1', content: [{ text: 'a.ts' }], isError: false }] },
      { role: 'user', blocks: [{ raw: { author: '/root' } }, { text: 'Look', injected: true }] },
      { role: 'system', blocks: [{ wireType: 'compaction_trigger' }] },
    ]);
  });

  it('marks as injected the parts that Codex says the user did not type', () => {
    const item = {
      role: 'user',
      content: ['Rules', 'Fix it'].map((text) => ({ type: 'input_text', text })),
      internal_chat_message_metadata_passthrough: {
        content_item_kinds: ['agents_md.instructions', 'user.text'],
      },
    };
    expect(parse({ input: [item] }).messages[0]?.blocks).toEqual([
      { type: 'text', text: 'Rules', injected: true },
      { type: 'text', text: 'Fix it' },
    ]);
  });

  it.each([
    { type: 'apply_patch_call_output', status: 'failed' },
    {
      type: 'shell_call_output',
      output: [{ stderr: 'No', outcome: { type: 'exit', exit_code: 2 } }],
    },
    { type: 'shell_call_output', output: [{ stdout: '', outcome: { type: 'timeout' } }] },
  ])('shows the failure in %j', (item) => {
    expect(parse({ input: [item] }).messages[0]?.blocks).toMatchObject([{ isError: true }]);
  });

  it('names what it continues when the server holds the history', () => {
    const input = [{ role: 'developer', content: 'Hurry.' }];
    expect(parse({ type: 'response.create', previous_response_id: 'r1', input })).toMatchObject({
      previousResponseId: 'r1',
      stream: true,
      system: [],
      messages: [{ role: 'system' }],
    });
    expect(parse({ conversation: { id: 'conv_1' }, input: 'hi' })).toMatchObject({
      conversationId: 'conv_1',
      messages: [{ role: 'user', blocks: [{ text: 'hi' }] }],
    });
  });
});

describe('a reply', () => {
  const opening = {
    type: 'response.output_item.added',
    output_index: 0,
    item: { ...MESSAGE, content: [] },
  };
  const delta = (text: string) => ({
    type: 'response.output_text.delta',
    output_index: 0,
    delta: text,
  });
  const events = [
    CREATED,
    opening,
    delta('H'),
    delta('i'),
    { ...done(MESSAGE), output_index: 0 },
    completed([MESSAGE]),
  ];

  it('gives each item once, with disjoint counts', () => {
    expect(stream(...events)).toMatchObject({
      id: 'r1',
      blocks: [{ type: 'text', text: 'Hi' }],
      firstContentMs: 30,
      finished: true,
      metering: { usage: { input: 100, cacheRead: 700, cacheWrite: 200, output: 120 } },
    });
  });

  it('gives the text so far when it is cut', () => {
    const expected = { blocks: [{ text: 'H' }], finished: false, stopReason: null, metering: null };
    expect(stream(...events.slice(0, 3))).toMatchObject(expected);
  });

  it('keeps the streamed items when the last event has none', () => {
    const reply = stream(CREATED, done(MESSAGE), done(CALL), completed([]));
    expect(reply.blocks).toMatchObject([{ text: 'Hi' }, { name: 'ls' }]);
  });

  it('reads the same from WebSocket frames', () => {
    const frames = events.map((event) => `${JSON.stringify(event)}\n`);
    const reply = parseReply('openai-responses', arriving(frames, { transport: 'websocket' }));
    expect(reply).toEqual(stream(...events));
  });

  it.each([
    { type: 'response.failed', response: { error: { code: 'server_error', message: 'Lost' } } },
    { type: 'error', code: 'server_error', message: 'Lost' },
    { type: 'error', status: 500, error: { type: 'server_error', message: 'Lost' } },
  ])('fails on %j', (event) => {
    expect(stream(CREATED, event).error).toEqual({ type: 'server_error', message: 'Lost' });
  });

  it('reads a WebSocket frame whose JSON is indented', () => {
    const error = { type: 'usage_limit_reached', message: 'Wait' };
    const frames = [CREATED, { type: 'error', error }].map(
      (e) => `${JSON.stringify(e, null, 2)}\n`,
    );
    const reply = parseReply('openai-responses', arriving(frames, { transport: 'websocket' }));
    expect(reply).toMatchObject({ id: 'r1', error, problems: [] });
  });

  it('does not fail because a steering message did', () => {
    const refused = { type: 'response.steer.failed', error: { message: 'Too late' } };
    expect(stream(refused, completed([MESSAGE])).error).toBeNull();
  });

  it('counts the searches of a hosted tool, but not the pages that it opens', () => {
    const output = [
      { type: 'web_search_call', action: { type: 'search' } },
      { type: 'web_search_call', action: { type: 'open_page' } },
      { type: 'mcp_call', id: 'm1', name: 'ask', server_label: 'wiki', error: { message: 'Down' } },
    ];
    expect(wholeReply('openai-responses', { output, usage: USAGE })).toMatchObject({
      metering: { webSearches: 1, contextTokens: null },
      blocks: [
        { name: 'web_search', runBy: 'server' },
        { name: 'web_search', runBy: 'server' },
        { name: 'ask', namespace: 'wiki', runBy: 'server' },
        { toolUseId: 'm1', content: [{ text: 'Down' }], isError: true },
      ],
    });
  });
});
