import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import { journalFolder, PRIVATE_FILE, PRIVATE_FOLDER } from './files';

/** Rises only when older releases would misread the data. New records and fields do not raise it. */
export const FORMAT_VERSION = 1;

function markerPath(dataDir: string): string {
  return join(dataDir, 'format-version');
}

/** The format that a data directory says it has, or null where it does not say. */
export function storedFormatVersion(dataDir: string): number | null {
  try {
    const version = Number.parseInt(readFileSync(markerPath(dataDir), 'utf8'), 10);
    return Number.isNaN(version) ? null : version;
  } catch {
    return null;
  }
}

export function writeFormatVersion(dataDir: string, version: number): void {
  writeFileSync(markerPath(dataDir), `${version}\n`, { mode: PRIVATE_FILE, chown: false });
}

/** Whether the journals can be read and written as they are, with no migration. */
export function hasOurFormat(dataDir: string): boolean {
  return (storedFormatVersion(dataDir) ?? FORMAT_VERSION) === FORMAT_VERSION;
}

/** Why this release must leave the stored data alone, in words for the user. */
export function formatProblem(dataDir: string): string | null {
  const version = storedFormatVersion(dataDir);
  if (version === null || version <= FORMAT_VERSION) return null;
  return (
    `The data in ${dataDir} was written by a newer Tracepane (format ${version}; this one reads ` +
    `format ${FORMAT_VERSION}). Calls are forwarded but not recorded. Update Tracepane.`
  );
}

/** Makes a data directory ready to take journals. Throws where it cannot, or must not. */
export function prepareStore(dataDir: string): void {
  if (!hasOurFormat(dataDir)) throw new Error(`The data in ${dataDir} has another format.`);
  mkdirSync(journalFolder(dataDir), { recursive: true, mode: PRIVATE_FOLDER });
  if (storedFormatVersion(dataDir) === null) writeFormatVersion(dataDir, FORMAT_VERSION);
}
