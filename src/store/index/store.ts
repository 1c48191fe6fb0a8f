import type { EngineEvent } from '../../model/api';
import type { Logger } from '../../model/logger';
import type { FoldContext } from '../../trace/fold';
import { listJournals } from '../journal/files';
import { hasOurFormat } from '../journal/format';
import type { History } from '../queries/history';
import { Edits, type JournalKeeper } from '../upkeep/edits';
import { Retention } from '../upkeep/retention';
import { diskUsage } from '../upkeep/usage';
import { Deriver } from './deriver';
import { FactsFiles } from './facts-files';
import { Indexer, type IndexProgress } from './indexer';
import { Links } from './links';
import { LiveSessions } from './live-sessions';
import { Shelf } from './shelf';
import { openIndex } from './snapshot-file';
import { Snapshots } from './snapshots';

export interface StoreOptions {
  dataDir: string;
  wasmPath: string;
  context: FoldContext;
  journals: JournalKeeper;
  logger: Logger;
  emit: (event: EngineEvent) => void;
  onProgress: (progress: IndexProgress) => void;
}

/** Recorded history, to query and to change. */
export interface Store {
  dataDir: string;
  history: History;
  indexer: Indexer;
  edits: Edits;
  retention: Retention;
  close: () => Promise<void>;
}

export async function openStore(options: StoreOptions): Promise<Store> {
  const { dataDir, logger } = options;
  // Data of another format is left alone, and history reads as empty.
  const isOurs = () => hasOurFormat(dataDir);
  const db = await openIndex(isOurs() ? dataDir : null, options.wasmPath);
  const shelf = new Shelf(dataDir);
  const files = new FactsFiles(dataDir);
  const parts = { db, links: new Links(db), shelf, files, logger };
  const sessions = new LiveSessions(parts, options.context);
  const deriver = new Deriver(parts, sessions, options.emit);
  const snapshots = new Snapshots(dataDir, db, logger, () => sessions.saveAll());
  const journalFiles = () => (isOurs() ? listJournals(dataDir) : []);
  const indexer: Indexer = new Indexer({
    db,
    deriver,
    snapshots,
    logger,
    journalFiles,
    onProgress() {
      options.onProgress(indexer.progress);
      retention.pruneIfDue();
    },
  });
  const { journals } = options;
  const edits = new Edits({ db, deriver, indexer, snapshots, journals, journalFiles, logger });
  const retention: Retention = new Retention({
    dataDir,
    usage: () => diskUsage(db, journalFiles(), files.list()),
    isIndexing: () => indexer.progress.indexing !== null,
    deleteChosen: (choose) => edits.deleteChosen(choose),
    logger,
  });
  indexer.catchUp();

  return {
    dataDir,
    history: { db, shelf, sessions, context: () => sessions.context },
    indexer,
    edits,
    retention,
    async close() {
      retention.stop();
      await indexer.stop();
      snapshots.flush();
      sessions.saveAll();
    },
  };
}
