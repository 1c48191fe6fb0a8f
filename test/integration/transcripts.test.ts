import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { listJournals, journalPath } from '../../src/journal/files';
import { scan } from '../../src/journal/scan';
import type { CallDetail, SessionDetail, SessionList, Status } from '../../src/model/api';
import { describeImport, type ImportResult } from '../../src/model/transfer';
import { DAY, MIB } from '../../src/model/units';
import { ClaudeTranscript, type TranscriptOptions } from '../support/claude-transcript';
import { startTestEngine, type TestEngine } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import { startModelServer, type ModelServer } from '../support/model-server';

const LIST = { name: 'Bash', input: { command: 'ls' }, result: 'pots.txt' };
/** It does not exist when the engine starts. */
const configDir = join(temporaryDirectory(), 'config', 'claude');
let model: ModelServer;
let engine: TestEngine;

async function start(dataDir?: string, mode = 'on'): Promise<void> {
  const env = { CLAUDE_CONFIG_DIR: configDir, TRACEPANE_TRANSCRIPTS: mode };
  engine = await startTestEngine({ upstream: model.url, env, dataDir });
  await engine.settled();
}

async function restart(meanwhile = () => {}, mode = 'on'): Promise<void> {
  await engine.stop();
  meanwhile();
  await start(engine.dataDir, mode);
}

beforeAll(async () => {
  model = await startModelServer();
  await start();
});

afterAll(async () => {
  await engine.stop();
  await model.close();
});

const transcript = (options?: TranscriptOptions) => new ClaudeTranscript(configDir, options);
const status = async () => (await engine.api<Status>('/api/status')).transcripts!;
const sessions = async () => (await engine.api<SessionList>('/api/sessions')).sessions;

async function detailOf({ sessionId }: ClaudeTranscript): Promise<SessionDetail | undefined> {
  const session = (await sessions()).find(({ clientSessionId }) => clientSessionId === sessionId);
  return session && engine.api<SessionDetail>(`/api/sessions/${session.id}`);
}

function shown(file: ClaudeTranscript, fields: object): Promise<SessionDetail> {
  return vi.waitFor(async () => {
    const detail = await detailOf(file);
    expect(detail?.session).toMatchObject(fields);
    return detail!;
  }, 20_000);
}

/** Changes are read in order, so all earlier ones have been once a new session shows. */
async function caughtUp(): Promise<void> {
  await shown(transcript().prompt('Marker').step().write(), { callCount: 1 });
  await engine.settled();
}

/** Gives the reply's id. Calls with no identity are one session if they name one product. */
async function capture(sessionId: string | null, prompt: string, product = 'claude-cli') {
  const identity = sessionId && { 'x-claude-code-session-id': sessionId };
  const messages = [{ role: 'user', content: prompt }];
  const response = await fetch(`${engine.baseUrl('anthropic').replace(/\/$/, '')}/v1/messages`, {
    method: 'POST',
    headers: { 'user-agent': `${product}/2.1.114`, ...identity },
    body: JSON.stringify({ model: 'claude-sonnet-4-6', max_tokens: 100, messages }),
  });
  const { id } = (await response.json()) as { id: string };
  await engine.settled();
  return id;
}

function storedText(): string {
  const records = listJournals(engine.dataDir).flatMap(({ id }) => {
    return [...scan(journalPath(engine.dataDir, id), 0)];
  });
  return records.map(({ entry }) => `${entry?.line}${entry?.bytes}`).join('');
}

function snapshotOf(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  return names.map((name) => [name, statSync(join(folder, name)).mtimeMs]);
}

