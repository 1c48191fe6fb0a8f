import { describe, expect, test } from 'vitest';
import { parseReply } from '../../../src/dialects';
import { until } from '../../support/engine';
import { createGate } from '../../support/model-server';
import { RuleBench, RULED_DIALECTS, SONNET, type RuledDialect } from '../../support/rules';
import { officialSdks } from '../../support/sdk-readers';

const bench = new RuleBench();
const TOOL_CALL = { id: 'call_1', name: 'get_weather', input: { city: 'Oslo' } };
const REPLY = { thinking: 'Hm', text: 'Let me look.', toolCalls: [TOOL_CALL] };
const TOOLS = {
  anthropic: [{ name: 'get_weather', input_schema: { type: 'object' } }],
  'openai-chat': [{ type: 'function', function: { name: 'get_weather' } }],
  'openai-responses': [{ type: 'function', name: 'get_weather' }],
};

const THOUGHT = { type: 'reasoning', text: 'Hm' };
const TEXT = { type: 'text', text: 'Let me look.' };
const toolUse = (fields = {}) => ({ type: 'tool-use', ...TOOL_CALL, ...fields });
const saying = (pattern: RegExp) => ({ type: 'text', text: expect.stringMatching(pattern) });
const STOPPED = /^(end_turn|stop|completed)$/;
const CALLING = /^(tool_use|tool_calls|completed)$/;

const OUTCOMES: [mode: string, blocks: object[], stopReason: RegExp][] = [
  ['empty_stop', [THOUGHT], STOPPED],
  ['repetition', [THOUGHT, saying(/^(.{3})\1{1399}\ufffd$/)], STOPPED],
  ['pseudo_tags', [THOUGHT, saying(/<tool_result>[^]*<system_warning>/)], STOPPED],
  ['invalid_tool_arguments', [THOUGHT, TEXT, toolUse({ input: '{"argument": invalid}' })], CALLING],
  [
    'xml_tool_name',
    [THOUGHT, TEXT, toolUse({ name: expect.stringMatching(/^<function=get_weather>/), input: {} })],
    CALLING,
  ],
  [
    'truncated_tool_arguments',
    [THOUGHT, TEXT, toolUse({ input: '{"city":"Oslo"' })],
    /^(max_(output_)?tokens|length)$/,
  ],
];

function read(dialect: RuledDialect, text: string) {
  return parseReply(dialect, {
    status: 200,
    body: Buffer.from(text),
    arrivals: [],
    transport: 'http',
  });
}

async function modesOf(count: number, fields = {}): Promise<(string | null)[]> {
  const modes = [];
  while (modes.length < count) {
    const response = await bench.ask({ fields });
    await response.text();
    modes.push(response.headers.get('x-tracepane-fault'));
  }
  return modes;
}

describe.each(
  RULED_DIALECTS.flatMap((dialect) => [false, true].map((stream) => ({ dialect, stream }))),
)('in $dialect (stream: $stream)', ({ dialect, stream }) => {
  async function hit(mode: string | number, signal?: AbortSignal) {
    bench.model.play(() => REPLY);
    await bench.setRules({ faults: { everyN: 1, modes: [mode] } });
    const response = await bench.ask({
      dialect,
      fields: { stream, tools: TOOLS[dialect] },
      signal,
    });
    expect(response.headers.get('x-tracepane-fault')).toBe(String(mode));
    return response;
  }

  test('each mode spoils its part, and keeps the id, model and usage', async () => {
    for (const [mode, blocks, stopReason] of OUTCOMES) {
      const got = read(dialect, await (await hit(mode)).text());
      const { id, model, metering } = read(dialect, bench.model.exchanges[0]!.response);
      expect(got, mode).toMatchObject({ id, model, metering, blocks, finished: true });
      expect(got.stopReason, mode).toMatch(stopReason);
    }
    const repeated = await (await hit('reasoning_repetition')).text();
    expect(repeated).toContain(`"${'Hm'.repeat(stream ? 8 : 64)}"`);
    expect(read(dialect, repeated).blocks.slice(1)).toMatchObject([TEXT, toolUse()]);
  });

  test('statuses, a reset and a stall reach the client, and the record keeps the good reply', async () => {
    for (const status of [429, 529]) {
      const response = await hit(status);
      expect([response.status, (await response.json()).error.message]).toEqual([
        status,
        `Tracepane: This ${status} is an injected fault.`,
      ]);
    }
    await expect(hit('reset').then((response) => response.text())).rejects.toThrow(
      /terminated|fetch failed/,
    );

    const client = new AbortController();
    const stalled = (await hit('stall', client.signal)).text();
    const calls = await bench.calls();
    client.abort();
    await expect(stalled).rejects.toThrow(/aborted/);
    expect(calls).toMatchObject(
      Array(4).fill({ outcome: 'ok', toolNames: ['get_weather'], ruleMarks: [{ rule: 'faults' }] }),
    );
    expect((await bench.lastCall()).response).toBe(bench.model.exchanges[0]!.response);
  });
});

