import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { journalIdOf, journalPath } from '../../src/journal/files';
import { FORMAT_VERSION, storedFormatVersion } from '../../src/journal/format';
import { backupDirectory, migrate } from '../../src/journal/migration';
import { temporaryDirectory } from '../support/environment';
import { FORMAT_1 } from '../support/store/fixture';

const journalIn = (directory: string) => journalPath(directory, journalIdOf('fixture'));
const contentIn = (directory: string) => readFileSync(journalIn(directory), 'latin1');
const ORIGINAL = contentIn(FORMAT_1);

const appending = (text: string) => async (dataDir: string) =>
  appendFileSync(journalIn(dataDir), text);

function oldData(): string {
  const dataDir = temporaryDirectory();
  cpSync(FORMAT_1, dataDir, { recursive: true });
  return dataDir;
}

it("brings format 1 to this release's format", async () => {
  const dataDir = oldData();
  await migrate(dataDir);
  expect(storedFormatVersion(dataDir)).toBe(FORMAT_VERSION);
});

it('runs each step in order, after a backup of what it starts from', async () => {
  const dataDir = oldData();
  expect(await migrate(dataDir, { 1: appending('two'), 2: appending('three') })).toBe(true);

  expect(storedFormatVersion(dataDir)).toBe(3);
  expect(contentIn(dataDir)).toBe(`${ORIGINAL}twothree`);
  expect(contentIn(backupDirectory(dataDir, 1))).toBe(ORIGINAL);
  expect(contentIn(backupDirectory(dataDir, 2))).toBe(`${ORIGINAL}two`);
});

it('puts the data back where a step fails', async () => {
  const dataDir = oldData();
  const failing = () => appending('half')(dataDir).then(() => Promise.reject(new Error('Broken')));
  await expect(migrate(dataDir, { 1: failing })).rejects.toThrow('Broken');

  expect([storedFormatVersion(dataDir), contentIn(dataDir)]).toEqual([1, ORIGINAL]);
  expect(readdirSync(dataDir).sort()).toEqual(['format-version', 'journals']);
});

it('starts again from the backup after a step was cut short', async () => {
  const dataDir = oldData();
  cpSync(FORMAT_1, backupDirectory(dataDir, 1), { recursive: true });
  await appending('half')(dataDir);

  await migrate(dataDir, { 1: appending('two') });
  expect(contentIn(dataDir)).toBe(`${ORIGINAL}two`);
});

it('runs no step where the backup cannot be made', async () => {
  const dataDir = oldData();
  writeFileSync(`${backupDirectory(dataDir, 1)}.partial`, 'a file in the way');
  const step = vi.fn();

  await expect(migrate(dataDir, { 1: step })).rejects.toThrow(/EEXIST/);
  expect(step).not.toHaveBeenCalled();
});
