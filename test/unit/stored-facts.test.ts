import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { MeasuredSessions } from '../../src/api/profile/measured-sessions';
import { sql } from '../../src/history/index/database';
import { mayHold, TextFilter } from '../../src/history/index/text-filter';
import { passagesOf } from '../../src/history/queries/passages';
import { sessionDetail } from '../../src/history/queries/session';
import type { Store } from '../../src/history/store';
import { journalPath, listJournals } from '../../src/journal/files';
import { JournalReader } from '../../src/journal/reader';
import { goldenDataDir, goldenNames } from '../golden/fixtures';
import { reportOf } from '../golden/report';
import { openHistory } from '../support/store/history';

afterEach(() => void vi.restoreAllMocks());

function onlySessionId({ history }: Store): string {
  return history.db.texts(sql`SELECT id FROM sessions WHERE listed`)[0];
}

async function reportIn(store: Store): Promise<string> {
  const { history } = store;
  const id = onlySessionId(store);
  return reportOf(sessionDetail(history, id), await new MeasuredSessions(history).measure(id));
}

/** A data directory whose journals were read once, by an engine that has stopped. */
async function readOnce(name = 'claude-code-subagents') {
  const dataDir = goldenDataDir(name);
  const store = await openHistory(dataDir);
  const report = await reportIn(store);
  await store.close();
  const factsFiles = readdirSync(path.join(dataDir, 'facts'));
  return { dataDir, report, factsPath: path.join(dataDir, 'facts', factsFiles[0]) };
}

function watchJournals() {
  return vi.spyOn(JournalReader.prototype, 'readMore');
}

test.each(['claude-code-subagents', 'codex-websocket', 'gemini-cli'])(
  'the trace and profile of %s come back from facts, with no journal opened',
  async (name) => {
    const { dataDir, report, factsPath } = await readOnce(name);
    expect(statSync(factsPath).mode & 0o777).toBe(0o600);
    rmSync(path.join(dataDir, 'index.sqlite'));
    const reads = watchJournals();
    expect(await reportIn(await openHistory(dataDir))).toBe(report);
    expect(reads).not.toHaveBeenCalled();
  },
);

test.each([
  ['missing', (file: string) => rmSync(file)],
  ['cut short', (file: string) => writeFileSync(file, readFileSync(file).subarray(0, -40))],
  ['damaged', (file: string) => writeFileSync(file, readFileSync(file).fill(7, 5, 300))],
])('facts that are %s are read again from the journal', async (_, spoil) => {
  const { dataDir, report, factsPath } = await readOnce();
  spoil(factsPath);
  expect(await reportIn(await openHistory(dataDir))).toBe(report);
});

test('facts do not hide damage that their journal suffered later', async () => {
  const { dataDir } = await readOnce();
  const file = journalPath(dataDir, listJournals(dataDir)[0].id);
  writeFileSync(file, readFileSync(file).fill(7, 20_000, 20_100));
  rmSync(path.join(dataDir, 'index.sqlite'));
  expect(await reportIn(await openHistory(dataDir))).toContain('The journal is damaged');
});

test('facts go with their session, and with a journal that was removed by hand', async () => {
  const deleted = await readOnce();
  const store = await openHistory(deleted.dataDir);
  await store.edits.deleteChosen(() => [onlySessionId(store)]);
  await store.close();

  const removed = await readOnce();
  for (const name of ['journals', 'index.sqlite']) {
    rmSync(path.join(removed.dataDir, name), { recursive: true });
  }
  await openHistory(removed.dataDir);
  for (const { dataDir } of [deleted, removed]) {
    expect(readdirSync(path.join(dataDir, 'facts'))).toEqual([]);
  }
});

test.each(goldenNames())(
  'a search skips no text of %s, and skips it for other words',
  async (name) => {
    const store = await openHistory((await readOnce(name)).dataDir);
    const { history } = store;
    const id = onlySessionId(store);
    for await (const { text } of passagesOf(history, id, new AbortController().signal)) {
      expect(history.sessions.mayHold(id, [text.slice(0, 200), text.slice(-20)])).toBe(true);
    }
    expect(history.sessions.mayHold(id, ['a marmot in a quagmire'])).toBe(false);
  },
);

test('a text filter holds every part of its texts, in any letter case', () => {
  const letters = fc.constantFrom(...'abKk ßẞΣσςİıſ\n日本😀');
  const texts = fc.array(fc.array(letters, { maxLength: 30 }), { minLength: 1 });
  fc.assert(
    fc.property(texts, fc.nat(30), fc.nat(30), (all, from, length) => {
      const filter = new TextFilter();
      for (const text of all) filter.add(text.join(''));
      const part = all[0].slice(from, from + length).join('');
      for (const phrase of [part, part.toLowerCase(), part.toUpperCase()]) {
        expect(mayHold(filter.segments, phrase) && mayHold(filter.packed(), phrase)).toBe(true);
      }
    }),
  );
});
