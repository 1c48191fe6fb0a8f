import type { JournalFile } from '../../journal/files';
import type { Annotation } from '../../journal/records';
import type { Logger } from '../../model/logger';
import type { SessionChange } from '../../model/storage';
import { messageOf } from '../../util/errors';
import { sql, type Database } from '../index/database';
import type { Deriver } from '../index/deriver';
import type { Indexer } from '../index/indexer';
import type { Snapshots } from '../index/snapshots';

/** Only the recorder writes journals. */
export interface JournalKeeper {
  delete: (ids: string[]) => Promise<void>;
  annotate: (journalId: string, annotation: Annotation) => Promise<void>;
}

export interface EditParts {
  db: Database;
  deriver: Deriver;
  indexer: Indexer;
  snapshots: Snapshots;
  journals: JournalKeeper;
  journalFiles: () => JournalFile[];
  logger: Logger;
}

type DeletionListener = (sessionIds: string[] | 'all') => void;

/** What the user changes of history. Each change takes its turn in the indexer's queue. */
export class Edits {
  private readonly listeners: DeletionListener[] = [];

  constructor(private readonly parts: EditParts) {}

  /** For figures that must outlive a session. The listener can still read it. */
  beforeDeleting(listener: DeletionListener): void {
    this.listeners.push(listener);
  }

  change(sessionId: string, { title, pinned }: SessionChange): Promise<void> {
    const at = Date.now();
    const annotations: Annotation[] = [];
    if (title !== undefined) annotations.push({ type: 'title', title, at });
    if (pinned !== undefined) annotations.push({ type: 'pin', pinned, at });
    return this.annotate(sessionId, annotations);
  }

  /** They go into the journal, so that they outlive the index. */
  annotate(sessionId: string, annotations: Annotation[]): Promise<void> {
    const { indexer, journals, deriver, snapshots } = this.parts;
    return indexer.enqueue(async () => {
      for (const annotation of annotations) await journals.annotate(sessionId, annotation);
      await deriver.index(sessionId);
      snapshots.noteChange();
    });
  }

  /** `choose` runs when nothing else can change history. Gives how many sessions it named. */
  deleteChosen(choose: () => string[]): Promise<number> {
    const { indexer, deriver } = this.parts;
    return indexer.enqueue(async () => {
      const sessionIds = choose();
      if (sessionIds.length === 0) return 0;
      this.announce(sessionIds);
      const journalIds = sessionIds.flatMap((id) => deriver.links.journalIdsOf(id));
      await this.remove(sessionIds, journalIds);
      return sessionIds.length;
    });
  }

  /** Also removes the journals that are not indexed, or cannot be. */
  deleteAll(): Promise<number> {
    const { indexer, db, deriver, journalFiles } = this.parts;
    return indexer.enqueue(async () => {
      const listed = db.number(sql`SELECT count(*) FROM sessions WHERE listed`) ?? 0;
      this.announce('all');
      const journalIds = journalFiles().map(({ id }) => id);
      await this.remove(db.texts(sql`SELECT DISTINCT sessionId FROM journals`), journalIds);
      deriver.removeStrayFacts(new Set());
      return listed;
    });
  }

  /** A full disk is a reason to delete, so it must not prevent it. */
  private announce(sessionIds: string[] | 'all'): void {
    for (const listener of this.listeners) {
      try {
        listener(sessionIds);
      } catch (error) {
        this.parts.logger.warn(`Figures of a deleted session were not kept: ${messageOf(error)}`);
      }
    }
  }

  private async remove(sessionIds: string[], journalIds: string[]): Promise<void> {
    const { db, deriver, journals, snapshots } = this.parts;
    await journals.delete(journalIds);
    db.transaction(() => {
      for (const id of sessionIds) deriver.forget(id);
    });
    db.vacuum();
    await snapshots.replace();
  }
}
