import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { SECOND, type Ms } from '../model/units';
import { startWorker } from '../util/workers';
import type { Batch, MainFunctions, WorkerFunctions, WorkerOptions } from './protocol';

/** A stuck disk must not keep the engine from stopping. */
const CLOSE_TIMEOUT: Ms = 10 * SECOND;

interface Listeners extends MainFunctions {
  crashed(error: unknown): void;
}

/** One journal worker, as the main thread sees it. */
export class WorkerLink {
  readonly call: BirpcReturn<WorkerFunctions, MainFunctions>;

  private readonly worker: Worker;
  private readonly transfers: ArrayBuffer[] = [];
  private isClosing = false;

  constructor(path: string, workerData: WorkerOptions, listeners: Listeners) {
    const worker = startWorker(path, workerData);
    this.worker = worker;
    this.call = createBirpc<WorkerFunctions, MainFunctions>(listeners, {
      post: (message) => worker.postMessage(message, this.transfers.splice(0)),
      on: (listener) => void worker.on('message', listener),
      timeout: -1,
    });
    let failure: unknown = 'it exited';
    worker.on('error', (error) => (failure = error));
    worker.once('exit', () => {
      if (!this.isClosing) listeners.crashed(failure);
      this.call.$close(new Error('The recorder stopped before it could finish.'));
    });
  }

  /** Moves the batch's bytes, without a copy. Resolves once the worker is done with them, or dead. */
  record(batch: Batch): Promise<ArrayBuffer | null> {
    this.transfers.push(batch.bytes);
    return this.call.record(batch).catch(() => null);
  }

  async close(): Promise<void> {
    this.isClosing = true;
    const timeout = once(AbortSignal.timeout(CLOSE_TIMEOUT), 'abort');
    await Promise.race([this.call.close().catch(() => undefined), timeout]);
    await this.worker.terminate();
  }
}
