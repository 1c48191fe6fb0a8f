import type { Logger } from '../../model/logger';
import { MINUTE, type Ms } from '../../model/units';
import { messageOf } from '../../util/errors';
import type { Database } from './database';
import { removeSnapshot, saveIndex } from './snapshot-file';

/** A snapshot only saves time at the next start, since the journals hold everything. */
const SAVE_DELAY: Ms = 5 * MINUTE;

/** Decides when the index is written to disk. */
export class Snapshots {
  private timer: NodeJS.Timeout | null = null;

  constructor(
    private readonly dataDir: string,
    private readonly db: Database,
    private readonly logger: Logger,
    /** Facts are saved with it, so that the next start finds the two in step. */
    private readonly saveFacts: () => void,
  ) {}

  noteChange(): void {
    this.timer ??= setTimeout(() => this.flush(), SAVE_DELAY);
  }

  /** Saves what has changed, now. */
  flush(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = null;
    this.saveFacts();
    try {
      saveIndex(this.dataDir, this.db);
    } catch (error) {
      this.logger.warn(`The index could not be saved: ${messageOf(error)}`);
    }
  }

  /** After a deletion the old snapshot must go, even where no new one can be written. */
  async replace(): Promise<void> {
    await removeSnapshot(this.dataDir);
    this.noteChange();
    this.flush();
  }
}
