import { readFileSync } from 'node:fs';
import http from 'node:http';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { CallDetail, CallList } from '../../src/model/api';
import type { Usage } from '../../src/model/usage';
import { headerValue, type DialectName, type Provider } from '../../src/model/wire';
import { asObject, tryParseJson } from '../../src/util/json';
import { startTestEngine, type TestEngine } from '../support/engine';
import { begin, responseTo } from '../support/relay/client';
import { keepRequests, listen, type Listening } from '../support/relay/servers';

/** One line of the file that `TRACEPANE_CORPUS` names: real traffic, kept outside the project. */
interface Exchange {
  dialect: DialectName;
  method: string;
  path: string;
  requestBody: string;
  status: number;
  contentType: string;
  responseBody: string;
  /** Null where the call is not a generation. */
  expected: { failed: boolean; usage: Usage | null; toolNames: string[] } | null;
}

interface McpTool {
  authorization?: string;
  headers?: Record<string, string>;
}

const exchanges = readFileSync(process.env.TRACEPANE_CORPUS!, 'utf8')
  .trim()
  .split('\n')
  .map((line, index) => ({ ...(JSON.parse(line) as Exchange), line: index + 1 }));

const PROVIDERS: Record<DialectName, Provider> = {
  anthropic: 'anthropic',
  'openai-chat': 'openai',
  'openai-responses': 'openai',
  gemini: 'gemini',
};
const NAME_HEADER = 'x-tracepane-session';

/** Every piece is a chunk of its own on the wire, so its edges reach the engine. */
function cutAnywhere(text: string, seed: number): Buffer[] {
  const bytes = Buffer.from(text);
  const offset = fc.noBias(fc.nat(bytes.length));
  const cuts = new Set(fc.sample(offset, { seed, numRuns: 200 }));
  const insideCharacter = bytes.findIndex((byte) => byte >= 0xc0) + 1;
  const edges = [...cuts.add(0).add(insideCharacter)].sort((first, second) => first - second);
  return edges.map((start, index) => bytes.subarray(start, edges[index + 1]));
}

/** The only credentials in this traffic are those of MCP servers, among a JSON body's tools. */
function masked(body: string): string {
  const tools = (asObject(tryParseJson(body))?.tools ?? []) as McpTool[];
  const credentials = tools.flatMap(({ authorization, headers }) => [
    ...(authorization ? [authorization] : []),
    ...Object.values(headers ?? {}),
  ]);
  return credentials.reduce(
    (text, value) => text.replaceAll(`"${value}"`, `"${'*'.repeat(value.length)}"`),
    body,
  );
}

describe.each([
  { manner: 'whole', cut: (text: string) => [Buffer.from(text)] },
  { manner: 'cut at arbitrary bytes', cut: cutAnywhere },
])('real traffic that passes $manner', ({ cut }) => {
  const forwarded = new Map<number, string>();
  const answered = new Map<number, { status?: number; text: string }>();
  const recorded = new Map<number, CallDetail>();
  let upstream: Listening;
  let engine: TestEngine;

  async function startProvider(): Promise<Listening> {
    const server = http.createServer();
    keepRequests(server, ({ request, body, response }) => {
      const line = Number(request.headers[NAME_HEADER]);
      const { status, contentType, responseBody } = exchanges[line - 1]!;
      forwarded.set(line, body.toString());
      response.writeHead(status, { 'content-type': contentType });
      for (const piece of cut(responseBody, line)) response.write(piece);
      response.end();
    });
    return listen(server);
  }

  beforeAll(async () => {
    upstream = await startProvider();
    engine = await startTestEngine();
    for (const { line, dialect, method, path, requestBody } of exchanges) {
      const url = `${engine.baseUrl(PROVIDERS[dialect])}/${upstream.url}${path}`;
      const headers = { 'content-type': 'application/json', [NAME_HEADER]: line };
      const request = begin(url, { method, headers });
      for (const piece of cut(requestBody, line)) request.write(piece);
      const reading = await responseTo(request.end());
      await reading.ended;
      answered.set(line, { status: reading.status, text: reading.text });
    }
    await engine.settled();
    for (const { id } of (await engine.api<CallList>('/api/calls?limit=1000')).calls) {
      const detail = await engine.api<CallDetail>(`/api/calls/${id}`);
      recorded.set(Number(headerValue(detail.requestHeaders, NAME_HEADER)), detail);
    }
  });

  afterAll(async () => {
    await engine.stop();
    await upstream.close();
  });

  test.each(exchanges)('line $line, $dialect', async (exchange) => {
    const { line, dialect, status, requestBody, responseBody, expected } = exchange;
    const { call, problems } = recorded.get(line)!;
    const stored = async (side: string) =>
      (await engine.fetch(`/api/calls/${call.id}/${side}`)).text();

    expect(forwarded.get(line)).toBe(requestBody);
    expect(answered.get(line)).toEqual({ status, text: responseBody });
    expect(await stored('request')).toBe(masked(requestBody));
    expect(await stored('response')).toBe(masked(responseBody));
    expect(problems).toEqual([]);
    if (expected === null) {
      expect(call).toMatchObject({ kind: 'other', usage: null, costUsd: null });
      return;
    }
    const { failed, usage, toolNames } = expected;
    expect(call).toMatchObject({ dialect, status, outcome: failed ? 'error' : 'ok' });
    expect({ usage: call.usage, toolNames: call.toolNames }).toEqual({ usage, toolNames });
  });
});
