import { cpSync, rmSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { identityOf } from '../../src/clients/identity';
import { raw, sql } from '../../src/history/index/database';
import { Deriver } from '../../src/history/index/deriver';
import { SESSION_PARTS, sessions } from '../../src/history/index/schema';
import type { Store } from '../../src/history/store';
import { journalPath, listJournals } from '../../src/journal/files';
import { JournalReader } from '../../src/journal/reader';
import { digestOf, JournalWriter } from '../../src/journal/writer';
import { GOLDEN, goldenDataDir, goldenNames } from '../golden/fixtures';
import { until } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import { openHistory, pricerWith } from '../support/store/history';

afterEach(() => void vi.restoreAllMocks());

function allGoldenJournals(): string {
  const dataDir = temporaryDirectory();
  for (const name of goldenNames()) cpSync(path.join(GOLDEN, name), dataDir, { recursive: true });
  addTwin(journalPath(dataDir, listJournals(goldenDataDir('claude-code-fork'))[0].id));
  return dataDir;
}

/** Stores the last call again as its transcript tells it, which has a charge and gets no row. */
function addTwin(file: string): void {
  const call = new JournalReader(file).readMore().changed.at(-1)!;
  const transcript = {
    ...{ client: 'Claude Code', clientVersion: null, workspace: null, reading: {}, missing: [] },
    ...{ identity: identityOf(call.request.headers)!, parentIdentity: null, revision: 1 },
  };
  const twin = { ...call, id: 'twin', request: { ...call.request, transcript } };
  const bytes = call.requestBody();
  const writer = new JournalWriter(file);
  writer.addRebuiltCall(twin, [{ bytes, digest: digestOf(bytes) }], call.responseBody(), 1);
  writer.flush();
}

/** Every row of every session. SQLite may round the last bit of a sum another way. */
function rowsIn({ history }: Store): string[] {
  const shown = (key: string, value: unknown) => {
    if (/revision$/i.test(key)) return undefined;
    return typeof value === 'number' ? value.toPrecision(14) : value;
  };
  const tables = [sessions, ...SESSION_PARTS];
  const rows = tables.flatMap((table): object[] => table.select(history.db, sql``));
  return rows.map((row) => JSON.stringify(row, shown)).sort();
}

function valuesIn({ history }: Store, column: string): string[] {
  return history.db.texts(sql`SELECT DISTINCT ${raw(column)} FROM calls`);
}

function doubled(store: Store) {
  return { multipliers: Object.fromEntries(valuesIn(store, 'upstream').map((host) => [host, 2])) };
}

async function setPrices(store: Store, pricing: object): Promise<void> {
  await store.indexer.reconfigure({ pricer: pricerWith(pricing) });
  await until('it is repriced', () => store.indexer.progress.indexing === null);
}

test('new prices give the rows that a first reading at those prices does', async () => {
  const store = await openHistory(allGoldenJournals());
  const listed = rowsIn(store);
  const freshRows = async (pricing: object) =>
    rowsIn(await openHistory(allGoldenJournals(), pricing));
  const priceAs = Object.fromEntries(valuesIn(store, 'model').map((name) => [name, 'gpt-4o']));
  const [twice, asAnother] = [await freshRows(doubled(store)), await freshRows({ priceAs })];
  expect(valuesIn(store, 'source')).toEqual(['wire']);
  expect(twice).not.toEqual(listed);
  const reads = vi.spyOn(JournalReader.prototype, 'readMore');
  const derivations = vi.spyOn(Deriver.prototype, 'index');

  await setPrices(store, doubled(store));
  expect(rowsIn(store)).toEqual(twice);
  expect(derivations).not.toHaveBeenCalled();

  await setPrices(store, { priceAs });
  expect(rowsIn(store)).toEqual(asAnother);
  await setPrices(store, {});
  expect(rowsIn(store)).toEqual(listed);
  expect(reads).not.toHaveBeenCalled();
});

test('a session that was repriced halfway is put right, even when the old prices return', async () => {
  const store = await openHistory(goldenDataDir('codex-websocket'));
  const listed = rowsIn(store);
  const { db, sessions: live } = store.history;
  live.saveAll();
  const journalIds = db.texts(sql`SELECT id FROM journals ORDER BY rowid`);
  expect(journalIds.length).toBeGreaterThan(1);
  rmSync(path.join(store.dataDir, 'facts', `${journalIds.at(-1)}.facts`));

  await store.indexer.reconfigure({ pricer: pricerWith(doubled(store)) });
  await setPrices(store, {});
  expect(rowsIn(store)).toEqual(listed);
});
