import { gunzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { exportNameOf } from '../../src/api/export-name';
import { findEngine } from '../../src/attach';
import type { SessionDetail, SessionList } from '../../src/model/api';
import { EXPORT_FORMAT_NAMES } from '../../src/model/transfer';
import { DAY } from '../../src/model/units';
import { Chat } from '../support/chat';
import { connectProvider, startChatProvider } from '../support/chat-provider';
import { Coder } from '../support/code/coder';
import { Repository } from '../support/code/repository';
import { CLI, startTestEngine, type TestEngine } from '../support/engine';
import { cleanEnvironment, temporaryDirectory } from '../support/environment';
import type { ModelServer } from '../support/model-server';
import { exported } from '../support/transfer';
import { tracepane } from './engine/support';

// Every secret is made of `zq`, `Zq` and digits or symbols, so that even a part of one is noticed.
const ANY_PART = /zq/i;
/** The id of a part of a prompt, which may hold any two letters. */
const DIGEST = /"[\w-]{22}"/g;
const PASSWORD = 'Zq9$zq2zqZq7zq4Zq';
const KEY = `ghp_${'Zq7zq'.repeat(8)}`;
const DOTENV = [
  `DB_PASSWORD=${PASSWORD}`,
  'JWT_SECRET=zq3.zq2.zq1zq4',
  'DATABASE_URL=postgres://app:zq$Zq0zq@db/app',
  `SECRET_KEY = 'django-insecure-zq#2(zq!zq@9$zq'`,
  'MYSQL_PWD=zqzqzqzq',
  `AZURE_OPENAI_KEY=${'zq3zq9'.repeat(5)}`,
  'PORT=8080',
].join('\n');
/** The key lies across the end of a snippet around "needle", and the password across its start. */
const LOG = `password: "${PASSWORD}" ${'.'.repeat(50)} needle ${'.'.repeat(100)} ${KEY}`;

let model: ModelServer;
let engine: TestEngine;
let detail: SessionDetail;
let repository: Repository;

beforeAll(async () => {
  model = await startChatProvider();
  const dataDir = temporaryDirectory();
  repository = Repository.create({ '.env': DOTENV }, { now: Date.now() - DAY });
  repository.git('switch', '--create', 'login');
  const coder = new Coder('claude', repository, 'login');
  coder.turn(`Sign in with ${PASSWORD}`, () => {
    coder.read('.env');
    coder.write('login.js', 'export const login = connect(settings);\n');
  });
  repository.commit(`Try ${PASSWORD}`);
  coder.store(dataDir);
  engine = await startTestEngine({ upstream: model.url, dataDir });
  const chat = new Chat(engine, model, 'secrets', { headers: { 'x-bf-vk': 'zq-team' } });
  await chat.say(`${'Deploy it. '.repeat(9)}DB_PASS=zq8$zq$zq1zq, please`, {
    toolCalls: [{ id: 'toolu_env', name: 'Read', input: { file_path: '.env' } }],
  });
  const input = { name: 'ADMIN_PASSWORD', value: 'zq zq', login: { password: 'Zq3.Zq5(zq)' } };
  await chat.answerTool('toolu_env', DOTENV, {
    text: `I found ${PASSWORD} there.`,
    toolCalls: [{ id: 'toolu_set', name: 'SetSecret', input }],
  });
  // A subject's name ends inside the second password.
  const command = `login ${PASSWORD} ${'x'.repeat(45)} ${PASSWORD} --now`;
  await chat.answerTool('toolu_set', LOG, {
    toolCalls: [{ id: 'toolu_run', name: 'Bash', input: { command } }],
  });
  await chat.answerTool('toolu_run', 'Welcome.\n'.repeat(500));

  const text = `Log in with ${PASSWORD} or ${KEY} now.`;
  model.play(() => ({ text, toolCalls: [{ name: 'SetSecret', input }] }));
  const request = { model: 'claude-sonnet-4-5', max_tokens: 100, stream: true };
  const messages = [{ role: 'user', content: 'How do I log in?' }];
  for (const [provider, path, body] of [
    ['anthropic', '/v1/messages', { ...request, messages: [...chat.messages, ...messages] }],
    ['openai', '/chat/completions', { ...request, messages }],
    ['openai', '/responses', { ...request, input: messages }],
  ] as const) {
    const headers = { 'x-tracepane-session': 'secrets', authorization: 'Bearer made-up' };
    const init = { method: 'POST', headers, body: JSON.stringify(body) };
    expect(await (await fetch(engine.baseUrl(provider) + path, init)).text()).toMatch(ANY_PART);
  }
  await engine.settled();
  detail = await chat.detail();
});
afterAll(() => Promise.all([engine.stop(), model.close()]));

/** Every look-up that could reach a secret. */
function lookups() {
  const parts = ['summary', 'headers', 'events', 'request', 'response'];
  const session = 'last';
  return [
    { name: 'list_sessions', input: {} },
    ...['get_session', 'get_findings'].map((name) => ({ name, input: { session } })),
    ...['needle', 'PORT', 'found', 'log', '"ghp_Z"'].map((query) => ({
      name: 'search',
      input: { query },
    })),
    ...detail.toolCalls.map(({ id }) => ({
      name: 'get_tool_call',
      input: { session, toolCall: id },
    })),
    ...detail.calls.flatMap(({ id }) =>
      parts.map((part) => ({ name: 'get_call', input: { call: id, part } })),
    ),
  ];
}

function expectMasked(text: string): void {
  expect(text).toContain('PORT=8080');
  expect(text.replaceAll(DIGEST, '').match(/.{0,60}zq.{0,20}/gi)).toBeNull();
}

test('an agent gets no secret through MCP, and cannot spell one out by searching', async () => {
  const client = new Client({ name: 'test', version: '1' });
  const args = [CLI, 'mcp', '--data-dir', engine.dataDir];
  const env = cleanEnvironment(temporaryDirectory());
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  onTestFinished(() => client.close());

  async function call(name: string, input: object): Promise<string> {
    const { content, isError } = await client.callTool({ name, arguments: { ...input } });
    const [{ text }] = content as { text: string }[];
    expect(isError, text).toBeFalsy();
    const cursor = /Call again with cursor "(.+)"/.exec(text)?.[1];
    return cursor ? text + (await call(name, { ...input, cursor })) : text;
  }
  const answers: string[] = [];
  for (const { name, input } of lookups()) answers.push(await call(name, input));
  expectMasked(answers.join('\n'));
  expect(await call('search', { query: 'needle' })).toMatch(/\*\\" \.+ needle \.+ ghp_\*+"/);
  expect(await call('search', { query: '"DB_PASSWORD=Zq"' })).toBe('No match.');
  expect(await call('blame', { path: repository.pathOf('login.js') })).toMatch(
    /^line 1: Sign in with \*{17}$/m,
  );
});

test("a pull request's summary has no secret in a prompt or a commit's subject", async () => {
  const query = new URLSearchParams({ folder: repository.folder, prompts: 'true' });
  const summary = await (await engine.fetch(`/api/code/summary?${query}`)).text();
  expect(summary).toMatch(/Try[^]+Sign in with/);
  expect(summary).not.toMatch(ANY_PART);
});

test('an answer about many sessions has none of the secrets that they repeat', async () => {
  const subjects = async (mask: boolean) =>
    JSON.stringify(await engine.api(`/api/subjects?mask=${mask}`));
  expect(await subjects(false)).toContain(`login ${PASSWORD}`);
  expect(await subjects(true)).toMatch(/"login \*{17} x{45} \*+…"/);
});

test("the assistant's model gets no secret from its look-ups, or from the question", async () => {
  await connectProvider(engine, 'custom', { baseUrl: `${model.url}/v1` });
  const toolCalls = lookups().filter(({ input }) => !('part' in input) || input.part === 'events');
  const replies = [{ toolCalls }, { text: 'Rotate them.' }];
  model.play(() => replies.shift()!);
  const question = `is vcp_${'Zq7zq'.repeat(5)} or DB_PASS=zqzqzq leaked anywhere?`;
  const { stdout } = await tracepane(['ask', question, '--data-dir', engine.dataDir]);
  expect(stdout).toBe('Rotate them.\n');
  expectMasked(JSON.stringify(model.generations.map(({ request }) => request.body)));
});

test('a title that repeats a secret is masked in a table, a page and the name of a file', async () => {
  const { sessions } = await engine.api<SessionList>('/api/sessions?q=branch:login');
  const [{ id: session, title }] = sessions;
  for (const format of ['csv', 'html'] as const) {
    const text = (await exported(engine, `format=${format}&session=${session}`)).bytes.toString();
    expect(text).toContain(`Sign in with ${'*'.repeat(PASSWORD.length)}`);
    expect(text).not.toContain(PASSWORD);
  }
  const client = (await findEngine(engine.dataDir))!;
  onTestFinished(() => client.close());
  expect(await exportNameOf(client.api, { format: 'har', session }, `${title} zq`)).toBe(
    'sign-in-with.har',
  );
});

test.each(EXPORT_FORMAT_NAMES)('an export as %s has no secret', async (format) => {
  const rows = format === 'csv' ? '&rows=calls' : '';
  const { bytes } = await exported(engine, `format=${format}${rows}`);
  const text = (format === 'tracepane' ? gunzipSync(bytes) : bytes).toString();
  const data = [...text.matchAll(/>(H4sI[^<]+)</g)].map(([, batch]) =>
    gunzipSync(Buffer.from(batch, 'base64')),
  );
  const content = format === 'html' ? data.join('') : text;
  if (format === 'csv') expect(content).toMatch(/^(?![^]*zq)[^]*I found \*+ there/i);
  else expectMasked(content);
});
