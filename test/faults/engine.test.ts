import { cpSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { journalIdOf, journalPath } from '../../src/journal/files';
import { scan } from '../../src/journal/scan';
import type { SessionDetail, SessionList, Status } from '../../src/model/api';
import { HOUR } from '../../src/model/units';
import { startTestEngine, until, type TestEngineOptions } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import { FORMAT_1 } from '../support/store/fixture';
import { ask, storedCalls, storedQuestions, useProvider } from './support';

const HOOKS = join(import.meta.dirname, '../support/fault-hooks.cjs');
const provider = useProvider();

async function start(options: TestEngineOptions = {}) {
  const engine = await startTestEngine({ upstream: provider.url, ...options });
  onTestFinished(async () => void (await engine.stop('SIGKILL')));
  return engine;
}

async function startWithFaults() {
  const controls = temporaryDirectory();
  function moveClock(offset: number): void {
    writeFileSync(join(controls, 'next'), String(offset));
    renameSync(join(controls, 'next'), join(controls, 'clock-offset'));
  }
  async function crash(worker: string): Promise<void> {
    const order = join(controls, `crash-${worker}.js`);
    writeFileSync(order, '');
    await until(`the ${worker} crashes`, () => !existsSync(order));
  }
  moveClock(0);
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(HOOKS)}`, TEST_FAULT_CONTROLS: controls };
  return { engine: await start({ env }), moveClock, crash };
}

test.each(['index-worker', 'journal-worker'])('a crashed %s is replaced', async (worker) => {
  const { engine, crash } = await startWithFaults();
  await ask(engine, 'Before');
  await engine.settled();

  await crash(worker);
  await until('the crash is logged', () => engine.output().includes('Crashed on request'));
  await ask(engine, 'After');

  expect(await storedQuestions(engine)).toEqual(['Before', 'After']);
  expect(await engine.api<Status>('/api/status')).toMatchObject({ dropped: 0, problems: [] });
});

test('calls keep their order and their cost while the clock is moved both ways', async () => {
  const { engine, moveClock } = await startWithFaults();
  const offsets = [0, -HOUR, -3000 * HOUR, 48 * HOUR, 0];
  for (const [at, offset] of offsets.entries()) {
    moveClock(offset);
    await ask(engine, `Call ${at}`);
  }

  const calls = await storedCalls(engine);
  expect(calls.map(({ question }) => question)).toEqual(offsets.map((_, at) => `Call ${at}`));
  for (const { costUsd, durationMs } of calls) {
    expect(costUsd).toBeCloseTo((100 * 3 + 7 * 15) / 1e6, 9);
    expect(durationMs).toBeGreaterThanOrEqual(0);
  }
});

test('a damaged journal loses only the call that needs those bytes, and says so', async () => {
  const first = await start();
  for (const question of ['One', 'Two', 'Three']) await ask(first, question);
  await first.stop();
  const file = journalPath(first.dataDir, journalIdOf('one'));
  const { location } = [...scan(file, 0)].find(({ entry }) => entry?.bytes.includes('"Two"'))!;
  const bytes = readFileSync(file);
  bytes[location.offset + location.size - 2]! ^= 0xff;
  writeFileSync(file, bytes);
  writeFileSync(join(first.dataDir, 'index.sqlite'), 'not an index');

  const engine = await start({ dataDir: first.dataDir });
  const calls = await storedCalls(engine);
  const answers = await Promise.all(
    calls.map(({ id }) => engine.fetch(`/api/calls/${id}/request`)),
  );
  expect(answers.map(({ status }) => status)).toEqual([200, 410, 200]);
  expect(calls.map(({ incomplete }) => incomplete)).toEqual([false, true, false]);
  const { sessions } = await engine.api<SessionList>('/api/sessions');
  expect(sessions[0]!.gaps).toEqual([expect.stringContaining('damaged')]);
});

describe('stored data', () => {
  function copyOfFormat1(): string {
    const dataDir = temporaryDirectory();
    cpSync(FORMAT_1, dataDir, { recursive: true });
    return dataDir;
  }

  test('of format 1 opens whole, and takes new calls', async () => {
    const engine = await start({ dataDir: copyOfFormat1() });
    await ask(engine, 'Hello again', 'fixture');
    await engine.settled();

    const { session, calls } = await engine.api<SessionDetail>(
      `/api/sessions/${journalIdOf('fixture')}`,
    );
    expect(session).toMatchObject({ title: 'Greetings', pinned: true, gaps: [] });
    expect(calls.map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'interrupted', 'ok']);
    expect(calls[1]).toMatchObject({ preview: 'Bye', durationMs: 150 });
  });

  test('of a newer format is left untouched, while calls are forwarded', async () => {
    const dataDir = copyOfFormat1();
    writeFileSync(join(dataDir, 'format-version'), '2\n');
    writeFileSync(join(dataDir, 'index.sqlite'), 'of a newer release');
    const files = [journalPath(dataDir, journalIdOf('fixture')), join(dataDir, 'index.sqlite')];
    const before = files.map((file) => readFileSync(file));

    const engine = await start({ dataDir });
    await ask(engine, 'Hello again', 'fixture');
    await engine.fetch(`/api/sessions/${journalIdOf('fixture')}`, { method: 'DELETE' });
    const { problems } = await engine.api<Status>('/api/status');
    await engine.stop();

    expect(problems).toEqual([expect.stringMatching(/newer Tracepane.*Update Tracepane/)]);
    expect(files.map((file) => readFileSync(file))).toEqual(before);
  });
});
