import { mkdirSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { findCall, type History } from '../../history/queries/history';
import { journalFolder, journalPath, PRIVATE_FOLDER, randomId } from '../../journal/files';
import type { ImportResult, TransferProgress } from '../../model/transfer';

function stagingRoot(dataDir: string): string {
  return join(dataDir, 'imports');
}

/** Removes what an engine that died in an import left behind. */
export function clearStaging(dataDir: string): void {
  try {
    rmSync(stagingRoot(dataDir), { recursive: true, force: true });
  } catch {
    // History must open on a disk that cannot be written to.
  }
}

/** A folder like a data directory, where an import's journals wait until the whole file is read. */
export class Staging {
  readonly folder: string;
  /** In the file's order. Those of calls that history already holds have no file here. */
  readonly journalIds = new Set<string>();

  constructor(dataDir: string) {
    this.folder = join(stagingRoot(dataDir), randomId());
    mkdirSync(journalFolder(this.folder), { recursive: true, mode: PRIVATE_FOLDER });
  }

  pathOf(journalId: string): string {
    this.journalIds.add(journalId);
    return journalPath(this.folder, journalId);
  }

  /** Done here, so that the recorder is held up only for the moves. */
  async sync(journalId: string): Promise<void> {
    const file = await open(this.pathOf(journalId), 'r+');
    await file.sync().finally(() => file.close());
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export interface ImportJob {
  history: History;
  staging: Staging;
  counts: Omit<ImportResult, 'sessionIds'>;
  progress: TransferProgress;
  signal: AbortSignal;
}

/** The journal in which history already holds this call. */
export function journalHolding({ history }: ImportJob, callId: string): string | undefined {
  return findCall(history, callId)?.journalId;
}
