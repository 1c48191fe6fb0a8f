import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { demoWeek } from '../../../src/demo';
import { parsePrompt, parseReply, routeOf, streamEvents } from '../../../src/dialects';
import type { Reply } from '../../../src/model/message';
import type { DialectName } from '../../../src/model/wire';
import type { Json, JsonObject } from '../../../src/util/json';
import { arriving, cutAt, sse } from '../../support/dialects';

const DIALECTS: DialectName[] = ['anthropic', 'openai-chat', 'openai-responses', 'gemini'];
const WEEK = demoWeek(Date.UTC(2026, 11, 25));

/** A request and a stream of the dialect, with tool results in the one and a call in the other. */
function sampleOf(dialect: DialectName) {
  const exchange = WEEK.filter(
    ({ request }) => routeOf('POST', request.url)?.dialect === dialect,
  )[2]!;
  const stream = exchange.chunks.map(({ text }) => text).join('');
  const events = [...stream.matchAll(/^data: (\{.*)/gm)].map(
    ([, data]) => JSON.parse(data!) as Json,
  );
  return { body: JSON.parse(exchange.requestBody()) as JsonObject, stream, events };
}

/** The value with some of its parts, at any depth, swapped for arbitrary JSON. */
function damaged<T extends Json>(value: T): fc.Arbitrary<T> {
  const swap = fc.tuple(
    fc.array(fc.nat(), { minLength: 1, maxLength: 7 }),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const replace = (node: unknown, [step, ...rest]: number[], junk: unknown): unknown => {
    const keys = typeof node === 'object' && node !== null ? Object.keys(node) : [];
    const key = keys[(step ?? NaN) % keys.length];
    if (key === undefined) return junk;
    const copy = (Array.isArray(node) ? [...node] : { ...(node as object) }) as Record<
      string,
      unknown
    >;
    return Object.assign(copy, { [key]: replace(copy[key], rest, junk) });
  };
  return fc
    .array(swap, { maxLength: 8 })
    .map((swaps) => swaps.reduce((node, [path, junk]) => replace(node, path, junk) as T, value));
}

/** The readers have a safety net, so "does not throw" means "did not need it". */
function expectSound(reply: Reply): void {
  expect(reply.problems.join()).not.toContain('could not be read');
  for (const count of Object.values(reply.metering?.usage ?? {})) {
    expect(Number.isInteger(count) && count >= 0).toBe(true);
  }
}

describe.each(DIALECTS)('the %s dialect', (dialect) => {
  const { body, stream, events } = sampleOf(dialect);
  const bytes = Buffer.from(stream);

  it('reads any bytes', () => {
    const chunks = fc.array(
      fc.oneof(fc.uint8Array(), fc.json(), fc.constantFrom('data:', '\n', '\r')),
    );
    const options = fc.record({
      status: fc.constantFrom(200, 400),
      transport: fc.constantFrom('http' as const, 'websocket' as const),
      arrivals: fc.array(fc.record({ bytes: fc.integer({ min: -9, max: 999 }), atMs: fc.nat() })),
    });
    fc.assert(
      fc.property(chunks, options, (pieces, chosen) => {
        expectSound(parseReply(dialect, arriving(pieces, chosen)));
        expect(streamEvents(arriving(pieces, chosen))).toBeInstanceOf(Array);
      }),
    );
  });

  it('reads a stream with any JSON in any field', () => {
    const check = (list: Json[]) =>
      expectSound(parseReply(dialect, arriving(list.map((e) => sse(e as object)))));
    fc.assert(fc.property(damaged(events), check), { numRuns: 300 });
  });

  it('reads a request with any JSON in any field, and leaves it as it was', () => {
    fc.assert(
      fc.property(damaged(body), (request) => {
        const before = JSON.stringify(request);
        const { messages } = parsePrompt(dialect, request, '');
        expect(messages[0]?.blocks[0] ?? {}).not.toHaveProperty('wireType', 'unreadable');
        expect(JSON.stringify(request) === before).toBe(true);
      }),
    );
  });

  it('gives the same reply wherever the bytes are cut', () => {
    const untimed = (chunks: Uint8Array[]) => ({
      ...parseReply(dialect, arriving(chunks)),
      firstContentMs: 0,
    });
    const whole = untimed([bytes]);
    expect(whole.blocks.at(-1)).toHaveProperty('type', 'tool-use');
    fc.assert(
      fc.property(fc.array(fc.nat(bytes.length), { size: 'medium' }), (offsets) => {
        expect(untimed(cutAt(bytes, offsets))).toEqual(whole);
      }),
    );
  });

  it('finds no error or fault in any beginning of a good stream', () => {
    fc.assert(
      fc.property(fc.integer({ min: 'event:'.length, max: bytes.length }), (length) => {
        const reply = parseReply(dialect, arriving([bytes.subarray(0, length)]));
        expect(reply).toMatchObject({ error: null, problems: [] });
      }),
    );
  });

  it('survives JSON nested deeper than the stack', () => {
    const nested = `${'[{"type":"tool_result","content":'.repeat(50_000)}[]${'}]'.repeat(50_000)}`;
    const item = `{"role":"user","content":${nested},"parts":${nested}}`;
    const request = JSON.parse(
      `{"model":"m","messages":[${item}],"input":[${item}],"contents":[${item}]}`,
    );
    const prompt = parsePrompt(dialect, request, '');
    expect(prompt).toMatchObject({
      model: 'm',
      messages: [{ blocks: [{ wireType: 'unreadable' }] }],
    });
    const reply = parseReply(dialect, arriving([`{"error":{"x":${nested}}}`]));
    expect(reply.problems).toEqual([expect.stringContaining('could not be read')]);
  });
});

describe('a response of very many parts is read in time proportional to its size', () => {
  const COUNT = 60_000;
  const many = <T>(make: (index: number) => T) =>
    Array.from({ length: COUNT }, (_, index) => make(index));
  const blocksOf = (dialect: DialectName, events: object[]) =>
    parseReply(dialect, arriving(events.map(sse))).blocks;

  it('when they are tool calls', () => {
    const call = (index: number) => ({ index, function: { name: 'ls' } });
    const events = many((index) => ({ choices: [{ delta: { tool_calls: [call(index)] } }] }));
    expect(blocksOf('openai-chat', events)).toHaveLength(COUNT);
  });

  it('when they are items that never close', () => {
    const events = many((index) => [
      { type: 'response.output_item.added', output_index: index, item: { type: 'reasoning' } },
      { type: 'response.reasoning_text.delta', delta: 'x' },
    ]);
    expect(blocksOf('openai-responses', events.flat())).toHaveLength(COUNT);
  });

  it('when they are the chunks of one long line', () => {
    const chunks = [
      'data: {"choices":[{"delta":{"content":"',
      ...many(() => 'x'.repeat(100)),
      '"}}]}\n\n',
    ];
    expect(parseReply('openai-chat', arriving(chunks)).blocks).toHaveProperty(
      '0.text.length',
      100 * COUNT,
    );
  });
});
