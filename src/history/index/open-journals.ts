import { statSync } from 'node:fs';
import { journalPath } from '../../journal/files';
import { JournalReader } from '../../journal/reader';
import { MIB, type EpochMs } from '../../model/units';
import { yieldIfDue } from '../../util/yield';
import { SessionCache } from './session-cache';

const READ_STRETCH = MIB / 4;

/** The journals read lately, shared by the indexer and the API. */
export class OpenJournals {
  private readonly readers = new SessionCache<JournalReader>((reader) => reader.release());

  constructor(private readonly dataDir: string) {}

  /** The journal, read to its end. */
  async open(id: string): Promise<JournalReader> {
    const reader = this.readers.get(id) ?? new JournalReader(journalPath(this.dataDir, id));
    this.keep(id, reader);
    while (reader.readMore(READ_STRETCH).more) await yieldIfDue();
    if (this.readers.get(id)) this.keep(id, reader);
    return reader;
  }

  stat(id: string): { size: number; modifiedAt: EpochMs } {
    const stats = statSync(journalPath(this.dataDir, id), { throwIfNoEntry: false });
    return { size: stats?.size ?? 0, modifiedAt: stats?.mtimeMs ?? 0 };
  }

  forget(id: string): void {
    this.readers.get(id)?.release();
    this.readers.delete(id);
  }

  private keep(id: string, reader: JournalReader): void {
    this.readers.set(id, reader, reader.calls.size, reader.lastCallAt ?? Date.now());
  }
}