test('a session is followed row by row, in a folder that came later, and nothing is invented', async () => {
  const file = transcript().prompt('Tidy the shed').step({ tool: LIST }).step();
  const [prompt, text, ...rest] = file.take().split(/(?<=\n)/);
  const early = text!.replace('"tool_use"', 'null').replace(':100}', ':1}');

  file.write(prompt! + early + rest[0]!.slice(0, 50));
  await shown(file, { callCount: 1, toolCallCount: 0, partialCalls: 1, usage: { output: 1 } });
  await vi.waitFor(async () => expect((await status()).skipped.brokenLines).toBe(1));
  file.write(rest.join('').slice(50));

  const { calls, toolCalls } = await shown(file, {
    title: 'Tidy the shed',
    clientVersion: '2.1.114',
    workspace: '/work/shed',
    branches: ['main'],
    callCount: 2,
    transcriptCalls: 2,
    partialCalls: 0,
    usage: { input: 2000, output: 200 },
  });
  expect(toolCalls).toMatchObject([{ target: 'ls', status: 'ok', durationInferred: true }]);
  expect(await engine.api<CallDetail>(`/api/calls/${calls[0]?.id}`)).toMatchObject({
    call: { source: 'transcript', outcome: 'ok', status: null, ttftMs: null, durationMs: null },
    requestHeaders: [],
    responseHeaders: [],
    headersMs: null,
    missing: ['system prompt', 'tools', 'reminders', 'billing'],
  });
  await vi.waitFor(async () => expect((await status()).skipped.brokenLines).toBe(0));
});

test('a tool has its own time, and its outcome even if the session ends on its result', async () => {
  const file = transcript().prompt('Sweep up').step({ tool: LIST });
  file.at += 60_000;
  file.prompt('And quickly').step({ tool: LIST }).step({ tool: LIST });
  const lines = file.take().replace(/"tool_result"(?!.*"tool_result")/s, '$&,"is_error":true');
  file.write(lines);

  await vi.waitFor(async () => {
    const { toolCalls } = await shown(file, { callCount: 3 });
    expect(toolCalls).toMatchObject([
      { status: 'ok', durationMs: 2000, durationInferred: true },
      { status: 'ok', durationMs: 2000 },
      { status: 'error', durationMs: 2000, resultCallId: null },
    ]);
  }, 20_000);
});

test('an import knows a renamed file by its content, and says why a deleted session stays away', async () => {
  const [rollout] = globSync('test/fixtures/codex-rollouts/0.47.0/*');
  const path = join(temporaryDirectory(), 'bug.jsonl');
  copyFileSync(rollout!, path);
  const request = { method: 'POST', body: JSON.stringify({ path }) };
  const importIt = () => engine.api<ImportResult>('/api/transcripts/import', request);

  const { addedCalls, sessionIds } = await importIt();
  expect(addedCalls).toBe(5);
  await engine.api(`/api/sessions/${sessionIds[0]}`, { method: 'DELETE' });
  expect(describeImport('bug.jsonl', await importIt())).toContain('5 calls of deleted sessions');
});

test('Compare says nothing of text that a transcript left out', async () => {
  const shape = { system: [{ type: 'text', text: 'Be brief. '.repeat(200) }], tools: [] };
  const ids = [];
  for (const file of [transcript(), transcript({ shape })]) {
    ids.push((await shown(file.prompt('Hoe').step().write(), { callCount: 1 })).session.id);
  }
  expect(await engine.api(`/api/sessions/${ids.join('/compare/')}`)).toMatchObject({
    setup: null,
    edits: [{ what: 'client' }],
    causes: { setup: 0 },
  });
});

test('words are found as they are shown, past terminal colours and the marks of Markdown', async () => {
  const tool = { ...LIST, result: '\x1b[31mFAIL\x1b[0m quokka' };
  const file = transcript()
    .prompt('Test')
    .step({ tool })
    .step({ text: 'A **bold tapir** runs `npm`.' });
  await shown(file.write(), { callCount: 2 });
  await engine.settled();

  for (const phrase of ['FAIL quokka', 'bold tapir runs npm.']) {
    const q = encodeURIComponent(`"${phrase}"`);
    expect((await engine.api<SessionList>(`/api/sessions?q=${q}`)).total, phrase).toBe(1);
  }
});

test('a call that was read in two goes is one call in an archive and in a HAR file', async () => {
  const [original] = await sessions();
  const other = await startTestEngine();
  try {
    for (const format of ['tracepane', 'har']) {
      const file = await engine.fetch(`/api/export?format=${format}&session=${original?.id}`);
      const body = await file.arrayBuffer();
      await other.api('/api/sessions?all=true', { method: 'DELETE' });
      await other.api('/api/import', { method: 'POST', body });
      await other.api('/api/import', { method: 'POST', body });
      await other.settled();
      expect((await other.api<SessionList>('/api/sessions')).sessions).toEqual([original]);
    }
  } finally {
    await other.stop();
  }
});

