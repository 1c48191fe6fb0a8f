import { sessionIdsOf } from '../../history/queries/history';
import type { Store } from '../../history/store';
import type { ImportResult, TransferProgress } from '../../model/transfer';
import { MIB } from '../../model/units';
import type { Adoption } from '../../recorder/adopt';
import { stageArchive } from './archive';
import { BadFileError } from './checks';
import { stageHar, type Masking } from './har';
import { reconcile } from './merge';
import { Staging, type ImportJob } from './staging';

const GZIP_FIRST_BYTE = 0x1f;
const MAX_FILE_BYTES = 2048 * MIB;

export interface ImportOptions {
  store: Store;
  dataDir: string;
  masking: Masking;
  /** Has the recorder make the journals of a staging folder its own: all of them, or none. */
  adopt: (folder: string, journals: Adoption[]) => Promise<void>;
  /** Its `total` is the file's size, where that is known. */
  progress: TransferProgress;
  signal: AbortSignal;
}

/** Imports a `.tracepane` or HAR file. History changes only once all of it is read and checked. */
export async function importFile(
  body: AsyncIterable<Uint8Array>,
  options: ImportOptions,
): Promise<ImportResult> {
  const { store, dataDir, progress, signal } = options;
  const staging = new Staging(dataDir);
  const counts = { addedCalls: 0, knownCalls: 0, skippedEntries: 0 };
  const job: ImportJob = { history: store.history, staging, counts, progress, signal };
  const adoptions: Adoption[] = [];
  try {
    await stage(body, options.masking, job);
    if (counts.addedCalls + counts.knownCalls === 0) throw new BadFileError('it holds no call.');
    for (const id of staging.journalIds) {
      const adoption = await reconcile(id, dataDir, job);
      if (!adoption) continue;
      await staging.sync(id);
      adoptions.push(adoption);
    }
    signal.throwIfAborted();
    await options.adopt(staging.folder, adoptions);
  } finally {
    staging.remove();
  }

  Object.assign(progress, { step: 'Indexing', done: 0, total: adoptions.length });
  // One at a time, so that live calls are indexed in between.
  for (const { id } of adoptions) {
    await store.indexer.update([id]);
    progress.done++;
  }
  const sessionIds = sessionIdsOf(store.history, staging.journalIds);
  progress.sessions = sessionIds.length;
  return { sessionIds, ...counts };
}

/** Goes by the bytes, whatever the file is called. */
async function stage(body: AsyncIterable<Uint8Array>, masking: Masking, job: ImportJob) {
  const chunks = body[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) throw new BadFileError('it is empty.');
  const isArchive = first.value[0] === GZIP_FIRST_BYTE;
  const kind = isArchive ? '.tracepane' : 'HAR';

  async function* counted() {
    const { progress, signal } = job;
    for (let next = first; !next.done; next = await chunks.next()) {
      signal.throwIfAborted();
      progress.done += next.value.length;
      if (Math.max(progress.done, progress.total) > MAX_FILE_BYTES) {
        throw new BadFileError(
          `it is over ${MAX_FILE_BYTES / MIB} MB, the limit for a ${kind} file.`,
          413,
        );
      }
      yield next.value;
    }
  }
  if (isArchive) await stageArchive(counted(), job);
  else await stageHar(counted(), masking, job);
}
