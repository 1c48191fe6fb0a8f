import { spawn } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { findEngine, wasStoppedByUser } from '../../../src/attach';
import { VERSION } from '../../../src/model/version';
import { DIST, until, upstreamVariables } from '../../support/engine';
import { cleanEnvironment, temporaryDirectory } from '../../support/environment';
import { startInternet } from '../../support/internet';
import { createGate } from '../../support/model-server';
import {
  beginCall,
  call,
  ensureForTest,
  launchInTunnel,
  listenTo,
  modelForTest,
  outcomes,
  processEnds,
  storedCalls,
  windowWith,
} from './support';

const KEEP_ALIVE = { connection: 'keep-alive' };

/** Runs this build under another version number. */
async function startVersion(version: string, flags = ['--background']) {
  const [dist, dataDir] = [temporaryDirectory(), temporaryDirectory()];
  const cli = path.join(dist, 'cli.js');
  cpSync(DIST, dist, { recursive: true });
  writeFileSync(cli, readFileSync(cli, 'utf8').replaceAll(`"${VERSION}"`, `"${version}"`));

  const args = [cli, 'start', '--data-dir', dataDir, '--port', '0', ...flags];
  const env = cleanEnvironment(dist, upstreamVariables());
  const child = spawn(process.execPath, args, { env, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { dataDir, engine: await until('it listens', () => findEngine(dataDir)) };
}

it('hands the port to a newer engine while a stream finishes, and records both', async () => {
  const gate = createGate();
  const model = await modelForTest(({ lastUserText }) => {
    return { text: 'One two three.', gate: lastUserText === 'slow' ? gate : undefined };
  });
  const { dataDir, engine: older } = await startVersion('0.0.1');
  await older.registerWindow('w', windowWith({ upstreams: { anthropic: model.url } }));
  const stream = await listenTo(older, 'w');
  const baseUrl = older.baseUrl('anthropic', 'w');
  const slow = await beginCall(baseUrl, 'slow', KEEP_ALIVE);

  const newer = await ensureForTest(dataDir);
  await stream.closed;
  expect(newer.file).toEqual({ ...older.file, version: VERSION, pid: newer.file.pid });
  expect(await wasStoppedByUser(dataDir)).toBe(false);

  // Both calls belong to one journal, which is still the older engine's to write.
  expect((await call(baseUrl, 'quick')).text).toContain('message_stop');
  await until('the slow call is on disk', () => storedCalls(dataDir).length > 0);
  expect(storedCalls(dataDir)).toHaveLength(1);
  expect((await newer.status()).pending).toBeGreaterThan(0);

  gate.release();
  expect(await slow.ended).toBeNull();
  expect((await call(baseUrl, 'on the same connection', KEEP_ALIVE)).text).toContain(
    'message_stop',
  );
  await processEnds(older.file.pid);
  expect(await outcomes(newer)).toEqual(['ok', 'ok', 'ok']);
  const stored = storedCalls(dataDir);
  expect(stored.map((one) => one.requestBody().toString()).sort()).toEqual(
    model.exchanges.map(({ body }) => body).sort(),
  );
  expect(stored[0]?.responseBody().toString()).toBe(slow.text);
});

it('hands a tunnel over too, once its stream has finished', async () => {
  const gate = createGate();
  const internet = await startInternet(await modelForTest(() => ({ text: 'One two.', gate })));
  onTestFinished(internet.close);
  const { dataDir, engine: older } = await startVersion('0.0.1');
  const agent = await launchInTunnel(older, internet);
  const slow = agent.call('slow');
  await gate.reached;

  const newer = await ensureForTest(dataDir);
  gate.release();
  expect((await slow).text).toContain('message_stop');
  await processEnds(older.file.pid);
  expect((await agent.call('next')).text).toContain('message_stop');
  expect(await outcomes(newer)).toEqual(['ok', 'ok']);
});

it.each([
  ['a newer engine', '999.0.0', ['--background']],
  ['an older engine that the user runs in the foreground', '0.0.1', []],
])('attaches to %s and leaves it running', async (_, version, flags) => {
  const { dataDir, engine } = await startVersion(version, flags);
  await engine.json(`/api/engine/handover?to=${VERSION}`, { method: 'POST' });
  expect((await ensureForTest(dataDir)).file).toEqual({ ...engine.file, version });
});

it('keeps the older engine when the newer one cannot start', async () => {
  const { dataDir, engine } = await startVersion('0.0.1');
  const attached = await ensureForTest(dataDir, { TRACEPANE_MAX_BODY_BYTES: 'plenty' });
  expect(attached.file).toEqual(engine.file);
});
