import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { TranscriptFollower } from '../transcripts/follower';
import { WriteError } from '../transcripts/intake';
import { CallWriter } from './call-writer';
import type { MainFunctions, WorkerFunctions, WorkerOptions } from './protocol';

const port = parentPort;
if (!port) throw new Error('The journal worker runs only as a thread of the engine.');

const writer = new CallWriter(workerData as WorkerOptions, (report) => void main.report(report));
const transcripts = new TranscriptFollower({
  ledger: writer.transcripts.ledger,
  sink: {
    add: (call) => writer.transcripts.add(call),
    mark: (mark) => writer.transcripts.mark(mark),
    flush() {
      const [cause] = writer.flush().values();
      if (cause !== undefined) throw new WriteError(cause);
    },
    inTurn,
    indexed: () => main.indexed(),
  },
  save: () => writer.transcripts.save(),
  onStatus: (status) => void main.reportTranscripts(status),
});
let last = Promise.resolve();
let timer: NodeJS.Timeout | undefined;

/** Decoding and syncing wait on other threads, and no other work may start meanwhile. */
function inTurn(work: () => void | Promise<void>): Promise<void> {
  const done = last.then(work);
  last = done.then(planNextWrite, planNextWrite);
  return done;
}

function planNextWrite(): void {
  clearTimeout(timer);
  const delay = writer.timeUntilDue();
  if (delay !== null) timer = setTimeout(() => void inTurn(() => writer.storeDue()), delay);
}

/** After a fault outside any one call, the main thread starts a new worker. */
function crash(error: unknown): void {
  process.nextTick(() => {
    throw error;
  });
}

const main: BirpcReturn<MainFunctions, WorkerFunctions> = createBirpc<
  MainFunctions,
  WorkerFunctions
>(
  {
    async record(batch) {
      await inTurn(() => writer.record(batch)).catch(crash);
      return batch.bytes;
    },
    annotate: (journalId, annotation) => inTurn(() => writer.annotate(journalId, annotation)),
    deleteJournals: (ids) => inTurn(() => writer.deleteJournals(ids)),
    adoptJournals: (folder, journals) => inTurn(() => writer.adoptJournals(folder, journals)),
    followTranscripts: (policy) => transcripts.configure(policy),
    importTranscripts: (path) => transcripts.import(path),
    close() {
      transcripts.close();
      return inTurn(() => writer.close());
    },
  },
  {
    // A buffer that is the result `r` of a call is moved, and not copied.
    post: (message: { r?: unknown }) =>
      port.postMessage(message, message.r instanceof ArrayBuffer ? [message.r] : []),
    on: (listener) => void port.on('message', listener),
    timeout: -1,
    eventNames: ['report', 'reportTranscripts'],
  },
);