test('bad lines, unknown rows, CRLF and an empty file lose nothing else, and are counted', async () => {
  const file = transcript();
  const lines = [
    `\uFEFF${file.prompt('Count the pots').step().take('\r\n')}\r\n`,
    'not JSON\n',
    '{"type":"from-a-later-version"}\n',
    `{"type":"user","message":"${'x'.repeat(33 * MIB)}"}\n`,
    `{"type":"assistant","message":{"id":"cut sh${file.step().take()}`,
    file.step().take().trimEnd(),
  ];
  transcript().write('');
  file.write(lines.join(''));

  await shown(file, { title: 'Count the pots', callCount: 3 });
  await engine.settled();
  expect((await status()).skipped).toEqual({ brokenLines: 3, unknownRows: 1, unreadableFiles: 0 });
});

test('a file that is rewritten, moved or deleted adds only what is new, and its session stays', async () => {
  const file = transcript().prompt('Oil the shears').step().step().write();
  await shown(file, { callCount: 2 });
  const [, , second] = readFileSync(file.path, 'utf8').split(/(?<=\n)/);

  writeFileSync(file.path, second! + file.step().step().take());
  await shown(file, { callCount: 4 });
  const moved = join(configDir, 'projects', 'elsewhere', 'moved.jsonl');
  mkdirSync(dirname(moved));
  renameSync(file.path, moved);
  writeFileSync(moved, file.step().take(), { flag: 'a' });
  await shown(file, { callCount: 5 });
  rmSync(dirname(moved), { recursive: true });
  await caughtUp();

  await shown(file, { callCount: 5 });
});

test('a provider’s key is masked, the client’s title is taken, and a stop is noted', async () => {
  const key = 'sk-ant-api03-shown-by-a-tool-0123456789';
  const file = transcript().prompt('Show the environment');
  file.step({ tool: { ...LIST, result: `KEY=${key}` } }).step({ id: 'last', tool: LIST });
  file.rows.at(-1)!.message = {
    role: 'user',
    content: [
      {
        type: 'tool_result',
        tool_use_id: 'toolu_last',
        content: "The user doesn't want to proceed",
      },
    ],
  };
  file.prompt('[Request interrupted by user for tool use]');
  file.rows.push({ type: 'custom-title', customTitle: 'Keys', sessionId: file.sessionId });

  const { toolCalls } = await shown(file.write(), { title: 'Keys', status: 'waiting' });

  expect(toolCalls.map(({ status }) => status)).toEqual(['ok', 'declined']);
  expect(storedText()).toContain(`KEY=${'*'.repeat(key.length)}`);
  expect(storedText()).not.toContain(key);
});

test('in version 1.0 subagents that share the session’s file are told apart', async () => {
  const main = transcript().prompt('Ask twice');
  const children = ['Count pots', 'Count tools'].map((prompt) => {
    main.step({ tool: { name: 'Task', input: { prompt, description: prompt }, result: 'Two.' } });
    const child = transcript({ sessionId: main.sessionId, startAt: main.at });
    const { rows } = child.prompt(prompt).step({ tool: LIST }).step();
    return rows.map((row) => ({ ...row, isSidechain: true }));
  });
  main.rows.push(...children[0]!.flatMap((row, at) => [row, children[1]![at]!]));

  const { agents } = await shown(main.write(), { callCount: 6, agentCount: 3 });

  expect(agents.map(({ description }) => description)).toEqual([null, 'Count pots', 'Count tools']);
});

test('the wire wins when it comes first, with an identity or without', async () => {
  for (const hasIdentity of [true, false]) {
    const file = transcript({ startAt: Date.now() - 2000 });
    const prompt = `Sweep ${file.sessionId}`;
    const id = await capture(hasIdentity ? file.sessionId : null, prompt, 'first');

    file.prompt(prompt).step({ id }).prompt('And uncaptured').step().write();
    await caughtUp();

    const [session, another] = (await sessions()).filter(({ title }) => title === prompt);
    const { calls, agents, turns } = await engine.api<SessionDetail>(
      `/api/sessions/${session?.id}`,
    );
    expect(another).toBeUndefined();
    expect(calls.map(({ source }) => source)).toEqual(['wire', 'transcript']);
    expect(calls[1]?.previousCallId).toBe(calls[0]?.id);
    expect([agents.length, turns.length]).toEqual([1, 2]);
  }
});

