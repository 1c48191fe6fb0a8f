import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type {
  CallList,
  FilterValues,
  SearchHit,
  SearchSlice,
  SessionList,
  SessionMatches,
} from '../../../src/model/api';
import { Chat } from '../../support/chat';
import { startTestEngine, type TestEngine } from '../../support/engine';
import { startModelServer, type ModelServer } from '../../support/model-server';

let server: ModelServer;
let engine: TestEngine;
let build: Chat;

beforeAll(async () => {
  server = await startModelServer();
  engine = await startTestEngine({ upstream: server.url });

  build = new Chat(engine, server, 'build', { headers: { 'user-agent': 'builder/1.0' } });
  const bash = { id: 'run', name: 'Bash', input: { command: 'make all' } };
  await build.say('Mend the build', { toolCalls: [bash], usage: { input: 100_000, output: 0 } });
  await build.answerTool('run', "ld: 找不到符号 in ПАКЕТ 100%'", { text: 'It is mended.' }, true);

  const poem = new Chat(engine, server, 'poem', {
    model: 'claude-haiku-4-5',
    headers: { 'x-team': 'Poets' },
  });
  await poem.say('Write a poem', { text: `${'la '.repeat(60)}the linker sings` });

  const limited = new Chat(engine, server, 'limited');
  await limited.say('Привет', { error: { status: 429, message: 'Slow down' } });
  await fetch(`${engine.baseUrl('anthropic')}/api/hello`, { method: 'HEAD' });
  await engine.settled();
});

afterAll(async () => {
  await engine.stop();
  await server.close();
});

function get<Answer>(route: string, query: Record<string, string>): Promise<Answer> {
  return engine.api(`/api/${route}?${new URLSearchParams(query)}`);
}

async function titles(query: Record<string, string>): Promise<string[]> {
  const { sessions } = await get<SessionList>('sessions', query);
  return sessions.map(({ title }) => title);
}

describe('the list of sessions', () => {
  it.each([
    ['', ['Привет', 'Write a poem', 'Mend the build']],
    ['model:HAIKU', ['Write a poem']],
    ['-model:haiku', ['Привет', 'Mend the build']],
    ['tool:bash', ['Mend the build']],
    ['tool:bash is:error', ['Mend the build']],
    ['tool:bash poem', []],
    ['client:builder', ['Mend the build']],
    ['workspace:anywhere', []],
    ['header:x-team=poets', ['Write a poem']],
    ['header:"X-Team: Poets"', ['Write a poem']],
    ['upstream:127.0.0.1 billing:metered status:4xx', ['Привет']],
    ['billing:subscription', []],
    ['is:error', ['Привет']],
    ['status:waiting', ['Write a poem', 'Mend the build']],
    ['cost:>0.10', ['Mend the build']],
    ['-cost:>0.10', ['Привет', 'Write a poem']],
    ['since:1h until:1d', []],
    ['since:1h привет', ['Привет']],
    ['符号', ['Mend the build']],
    ['пакет', ['Mend the build']],
    ['linker', ['Write a poem']],
    ['-linker -mend', ['Привет']],
    ["100%'", ['Mend the build']],
    ['_', []],
  ])('filters by %s', async (q, expected) => {
    expect(await titles({ q })).toEqual(expected);
  });

  it('keeps to titles, prompts and previews in the summary scope', async () => {
    expect(await titles({ q: 'linker', scope: 'summary' })).toEqual([]);
    expect(await titles({ q: '"make all"', scope: 'summary' })).toEqual(['Mend the build']);
  });

  it('pages in the order asked for, with no session twice', async () => {
    const first = await get<SessionList>('sessions', { sort: 'cost', limit: '2' });
    expect(first.total).toBe(3);
    expect(first.sessions.map(({ title }) => title)).toEqual(['Mend the build', 'Write a poem']);
    const rest = await get<SessionList>('sessions', { sort: 'cost', cursor: first.next ?? '' });
    expect(rest).toMatchObject({ sessions: [{ title: 'Привет', costUsd: null }], next: null });
  });

  it.each([
    ['q=modle:opus', '"modle:" is not a filter'],
    ['limit=1001', 'limit'],
    ['limit=many', 'limit'],
    ['cursor=nonsense', 'cursor'],
    ['sort=1;DROP', 'sort'],
  ])('refuses %s by name', async (query, cause) => {
    const response = await engine.fetch(`/api/sessions?${query}`);
    expect(response.status).toBe(400);
    expect(await response.json()).toEqual({ error: expect.stringContaining(cause) });
  });
});

