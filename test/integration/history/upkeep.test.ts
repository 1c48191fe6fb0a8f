import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { journalPath, listJournals } from '../../../src/journal/files';
import type { Breakdown, CallFigures } from '../../../src/model/analytics';
import type { SessionList } from '../../../src/model/api';
import type { Storage } from '../../../src/model/storage';
import { DAY, MIB, MINUTE } from '../../../src/model/units';
import { startTestEngine, until, type TestEngineOptions } from '../../support/engine';
import { sessionIdOf, storeSessions } from '../../support/store/sessions';
import { windowWith } from '../engine/support';

function aged(title: string, days: number, workspace = '/repos/shop') {
  const steps = [{ at: Date.now() - days * DAY, tools: [`Read ${title}.ts`] }, {}];
  return { title, workspace, steps };
}

async function start(options: TestEngineOptions) {
  const engine = await startTestEngine(options);
  onTestFinished(async () => void (await engine.stop()));
  await engine.settled();
  const send = (method: string, route: string, body?: unknown) =>
    engine.fetch(`/api/${route}`, { method, body: JSON.stringify(body) });
  const sessions = async () => (await engine.api<SessionList>('/api/sessions')).sessions;
  return {
    ...engine,
    send,
    sessions,
    titles: async () => (await sessions()).map(({ title }) => title),
    storage: () => engine.api<Storage>('/api/storage'),
    change: (title: string, fields: unknown) =>
      send('PATCH', `sessions/${sessionIdOf(title)}`, fields),
  };
}

/** Every byte in the data directory but the journals', which are compressed. */
function bytesBesideJournals(dataDir: string): string {
  const files = readdirSync(dataDir, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ name }) => readFileSync(path.join(dataDir, name), 'latin1')).join();
}

test('a name and a pin outlive the index, and retention spares only what it should', async () => {
  const resumed = {
    title: 'resumed',
    steps: [{ at: Date.now() - 50 * DAY }, { at: Date.now() - DAY }],
  };
  const dataDir = storeSessions([
    aged('fresh', 6.9),
    aged('stale', 7.1),
    aged('dear', 99),
    resumed,
  ]);
  const first = await start({ dataDir });
  expect(await first.storage()).toMatchObject({ sessionCount: 4, callCount: 8, dueCount: 0 });
  const answer = await first.change('dear', { title: ' 账单 <b>\r\nbug ', pinned: true });
  expect(await answer.json()).toMatchObject({ session: { title: '账单 <b> bug', pinned: true } });
  await first.change('fresh', { title: 'Renamed' });
  await first.change('fresh', { title: '' });
  for (const bad of [{ title: 'x'.repeat(201) }, { pinned: 'yes' }, { name: 'x' }, undefined]) {
    expect((await first.change('fresh', bad)).status).toBe(400);
  }
  expect((await first.change('no such session', { pinned: true })).status).toBe(404);
  await first.stop();

  const reader = await start({ dataDir, config: { retentionDays: 7, readOnly: true } });
  expect(await reader.storage()).toMatchObject({ sessionCount: 4, nextPruneAt: null });
  await reader.stop();

  rmSync(path.join(dataDir, 'index.sqlite'));
  const second = await start({ dataDir, env: { TRACEPANE_RETENTION_DAYS: '7' } });
  await until('it has pruned', async () => (await second.titles()).length < 4);
  expect(await second.titles()).toEqual(['fresh', 'resumed', '账单 <b> bug']);
  expect(listJournals(dataDir)).toHaveLength(3);
});

test('a new limit waits for its turn or for the user, and the cap takes the oldest first', async () => {
  const open = { title: 'open', steps: [{ at: Date.now() - MINUTE }] };
  const dataDir = storeSessions([aged('a', 40), aged('b', 20), aged('c', 10), aged('d', 5), open]);
  const config = { retentionDays: 90 };
  const engine = await start({ dataDir, config });
  const setInEditor = (settings: object) =>
    engine.send('PUT', 'windows/w', { ...windowWith(), settings });
  const prune = async () => (await engine.send('POST', 'storage/prune')).json();

  await setInEditor({ retentionDays: 30 });
  expect(await engine.storage()).toMatchObject({ retentionDays: 30, dueCount: 1, sessionCount: 5 });
  expect(await prune()).toEqual({ deleted: 1 });

  const { journalBytes, indexBytes } = await engine.storage();
  await setInEditor({ maxStorageMb: (journalBytes + indexBytes - 1) / MIB });
  expect(await prune()).toEqual({ deleted: 1 });
  expect(await engine.titles()).toEqual(['open', 'd', 'c']);

  await engine.change('c', { pinned: true });
  await setInEditor({ maxStorageMb: 0.001 });
  await prune();
  expect(await engine.titles()).toEqual(['open', 'c']);
});

