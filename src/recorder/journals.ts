import { existsSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import { journalFolder, journalPath } from '../journal/files';
import { prepareStore } from '../journal/format';
import { JournalWriter } from '../journal/writer';
import { SECOND, type Ms } from '../model/units';
import { codeOf } from '../util/errors';
import { adoptJournals, type Adoption } from './adopt';

const SYNC_DELAY: Ms = SECOND / 2;
/** A forgotten writer reads its journal again, so this only bounds memory: about 100 bytes a piece. */
const REMEMBERED_PIECES = 200_000;
const WRITER_OVERHEAD_PIECES = 50;

const CAUSES: Partial<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the disk is read-only',
  EACCES: 'the data directory may not be written to',
  EPERM: 'the data directory may not be written to',
};

/** Why a call could not be stored, in words for the user. An error's own text could quote the call. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  if (code === undefined || code.startsWith('ERR_')) {
    return `the recorder failed (${code ?? (error instanceof Error ? error.name : 'unknown')})`;
  }
  return CAUSES[code] ?? `the data directory cannot be written to (${code})`;
}

/** The journals of a data directory, for writing. No file stays open. */
export class Journals {
  private readonly writers = new LRUCache<string, JournalWriter>({ maxSize: REMEMBERED_PIECES });
  private readonly unflushed = new Map<string, JournalWriter>();
  private readonly unsynced = new Set<string>();
  private isPrepared = false;
  private timer: NodeJS.Timeout | null = null;
  private syncing = Promise.resolve();

  constructor(private readonly dataDir: string) {}

  writer(id: string): JournalWriter {
    let writer = this.unflushed.get(id) ?? this.writers.get(id);
    if (!writer) {
      writer = new JournalWriter(journalPath(this.dataDir, id));
      this.unsynced.add(journalFolder(this.dataDir));
    }
    this.unflushed.set(id, writer);
    return writer;
  }

  /** Appends what the writers hold. */
  flush(): { written: string[]; failed: Map<string, string> } {
    const written: string[] = [];
    const failed = new Map<string, string>();
    for (const [id, writer] of this.unflushed) {
      try {
        this.prepare();
        writer.flush();
        this.writers.set(id, writer, { size: writer.pieceCount + WRITER_OVERHEAD_PIECES });
        this.unsynced.add(writer.path);
        written.push(id);
      } catch (error) {
        this.writers.delete(id);
        failed.set(id, causeOf(error));
      }
    }
    this.unflushed.clear();
    if (written.length > 0) this.timer ??= setTimeout(() => void this.sync(), SYNC_DELAY);
    return { written, failed };
  }

  has(id: string): boolean {
    try {
      return statSync(journalPath(this.dataDir, id)).size > 0;
    } catch {
      return false;
    }
  }

  delete(id: string): void {
    this.writers.delete(id);
    rmSync(journalPath(this.dataDir, id), { force: true });
    this.unsynced.add(journalFolder(this.dataDir));
  }

  adopt(folder: string, journals: Adoption[]): void {
    this.prepare();
    adoptJournals(this.dataDir, folder, journals);
    this.unsynced.add(journalFolder(this.dataDir));
  }

  /** One file at a time, since the relay's name look-ups share the thread pool. */
  sync(): Promise<void> {
    if (this.timer) clearTimeout(this.timer);
    this.timer = null;
    this.syncing = this.syncing.then(async () => {
      const paths = [...this.unsynced];
      this.unsynced.clear();
      for (const path of paths) await syncPath(path, path === journalFolder(this.dataDir));
    });
    return this.syncing;
  }

  /** A user may delete the folder while the engine runs. */
  private prepare(): void {
    if (!this.isPrepared || !existsSync(journalFolder(this.dataDir))) prepareStore(this.dataDir);
    this.isPrepared = true;
  }
}

async function syncPath(path: string, isFolder: boolean): Promise<void> {
  try {
    const file = await open(path, isFolder ? 'r' : 'r+');
    await file.sync().finally(() => file.close());
  } catch {
    // The journal was deleted, or the system cannot sync it: Windows syncs no folder.
  }
}
