import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import MarkdownIt from 'markdown-it';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { EXPORT_FORMAT_NAMES, type TransferProgress } from '../../../src/model/transfer';
import { Chat } from '../../support/chat';
import { startTestEngine, type TestEngine } from '../../support/engine';
import { temporaryDirectory } from '../../support/environment';
import { recordLeakySession } from '../../support/leaky-session';
import { startModelServer, type ModelServer } from '../../support/model-server';
import { bodyOf, exported, SECRET_PARTS, STREAMED_KEY, TYPED_KEY } from '../../support/transfer';
import { tracepane } from '../engine/support';

let server: ModelServer;
let engine: TestEngine;
let leaky: Awaited<ReturnType<typeof recordLeakySession>>;

beforeAll(async () => {
  server = await startModelServer();
  engine = await startTestEngine({ upstream: server.url });
  leaky = await recordLeakySession(engine, server, 'leaky');
  const headers = { authorization: 'Bearer sk-ant-oat-made-up' };
  await new Chat(engine, server, 'plan', { headers }).say('On a plan');
  await new Chat(engine, server, 'unpriced', { model: 'nobodys-model' }).say(' @SUM(A1)');
});
afterAll(async () => {
  await engine.stop();
  await server.close();
});

/** A file's text, with all that is compressed in it unpacked. */
function unpacked(format: string, bytes: Buffer): string {
  if (format === 'tracepane') return gunzipSync(bytes).toString();
  return bytes.toString().replace(/(?<=>)H4sI[\w+/=]+/g, (data) => {
    return gunzipSync(Buffer.from(data, 'base64')).toString();
  });
}

async function csv(query: string): Promise<Record<string, string>[]> {
  return parse((await exported(engine, `format=csv&${query}`)).bytes, { bom: true, columns: true });
}

describe('masking', () => {
  test.each(EXPORT_FORMAT_NAMES)('%s holds no secret, and counts them', async (format) => {
    const masked = await exported(engine, `format=${format}&session=${leaky.id}`);
    expect(unpacked(format, masked.bytes)).not.toMatch(SECRET_PARTS);
    // A table has only the title and the previews, and so no tool's input.
    expect(masked).toMatchObject({ finished: true, sessions: 1, masked: format === 'csv' ? 2 : 3 });

    const plain = await exported(engine, `format=${format}&session=${leaky.id}&mask=false`);
    expect(unpacked(format, plain.bytes)).toMatch(SECRET_PARTS);
    expect(unpacked(format, plain.bytes)).not.toMatch(/made-up/);
  });

  test('no one event names the streamed key, and history keeps what was sent', async () => {
    expect(leaky.stream).not.toContain(`token: ${STREAMED_KEY}`);
    const { calls } = await leaky.chat.detail();
    expect(await bodyOf(engine, calls[0].id, 'request')).toContain(TYPED_KEY);
  });
});

describe('CSV', () => {
  test('of sessions keeps metered, subscription and unpriced apart', async () => {
    const [metered, plan, unpriced] = await csv('');
    const { session } = await leaky.chat.detail();
    expect(metered).toMatchObject({
      calls: '4',
      failed_calls: '1',
      subscription_equivalent_usd: '',
    });
    expect(Number(metered.metered_usd)).toBeCloseTo(session.costUsd!, 8);
    expect(plan.metered_usd).toBe('');
    expect(Number(plan.subscription_equivalent_usd)).toBeGreaterThan(0);
    expect(unpriced).toMatchObject({ metered_usd: '', unpriced_calls: '1' });
  });

  test('of calls leaves unknown usage empty, and follows a filter', async () => {
    const rows = await csv(`session=${leaky.id}`);
    expect(rows.map((row) => row.http_status)).toEqual(['200', '200', '529', '200']);
    expect(rows[2]).toMatchObject({ input_tokens: '', metered_usd: '', outcome: 'error' });
    expect(await csv('rows=calls')).toHaveLength(6);
    expect(await csv('rows=calls&q=model:nobody')).toHaveLength(1);
  });

  test('has no cell that a spreadsheet would run', async () => {
    const titles = (await csv('')).map(({ title }) => title.slice(0, 9));
    expect(titles).toEqual(["'=1+1; ün", 'On a plan', "'@SUM(A1)"]);
  });
});