test('a cap takes about what it must, and the files then fit it', async () => {
  const sessions = Array.from({ length: 100 }, (_, index) =>
    aged(`job-${index}-of-many`, index + 1),
  );
  const dataDir = storeSessions(sessions);
  const engine = await start({ dataDir });
  await engine.send('DELETE', 'sessions?q=job-50-of');
  expect(bytesBesideJournals(dataDir)).not.toContain('job-50-of');
  for (const q of ['job_1', 'job%25many']) {
    expect(await (await engine.send('DELETE', `sessions?q=${q}`)).json()).toEqual({ deleted: 0 });
  }

  const { journalBytes, indexBytes } = await engine.storage();
  const cap = 0.8 * (journalBytes + indexBytes);
  await engine.send('PUT', 'windows/w', { ...windowWith(), settings: { maxStorageMb: cap / MIB } });
  await engine.send('POST', 'storage/prune');
  const left = await engine.storage();
  const facts = readdirSync(path.join(dataDir, 'facts')).map((name) => `facts/${name}`);
  const sizes = ['index.sqlite', ...facts].map((name) => statSync(path.join(dataDir, name)).size);
  const onDisk = sizes.reduce((sum, size) => sum + size, left.journalBytes);
  expect(onDisk / cap).toBeLessThan(1.001);
  expect(onDisk / cap).toBeGreaterThan(0.9);
});

test("the editor's longer retention holds from the first moment of a restart", async () => {
  const dataDir = storeSessions([aged('old', 20), aged('older', 40)]);
  const first = await start({ dataDir });
  await first.send('PUT', 'windows/w', { ...windowWith(), settings: { retentionDays: 30 } });
  await first.stop();

  const second = await start({ dataDir, config: { retentionDays: 7 } });
  await until('it has pruned', async () => (await second.titles()).length < 2);
  expect(await second.titles()).toEqual(['old']);
});

test('deleting by filter or all frees the disk, and leaves no trace', async () => {
  const secret = [
    aged('merger-plan', 1, '/repos/acme-deal'),
    aged('layoffs', 2, '/repos/acme-deal'),
  ];
  const dataDir = storeSessions([...secret, aged('harmless', 3, '/repos/acme-deal-site')]);
  await (await start({ dataDir })).stop();
  const traces = /merger-plan|layoffs/;
  expect(bytesBesideJournals(dataDir)).toMatch(traces);

  const engine = await start({ dataDir });
  const remove = (query: string) => engine.send('DELETE', `sessions?${query}`);
  for (const unclear of ['', 'q=%20', 'q=layoffs&all=true', 'q=since:9d&workspce=/x', 'q=cost:x']) {
    expect([unclear, (await remove(unclear)).status]).toEqual([unclear, 400]);
  }
  expect((await remove('workspace=/repos/acme-deal&expected=1')).status).toBe(409);
  expect(await engine.titles()).toHaveLength(3);

  expect(await (await remove('workspace=/repos/acme-deal')).json()).toEqual({ deleted: 2 });
  expect(await engine.titles()).toEqual(['harmless']);
  expect(listJournals(dataDir)).toHaveLength(1);
  const left = bytesBesideJournals(dataDir);
  expect(left).toContain('harmless');
  expect(left).not.toMatch(traces);
  expect(left).not.toContain(sessionIdOf('layoffs'));
  const figures = await engine.api<Breakdown<CallFigures>>('/api/analytics/calls');
  expect(figures.total).toMatchObject({ sessionCount: 1, callCount: 2 });

  writeFileSync(journalPath(dataDir, 'unreadable'), 'not a journal');
  expect(await (await remove('all=true')).json()).toEqual({ deleted: 1 });
  expect(await engine.storage()).toMatchObject({ sessionCount: 0, journalBytes: 0 });
  expect(bytesBesideJournals(dataDir)).not.toMatch(/harmless|acme/);
});
