import { listDerived, listJournals } from '../journal/files';
import { hasOurFormat } from '../journal/format';
import type { EngineEvent } from '../model/api';
import type { Logger } from '../model/logger';
import type { FoldContext } from '../trace/fold';
import { Deriver } from './index/deriver';
import { FactsFiles } from './index/facts-files';
import { Indexer, type IndexProgress } from './index/indexer';
import { Links } from './index/links';
import { LiveSessions } from './index/live-sessions';
import { OpenJournals } from './index/open-journals';
import { openIndex } from './index/snapshot-file';
import { Snapshots } from './index/snapshots';
import { PresenceFollower } from './presence/follower';
import type { History } from './queries/history';
import { Edits, type JournalKeeper } from './upkeep/edits';
import { Lull } from './upkeep/lull';
import { Retention } from './upkeep/retention';
import { diskUsage } from './upkeep/usage';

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
  lull: Lull;
  presence: PresenceFollower;
  close: () => Promise<void>;
}

export async function openStore(options: StoreOptions): Promise<Store> {
  const { dataDir, logger } = options;
  // Data of another format is left alone, and history reads as empty.
  const isOurs = () => hasOurFormat(dataDir);
  const db = await openIndex(isOurs() ? dataDir : null, options.wasmPath);
  const openJournals = new OpenJournals(dataDir);
  const files = new FactsFiles(dataDir);
  const parts = { db, links: new Links(db), openJournals, files, logger };
  const sessions = new LiveSessions(parts, options.context);
  const lull = new Lull(logger);
  const deriver = new Deriver(parts, sessions, (event) => {
    lull.noteWork();
    options.emit(event);
    if ('sessionId' in event) presence.notice(event.sessionId);
  });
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
      lull.noteWork();
      retention.pruneIfDue();
    },
  });
  const { journals } = options;
  const edits = new Edits({ db, deriver, indexer, snapshots, journals, journalFiles, logger });
  const retention: Retention = new Retention({
    dataDir,
    usage: () =>
      diskUsage(db, journalFiles(), [...files.list(), ...listDerived(dataDir, 'digests')]),
    isIndexing: () => indexer.progress.indexing !== null,
    deleteChosen: (choose) => edits.deleteChosen(choose),
    logger,
  });
  const presence: PresenceFollower = new PresenceFollower({ db, sessions, indexer, edits, logger });
  indexer.catchUp();

  return {
    dataDir,
    history: { db, openJournals, sessions, context: () => sessions.context },
    indexer,
    edits,
    retention,
    lull,
    presence,
    async close() {
      lull.stop();
      retention.stop();
      await presence.close();
      await indexer.stop();
      snapshots.flush();
      sessions.saveAll();
    },
  };
}
