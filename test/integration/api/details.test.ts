import { afterAll, beforeAll, expect, it } from 'vitest';
import type {
  CallDetail,
  Conversation,
  FileActivity,
  MessageList,
  ToolCallDetail,
} from '../../../src/model/api';
import { Chat } from '../../support/chat';
import { startTestEngine, type TestEngine } from '../../support/engine';
import { startModelServer, type ModelServer } from '../../support/model-server';
import { startUpstream } from '../../support/relay/servers';

const FILE = '/project/src/auth.ts';
const EDIT = { file_path: FILE, old_string: 'refresh()', new_string: 'await refresh()' };
const HUGE = 'x'.repeat(100_000);

let server: ModelServer;
let engine: TestEngine;
let chat: Chat;
let callIds: string[];

beforeAll(async () => {
  server = await startModelServer();
  engine = await startTestEngine({ upstream: server.url });
  chat = new Chat(engine, server, 'details', { system: 'Be brief.' });
  await chat.say('<system-reminder>Rules</system-reminder>\nFix the race', {
    thinking: 'A race, then.',
    text: 'Reading it.',
    toolCalls: [{ id: 'read', name: 'Read', input: { file_path: FILE, offset: 12 } }],
    usage: { input: 1000, output: 100 },
  });
  await chat.answerTool('read', HUGE, { toolCalls: [{ id: 'edit', name: 'Edit', input: EDIT }] });
  chat.options.system = 'Be thorough.';
  await chat.answerTool('edit', 'Edited.', { text: 'Fixed.' });
  callIds = (await chat.detail()).calls.map(({ id }) => id);
});

afterAll(async () => {
  await engine.stop();
  await server.close();
});

it("gives a call's cost arithmetic", async () => {
  const { call, price } = await engine.api<CallDetail>(`/api/calls/${callIds[0]}`);
  expect(call.costUsd).toBeCloseTo(0.0045, 10);
  expect(price?.lines.map(({ item, quantity }) => [item, quantity])).toEqual([
    ['input', 1000],
    ['output', 100],
  ]);
});

it('says what is new since the previous call', async () => {
  const detail = await engine.api<CallDetail>(`/api/calls/${callIds[2]}`);
  expect(detail).toMatchObject({ messageCount: 5, changed: ['system'], clipped: false });
  expect(detail.newMessages.map(({ blocks }) => blocks[0]?.type)).toEqual([
    'tool-use',
    'tool-result',
  ]);
});

it('gives the request back byte for byte, as text that no browser will run', async () => {
  const response = await engine.fetch(`/api/calls/${callIds[2]}/request`);
  expect(response.headers.get('content-type')).toBe('text/plain; charset=utf-8');
  expect(await response.text()).toBe(chat.sent);
});

it("pages a request's history", async () => {
  const page = await engine.api<MessageList>(`/api/calls/${callIds[2]}/messages?cursor=3&limit=1`);
  expect(page).toMatchObject({ messages: [{ role: 'assistant' }], total: 5, next: '4' });
});

it('cuts a huge value short until it is asked for in full', async () => {
  const route = `/api/sessions/${chat.sessionId}/tool-calls/read`;
  const short = await engine.api<ToolCallDetail>(route);
  expect(short.clipped).toBe(true);
  expect(JSON.stringify(short).length).toBeLessThan(HUGE.length / 2);
  const full = await engine.api<ToolCallDetail>(`${route}?full=true`);
  expect(full).toMatchObject({ clipped: false, result: [{ text: HUGE }] });
});

it('gives the edits of a tool call', async () => {
  const detail = await engine.api<ToolCallDetail>(
    `/api/sessions/${chat.sessionId}/tool-calls/edit`,
  );
  expect(detail.edits).toEqual([{ path: FILE, before: 'refresh()', after: 'await refresh()' }]);
});

it('lists the tool calls that read or changed a file', async () => {
  const { uses } = await engine.api<FileActivity>(`/api/file-activity?path=${FILE}`);
  expect(uses.map(({ file }) => [file.action, file.line])).toEqual([
    ['change', null],
    ['read', 12],
  ]);
  expect(await engine.api('/api/file-activity?path=/other/auth.ts')).toEqual({ uses: [] });
});

it('tells the conversation once, each tool with its result, a page at a time', async () => {
  const route = `/api/sessions/${chat.sessionId}/conversation`;
  const first = await engine.api<Conversation>(`${route}?limit=1`);
  expect(first.entries).toMatchObject([
    { type: 'injected' },
    { type: 'prompt', blocks: [{ text: 'Fix the race' }] },
    { type: 'reply', blocks: [{ type: 'reasoning' }, { text: 'Reading it.' }] },
    { type: 'tool', toolCallId: 'read' },
  ]);
  const rest = await engine.api<Conversation>(`${route}?cursor=${first.next}`);
  expect(rest.entries).toMatchObject([
    { type: 'tool', toolCallId: 'edit', result: [{ text: 'Edited.' }] },
    { type: 'reply', blocks: [{ text: 'Fixed.' }] },
  ]);
});

it('normalises requests so that only real changes differ', async () => {
  const normalised = async (name: string, content: unknown) => {
    const other = new Chat(engine, server, name);
    await other.say(content);
    const [call] = (await other.detail()).calls;
    return (await engine.fetch(`/api/calls/${call?.id}/normalised`)).text();
  };
  const marked = [{ cache_control: { type: 'ephemeral' }, text: 'One\nTwo', type: 'text' }];
  const plain = await normalised('plain', 'One\nTwo');
  expect(plain).toContain('\nOne\nTwo\n');
  expect(await normalised('marked', marked)).toBe(plain);
});

it('gives only what changed since a revision', async () => {
  const other = new Chat(engine, server, 'delta');
  await other.say('One', { toolCalls: [{ id: 'slow', name: 'Bash', input: {} }] });
  const before = await other.detail();
  expect(before.session.status).toBe('running');
  await other.answerTool('slow', 'Over.', { text: 'Two' });
  expect(await other.detail(`?since=${before.revision}`)).toMatchObject({
    delta: true,
    turns: [],
    session: { status: 'waiting', callCount: 2 },
    calls: [{ preview: 'Two' }],
    toolCalls: [{ id: 'slow', status: 'ok' }],
  });
  expect(await other.detail('?since=1')).toMatchObject({ delta: false, calls: [{}, {}] });
});

it('stores a body that cannot be parsed, and says why it is shown raw', async () => {
  const other = new Chat(engine, server, 'broken');
  const init = { method: 'POST', headers: { 'x-tracepane-session': 'broken' }, body: '{"model":' };
  const gateway = await startUpstream(({ response }) => response.writeHead(400).end());
  await (await fetch(`${engine.baseUrl('anthropic')}${gateway.url}/v1/messages`, init)).text();
  await gateway.close();
  await engine.settled();
  const [call] = (await other.detail()).calls;
  const { problems } = await engine.api<CallDetail>(`/api/calls/${call?.id}`);
  expect(call?.incomplete).toBe(true);
  expect(problems).toEqual([expect.stringContaining('not a JSON object')]);
  expect(await (await engine.fetch(`/api/calls/${call?.id}/request`)).text()).toBe(init.body);
});

it.each(['sessions/nothing', 'calls/nothing', 'calls/..%2F..%2Fengine.json/request', 'nothing'])(
  'answers 404 for %s',
  async (route) => {
    expect((await engine.fetch(`/api/${route}`)).status).toBe(404);
  },
);
