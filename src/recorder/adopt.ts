import { renameSync, rmSync, statSync, truncateSync } from 'node:fs';
import { journalPath } from '../journal/files';

/** A journal that an import made ready in another folder. */
export interface Adoption {
  id: string;
  /** The size of the stored journal that it begins with, or 0 where there was none. */
  replacesBytes: number;
}

/** Moves the journals into the data directory: all of them, or none. */
export function adoptJournals(dataDir: string, folder: string, journals: Adoption[]): void {
  for (const { id, replacesBytes } of journals) {
    const size = statSync(journalPath(dataDir, id), { throwIfNoEntry: false })?.size ?? 0;
    if (size !== replacesBytes)
      throw new Error('one of its sessions changed meanwhile. Try again.');
  }
  const moved: Adoption[] = [];
  try {
    for (const journal of journals) {
      renameSync(journalPath(folder, journal.id), journalPath(dataDir, journal.id));
      moved.push(journal);
    }
  } catch (error) {
    for (const { id, replacesBytes } of moved) {
      if (replacesBytes > 0) truncateSync(journalPath(dataDir, id), replacesBytes);
      else rmSync(journalPath(dataDir, id));
    }
    throw error;
  }
}
