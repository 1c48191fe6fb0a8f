import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { cp, mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { journalFolder, journalPath, listJournals, PRIVATE_FOLDER } from './files';
import { storedFormatVersion, writeFormatVersion } from './format';

/** Rewrites the journals of a data directory from one format into the next. */
export type Migration = (dataDir: string) => Promise<void>;

/** By the format that each starts from. Format 1 is the only one so far. */
const MIGRATIONS: Partial<Record<number, Migration>> = {};

export function backupDirectory(dataDir: string, format: number): string {
  return join(dataDir, `backup-of-format-${format}`);
}

/**
 * Brings older data up to this release's format, and says whether there was any. The caller must
 * hold the journals' lock. Where it throws, the data still has its old format and is not opened.
 */
export async function migrate(dataDir: string, migrations = MIGRATIONS): Promise<boolean> {
  const format = storedFormatVersion(dataDir);
  const migration = format === null ? undefined : migrations[format];
  if (format === null || !migration) return false;

  const backup = backupDirectory(dataDir, format);
  // A backup is named only once it is checked, so one that exists is of an attempt cut short.
  if (existsSync(backup)) await restore(backup, dataDir);
  else await backUp(dataDir, backup);
  try {
    await migration(dataDir);
  } catch (error) {
    await restore(backup, dataDir);
    await rm(backup, { recursive: true });
    throw error;
  }
  writeFormatVersion(dataDir, format + 1);
  await migrate(dataDir, migrations);
  return true;
}

async function backUp(dataDir: string, backup: string): Promise<void> {
  const unchecked = `${backup}.partial`;
  try {
    await mkdir(unchecked, { recursive: true, mode: PRIVATE_FOLDER });
    await copyJournals(dataDir, unchecked);
    await rename(unchecked, backup);
  } finally {
    await rm(unchecked, { recursive: true, force: true });
  }
}

function restore(backup: string, dataDir: string): Promise<void> {
  return copyJournals(backup, dataDir);
}

async function copyJournals(from: string, to: string): Promise<void> {
  await rm(journalFolder(to), { recursive: true, force: true });
  await cp(journalFolder(from), journalFolder(to), { recursive: true });
  for (const { id } of listJournals(from)) {
    const [original, copy] = await Promise.all(
      [from, to].map((directory) => checksumOf(journalPath(directory, id))),
    );
    if (original !== copy) throw new Error(`The copy of journal ${id} differs from it.`);
  }
}

async function checksumOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}