test('the wire wins when it comes second, and again when the index is rebuilt', async () => {
  const files = [true, false].map((hasIdentity) => {
    return { hasIdentity, file: transcript({ startAt: Date.now() - 2000 }) };
  });
  const reader = engine;
  engine = await startTestEngine({ upstream: model.url });
  for (const { hasIdentity, file } of files) {
    const id = await capture(hasIdentity ? file.sessionId : null, 'Rake', 'second');
    file.prompt('Rake').step({ id }).prompt('And uncaptured').step().write();
  }
  const body = await (await engine.fetch('/api/export?format=tracepane&all=true')).arrayBuffer();
  await engine.stop();
  engine = reader;
  for (const { file } of files) await shown(file, { transcriptCalls: 2 });
  const counts = async () =>
    (await sessions())
      .filter(({ title }) => title === 'Rake')
      .map(({ callCount, transcriptCalls, agentCount }) => [
        callCount,
        transcriptCalls,
        agentCount,
      ]);

  await engine.api('/api/import', { method: 'POST', body });
  await engine.settled();
  expect(await counts()).toEqual(Array(2).fill([2, 1, 1]));
  await restart(() => rmSync(join(engine.dataDir, 'index.sqlite')));
  expect(await counts()).toEqual(Array(2).fill([2, 1, 1]));
});

test('copied calls stay with their session, nothing is read twice, and no deleted call comes back', async () => {
  const [original, fork, read, unread] = [transcript(), transcript(), transcript(), transcript()];
  await shown(read.prompt('Read').step().write(), { callCount: 1 });
  await restart(() => {}, 'off');
  unread.at = Date.now() - 60_000;
  unread
    .prompt('Captured')
    .step({ id: await capture(unread.sessionId, 'Captured') })
    .write();
  const anonymous = transcript({ startAt: Date.now() - 60_000 }).prompt('Anonymous');
  anonymous.step({ id: await capture(null, 'Anonymous') }).write();
  const doomed = (await sessions()).filter(({ title }) => /^(Read|Captured|Anon)/.test(title));
  expect(doomed).toHaveLength(3);
  for (const { id } of doomed) await engine.api(`/api/sessions/${id}`, { method: 'DELETE' });
  const copyOf = ({ path, sessionId }: ClaudeTranscript) =>
    readFileSync(path, 'utf8').replaceAll(sessionId, fork.sessionId);
  original.prompt('Original').step().step().write();
  utimesSync(original.path, new Date(original.at), new Date(original.at));
  fork.at = original.at;
  fork
    .write(copyOf(original) + copyOf(read))
    .prompt('Forked')
    .step()
    .write();
  read.write('\n');
  const before = snapshotOf(configDir);

  await restart();

  await shown(original, { callCount: 2 });
  await shown(fork, { callCount: 1 });
  expect((await sessions()).filter(({ title }) => /^(Captured|Anon)/.test(title))).toEqual([]);
  expect(await detailOf(read)).toBeUndefined();
  expect(snapshotOf(configDir)).toEqual(before);

  // A change that keeps a file's size and time would show only if the file were read again.
  await restart(() => {
    writeFileSync(original.path, readFileSync(original.path, 'utf8').replaceAll('msg_', 'new_'));
    utimesSync(original.path, new Date(original.at), new Date(original.at));
  });
  await shown(original, { callCount: 2 });
});

test('a session that retention pruned does not come back', async () => {
  const old = transcript({ startAt: Date.now() - 40 * DAY });
  await shown(old.prompt('Old').step().write(), { callCount: 1 });

  writeFileSync(engine.configFile, 'retentionDays: 30');
  await vi.waitFor(async () => {
    await engine.api('/api/storage/prune', { method: 'POST' });
    expect(await detailOf(old)).toBeUndefined();
  }, 20_000);
  await restart(() => old.write('\n'));

  expect(await detailOf(old)).toBeUndefined();
});