test('HAR has each call with its bodies and timings', async () => {
  const { bytes } = await exported(engine, `format=har&session=${leaky.id}&mask=false`);
  const { log } = JSON.parse(bytes.toString());
  const { calls } = await leaky.chat.detail();
  expect(log).toMatchObject({ version: '1.2', pages: [{ id: leaky.id }] });
  expect(log.entries).toHaveLength(4);
  for (const [index, { request, response, time, timings }] of log.entries.entries()) {
    expect(request.postData.text).toBe(await bodyOf(engine, calls[index].id, 'request'));
    expect(response.content.text).toBe(await bodyOf(engine, calls[index].id, 'response'));
    expect(timings.wait + timings.receive).toBeCloseTo(time);
  }
});

test('Markdown tells the conversation in order, and its markup stays text', async () => {
  const { bytes } = await exported(engine, `format=markdown&session=${leaky.id}`);
  const order = /is my token[^]*I will log in[^]*Login[^]*Logged in[^]*Make a key[^]*Overloaded/;
  expect(bytes.toString()).toMatch(order);
  const page = new MarkdownIt({ html: true }).render(bytes.toString());
  expect(page).toContain('It said &lt;/script&gt;&lt;img');
  expect(page).not.toMatch(/<img|<\/script/);
});

test('an export stops when its reader leaves', async () => {
  const big = new Chat(engine, server, 'big');
  await big.say('word '.repeat(600_000));
  for (let turn = 0; turn < 9; turn++) await big.say('More');
  const progress = () => engine.api<TransferProgress>('/api/transfers/left');
  const response = await engine.fetch(
    `/api/export?format=har&transfer=left&session=${big.sessionId}`,
  );
  await response.body!.cancel();
  await vi.waitFor(async () => expect((await progress()).error).toBe('Cancelled.'), 30_000);
  expect(await progress()).toMatchObject({ finished: false, total: 10 });
  await engine.api(`/api/sessions/${big.sessionId}`, { method: 'DELETE' });
});

describe('the commands', () => {
  const run = (...args: string[]) => tracepane([...args, '--data-dir', engine.dataDir]);

  test('export and import with no engine running, and twice adds nothing', async () => {
    const folder = temporaryDirectory();
    const file = path.join(folder, 'run one.tracepane');
    expect((await run('export', leaky.id.slice(0, 8), '--out', file)).stderr).toBe(
      `Exported 1 session to ${file}. Masked 3 credential-shaped strings.\n`,
    );
    expect(statSync(file).mode & 0o077).toBe(0);

    const elsewhere = (...args: string[]) => tracepane([...args, '--data-dir', `${folder}/data`]);
    expect((await elsewhere('import', file)).stdout).toMatch(/^Imported 4 calls in 1 session/);
    expect((await elsewhere('import', file)).stdout).toMatch(/^History already holds every call/);
    const table = await elsewhere('export', '--format', 'csv');
    expect(parse(table.stdout, { bom: true, columns: true })).toMatchObject([{ id: leaky.id }]);
    await elsewhere('stop');
  });

  test('name what is wrong, and leave an earlier file as it was', async () => {
    const folder = temporaryDirectory();
    const file = path.join(folder, 'notes.md');
    writeFileSync(file, 'Earlier');
    const cases: [args: string[], code: number, message: RegExp][] = [
      [['export', '--filter', 'model:none', '--out', file], 4, /no session to export/],
      [['export', '--out', `${folder}/no/a.har`], 2, /Cannot write .*a\.har: there is no such/],
      [['import', file], 2, /Cannot import notes\.md: it is neither/],
      [['import', folder], 2, /it holds no call/],
    ];
    for (const [args, code, message] of cases) {
      expect(await run(...args)).toMatchObject({ code, stderr: expect.stringMatching(message) });
    }
    expect(readdirSync(folder)).toEqual(['notes.md']);
    expect(readFileSync(file, 'utf8')).toBe('Earlier');
    await run('export', leaky.id, '--out', file);
    expect(readFileSync(file, 'utf8')).toMatch(/^# /);
  });
});
