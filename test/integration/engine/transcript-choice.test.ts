import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { EngineClient } from '../../../src/attach';
import type { SessionDetail } from '../../../src/model/api';
import { writeFile } from '../../support/agents';
import { Repository } from '../../support/code/repository';
import { startTestEngine, until, type TestEngine } from '../../support/engine';
import { temporaryDirectory } from '../../support/environment';
import { importTranscripts, sessionsOf } from '../../support/transcripts';
import { call, filesHolding, tracepane, windowWith } from './support';

// The tests share one engine, and follow one user from the first question on.

const home = temporaryDirectory();
const otherHome = temporaryDirectory();
let engine: TestEngine;
let client: EngineClient;

const cli = (...args: string[]) => tracepane([...args, '--data-dir', engine.dataDir]);
const titles = async () => (await sessionsOf(engine)).map(({ session }) => session.title);
const shown = (title: string) =>
  until(`${title} shows`, async () => {
    return (await sessionsOf(engine)).find(({ session }) => session.title === title);
  });

/** A Codex thread of one call, made now, that costs $1.00 at gpt-5's price. */
function writeRollout(codexHome: string, prompt: string, cwd = '/shed', more = ''): string {
  const id = randomUUID();
  const said = (role: string, type: string, text: string) => {
    return { type: 'message', role, content: [{ type, text }] };
  };
  const usage = { input_tokens: 80, output_tokens: 99_990 };
  const rows = Object.entries({
    session_meta: [{ id, cwd, cli_version: '0.150.0' }],
    turn_context: [{ model: 'gpt-5' }],
    response_item: [said('user', 'input_text', prompt), said('assistant', 'output_text', 'Done.')],
    token_usage_record: [{ response_id: `resp_${id}`, usage }],
  }).flatMap(([type, payloads]) => {
    return payloads.map((payload) => JSON.stringify({ timestamp: new Date(), type, payload }));
  });
  const file = path.join(codexHome, 'sessions', `rollout-${id}.jsonl`);
  writeFile(file, `${rows.join('\n')}\n${more}`);
  return file;
}

function register(changes: Parameters<typeof windowWith>[0]) {
  return client.registerWindow('w', windowWith({ workspace: '/shed', ...changes }));
}

beforeAll(async () => {
  writeRollout(home, 'Past', '/shed', 'not JSON\n{"type":"weather"}\n');
  writeRollout(otherHome, 'Of the window');
  engine = await startTestEngine({ env: { CODEX_HOME: home } });
  client = new EngineClient(engine);
});

afterAll(async () => {
  client.close();
  await engine.stop();
});

it('asks first, and counts the sessions where each window keeps them too', async () => {
  expect((await cli('sessions')).stderr).toMatch(/saved 1 session on.*transcripts on/s);
  await register({ homes: { CODEX_HOME: otherHome } });
  await engine.settled();

  expect((await client.status()).transcripts).toMatchObject({ mode: 'ask', found: 2 });
  expect(filesHolding(engine.dataDir, 'Past')).toEqual([]);
  expect(await titles()).toEqual([]);
});

it('reads all on request, saves the answer, and counts what it skipped', async () => {
  expect((await cli('transcripts', 'on')).stdout).toContain('History now holds 2 sessions.');

  expect(readFileSync(engine.configFile, 'utf8')).toContain('transcripts: on');
  expect((await cli('doctor')).stdout).toContain('Skipped 1 broken line, 1 unknown row.');
});

it('says where a session came from, and invents nothing in an export', async () => {
  const { id } = (await shown('Past')).session;
  const exported = (format: string) => engine.fetch(`/api/export?session=${id}&format=${format}`);
  const source = /came from Codex's own transcript.*leaves out the system prompt and the tool/s;

  expect((await cli('show', id)).stdout).toMatch(source);
  expect(await (await exported('markdown')).text()).toMatch(source);
  expect(await (await exported('csv')).text()).toContain('"transcript"');
  expect((await (await exported('har')).json()).log.entries).toMatchObject([
    {
      comment: expect.stringContaining('rebuilt'),
      timings: { wait: -1 },
      request: { headers: [] },
      response: { status: 0, headers: [] },
    },
  ]);
});

it.each(['tracepane', 'har'])('keeps the label and the cost through a %s file', async (format) => {
  const file = writeRollout(temporaryDirectory(), `As ${format}`);
  const [id] = (await importTranscripts(engine, file)).sessionIds;
  const before = await engine.api<SessionDetail>(`/api/sessions/${id}`);
  const body = await (await engine.fetch(`/api/export?session=${id}&format=${format}`)).blob();
  await engine.api(`/api/sessions/${id}`, { method: 'DELETE' });

  await engine.api('/api/import', { method: 'POST', body });

  expect((await shown(`As ${format}`)).calls).toEqual(before.calls);
  await engine.api(`/api/sessions/${id}`, { method: 'DELETE' });
});

it('never reads what a paused workspace did, even on import', async () => {
  await register({ paused: true });
  const file = writeRollout(home, 'In the pause');
  writeRollout(home, 'Elsewhere', '/attic');
  await shown('Elsewhere');
  await register({ paused: false });
  await engine.settled();
  writeRollout(home, 'After the pause');
  await shown('After the pause');

  expect((await cli('import', file)).stdout).toContain('Left out 1 call made while');
  expect(await titles()).not.toContain('In the pause');
});

it('stops a captured call for what uncaptured ones spent', async () => {
  // Four sessions are in history, at a dollar each.
  await register({ settings: { rules: { budgets: { dayUsd: 4.5 } } } });
  expect((await call(engine.url)).status).not.toBe(402);

  writeRollout(home, 'One more');

  await until('it stops', async () => (await call(engine.url)).status === 402);
  expect((await client.status()).rules?.alerts).toMatchObject([{ spentUsd: expect.closeTo(5) }]);
  await register({});
});

it('keeps no text with figures, and reads nothing when off, except on import', async () => {
  const count = (await titles()).length;
  await client.api.send('PATCH /api/settings', { body: { key: 'transcripts', value: 'figures' } });
  await engine.settled();
  writeRollout(home, 'Confidential');
  await until('it shows', async () => (await titles()).length > count);
  expect(await engine.api('/api/search?q=Confidential')).toMatchObject({ hits: [] });
  expect(await titles()).not.toContain('Confidential');

  await register({ settings: { transcripts: 'off' } });
  await engine.settled();
  writeRollout(home, 'By hand');
  expect((await cli('transcripts', 'on')).stderr).toContain(
    "editor's setting tracepane.transcripts",
  );
  expect((await cli('import', home)).stdout).toContain('Imported 1 call in 1 session');
  expect(await cli('import', temporaryDirectory())).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('holds no call'),
  });
});

it('gives the savings of a repository from any folder in it, and with a closing slash', async () => {
  const { folder } = Repository.create({ 'src/cart.js': '' });
  await cli('import', writeRollout(home, 'In the shop', folder));
  await engine.settled();

  const args = ['savings', '--json', '--data-dir', engine.dataDir];
  const { stdout } = await tracepane(args, {}, path.join(folder, 'src'));
  expect(JSON.parse(stdout)).toMatchObject({ sessionCount: 1 });
  const workspace = `${folder}/`;
  expect(await client.api.get('/api/savings', { workspace })).toMatchObject({ sessionCount: 1 });
});
