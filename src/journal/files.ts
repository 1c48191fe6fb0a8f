import { hash, randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { EpochMs } from '../model/units';
import { codeOf } from '../util/errors';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

const EXTENSION = '.journal';
const ID_BYTES = 12;
const SAFE_ID = /^[\w-]{1,100}$/;

export interface JournalFile {
  id: string;
  size: number;
  modifiedAt: EpochMs;
}

/** An id for a call, a journal or a run: unique across machines, safe in a path and a URL. */
export function randomId(): string {
  return randomBytes(ID_BYTES).toString('hex');
}

/** The journal of the calls that carry this identity header. */
export function journalIdOf(identity: string): string {
  return hash('sha256', identity).slice(0, 2 * ID_BYTES);
}

export function journalFolder(dataDir: string): string {
  return join(dataDir, 'journals');
}

/** The folders of what is worked out from journals and saved, with the extension of their files. */
export const DERIVED = { facts: '.facts', digests: '.digest' } as const;

export function listDerived(dataDir: string, folder: keyof typeof DERIVED): JournalFile[] {
  return listFiles(join(dataDir, folder), DERIVED[folder]);
}

export function journalPath(dataDir: string, id: string): string {
  if (!SAFE_ID.test(id)) throw new Error('A journal id may hold only letters, digits, - and _.');
  return join(journalFolder(dataDir), id + EXTENSION);
}

export function listJournals(dataDir: string): JournalFile[] {
  return listFiles(journalFolder(dataDir), EXTENSION);
}

/** The files of a folder that are named after a journal. */
function listFiles(folder: string, extension: string): JournalFile[] {
  return namesIn(folder).flatMap((name) => {
    const id = name.slice(0, -extension.length);
    if (!name.endsWith(extension) || !SAFE_ID.test(id)) return [];
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return stats?.isFile() ? [{ id, size: stats.size, modifiedAt: stats.mtimeMs }] : [];
  });
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

export function isMissing(error: unknown): boolean {
  const code = codeOf(error);
  return code === 'ENOENT' || code === 'ENOTDIR';
}