describe('the list of calls', () => {
  it('gives each its question and answer, and lists plain HTTP', async () => {
    const { calls, total } = await get<CallList>('calls', {});
    expect(total).toBe(5);
    expect(calls[0]).toMatchObject({ kind: 'other', purpose: 'HEAD /api/hello', dialect: null });
    expect(calls[3]).toMatchObject({ question: 'Mend the build', preview: 'It is mended.' });
  });

  it.each([
    ['"mend the build"', [[], ['Bash']]],
    ['符号', [[]]],
    ['tool:Bash 符号', [['Bash']]],
    ['tool:Bash is:error', [['Bash']]],
  ])('finds %s in the question, the text or the tool that is named', async (q, expected) => {
    const { calls } = await get<CallList>('calls', { q });
    expect(calls.map(({ toolNames }) => toolNames)).toEqual(expected);
  });
});

describe('matches within a session', () => {
  it.each([
    ['tool:Bash is:error', 0, ['run']],
    ['符号', 1, ['run']],
    ['cost:>0.10', 1, []],
    ['-is:error', 2, []],
  ])('marks the rows that meet %s', async (q, callCount, toolCallIds) => {
    const matches = await get<SessionMatches>(`sessions/${build.sessionId}/matches`, { q });
    expect(matches.callIds).toHaveLength(callCount);
    expect(matches.toolCallIds).toEqual(toolCallIds);
  });
});

it('offers observed values for completion', async () => {
  const values = await get<FilterValues>('filter-values', {});
  expect(values).toMatchObject({
    model: ['claude-sonnet-4-5', 'claude-haiku-4-5'],
    tool: ['Bash'],
    status: expect.arrayContaining(['200', '429']),
  });
});

describe('search', () => {
  async function search(q: string): Promise<SearchHit[]> {
    const hits: SearchHit[] = [];
    for (let cursor: string | null = ''; cursor !== null;) {
      const slice: SearchSlice = await get('search', { q, cursor });
      hits.push(...slice.hits);
      cursor = slice.next;
    }
    return hits;
  }

  it('finds any script in any case, with its surroundings', async () => {
    expect(await search('пакет 符号')).toMatchObject([
      { toolCallId: 'run', where: 'tool result', before: 'ld: 找不到符号 in ', match: 'ПАКЕТ' },
    ]);
  });

  it('gives each passage once, newest first, within the other terms', async () => {
    expect((await search('mend')).map(({ where }) => where)).toEqual(['reply', 'prompt']);
    expect(await search('mend model:haiku')).toEqual([]);
    expect(await search('mend -build')).toHaveLength(1);
  });

  it('judges a tool’s text by that tool, and lists its calls when no words are given', async () => {
    expect(await search('tool:Bash 符号')).toMatchObject([{ where: 'tool result' }]);
    expect(await search('-tool:Bash 符号')).toEqual([]);
    expect(await search('tool:Bash is:error')).toMatchObject([
      { toolCallId: 'run', after: 'Bash make all' },
    ]);
  });

  it('finds pasted JSON and code, a dotted capital I, and a phrase across lines', async () => {
    const chat = new Chat(engine, server, 'pasted');
    const input = { file_path: '/trip.json', options: { depth: -1, note: 'a "b"' } };
    await chat.say('Fly to İstanbul', { toolCalls: [{ id: 'read', name: 'Read', input }] });
    await chat.answerTool(
      'read',
      '    41\tlog("safe travels") // over\n    42\t  the sea {"id":7}',
    );
    const found = async (q: string) => (await search(q)).map(({ match }) => match);

    for (const q of ['İstanbul', 'İSTANBUL', 'istanbul'])
      expect(await found(q)).toEqual(['İstanbul']);
    expect(await found('"over the sea"')).toEqual(['over\n  the sea']);
    expect(await found('log("safe travels")')).toEqual(['log("safe travels")']);
    expect(await found('{ "id": 7 }')).toEqual(['{"id":7}']);
    expect(await found('"depth": -1')).toEqual(['"depth":-1']);
    expect(await found(JSON.stringify(input, null, 2))).toEqual([JSON.stringify(input)]);
    expect(await found('{"id": 8}')).toEqual([]);
  });

  it('carries on through a session with more hits than one slice holds', async () => {
    const texts = Array.from({ length: 250 }, (_, n) => ({ type: 'text', text: `needle ${n}` }));
    await new Chat(engine, server, 'haystack').say(texts);
    const hits = await search('needle');
    expect(hits.map(({ after }) => Number(after))).toEqual(texts.map((_, n) => n).reverse());
  });
});