test.each(RULED_DIALECTS)(
  'truncate_stream ends cleanly in %s, and cancels the upstream',
  async (dialect) => {
    const gate = createGate();
    bench.model.play(() => ({ ...REPLY, gate }));
    await bench.setRules({
      faults: { everyN: 1, modes: ['truncate_stream'], truncateAfterBytes: 20 },
    });
    const text = await (await bench.ask({ dialect, fields: { stream: true } })).text();
    expect(text).toBe(bench.model.exchanges[0]!.response.slice(0, 20));
    await until('the upstream call is cancelled', () => bench.model.exchanges[0]!.cutShort);
    gate.release();
  },
);

test.each(['repetition', 'xml_tool_name'])(
  'the official SDKs read a stream with %s',
  async (mode) => {
    bench.model.play(() => REPLY);
    await bench.setRules({ faults: { everyN: 1, modes: [mode] } });
    const { anthropic, openai } = officialSdks(bench.engine);
    const messages = [{ role: 'user', content: 'Hello' }];
    const finals = [
      await anthropic.messages
        .stream({ model: SONNET, max_tokens: 9, messages, tools: TOOLS.anthropic })
        .finalMessage(),
      await openai.chat.completions
        .stream({ model: 'gpt-4o', messages, tools: TOOLS['openai-chat'] })
        .finalChatCompletion(),
      await openai.responses
        .stream({ model: 'gpt-4o', input: messages, tools: TOOLS['openai-responses'] })
        .finalResponse(),
    ];
    for (const final of finals)
      expect(JSON.stringify(final)).toContain(mode === 'repetition' ? '\ufffd' : '<function=');
  },
);

test('every Nth eligible 200 is hit, within the filter', async () => {
  await bench.setRules({ faults: { everyN: 2, modes: ['empty_stop'], filter: 'model:sonnet' } });
  expect(await modesOf(1)).toEqual([null]);
  expect(await modesOf(2, { model: 'claude-opus-4-5' })).toEqual([null, null]);
  await bench.statusOf({ url: `${bench.engine.baseUrl('anthropic')}/v1/messages/count_tokens` });
  bench.model.play(() => ({ error: { status: 500, message: 'Down.' } }));
  expect(await modesOf(1)).toEqual([null]);
  bench.model.play(() => REPLY);
  expect(await modesOf(3)).toEqual(['empty_stop', null, 'empty_stop']);
});

test('a seed always draws the same modes, from those that apply', async () => {
  async function draw(seed: number) {
    await bench.setRules({});
    await bench.setRules({ faults: { everyN: 1, seed } });
    return modesOf(16);
  }
  const first = await draw(42);
  expect(await draw(42)).toEqual(first);
  expect(await draw(43)).not.toEqual(first);
  expect([...new Set(first)].sort()).toEqual([
    'empty_stop',
    'pseudo_tags',
    'reasoning_repetition',
    'repetition',
  ]);
});

test("Bedrock's binary stream is spoiled in valid frames", async () => {
  bench.model.play(() => REPLY);
  for (const [mode, blocks] of OUTCOMES) {
    await bench.setRules({ faults: { everyN: 1, modes: [mode] } });
    const url = `${bench.engine.baseUrl('anthropic')}/model/us.anthropic.claude-opus-5/invoke-with-response-stream`;
    const response = await bench.ask({ url, fields: { model: undefined, tools: TOOLS.anthropic } });
    const body = Buffer.from(await response.arrayBuffer());
    const reply = parseReply('anthropic', { status: 200, body, arrivals: [], transport: 'http' });
    expect([body[0], reply], mode).toMatchObject([0, { blocks, finished: true }]);
  }
});

test('a tool fault invents no tool call', async () => {
  await bench.setRules({ faults: { everyN: 1, modes: ['truncated_tool_arguments'] } });
  const response = await bench.ask({ fields: { stream: true, tools: TOOLS.anthropic } });
  expect(await response.text()).toBe(bench.model.exchanges[0]!.response);
});
