import type { Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { HTTPException } from 'hono/http-exception';
import type { RouteCall, RouteResult } from '../api/handler';
import type { IndexProgress } from '../history/index/indexer';
import type { EngineEvent } from '../model/api';
import type { Logger } from '../model/logger';
import type { PresenceSources } from '../model/presence';
import type { KeepingRules } from '../model/storage';
import { SECOND, type Ms } from '../model/units';
import type { PricingSettings } from '../pricing/settings';
import type { Recorder } from '../recorder/recorder';
import { messageOf } from '../util/errors';
import { startWorker } from '../util/workers';
import {
  streamsIn,
  type Envelope,
  type IndexHostApi,
  type IndexSetup,
  type IndexWorkerApi,
  type TransferSettings,
} from './index-protocol';

const FIRST_RESTART_DELAY: Ms = SECOND / 4;
const LONGEST_RESTART_DELAY: Ms = 60 * SECOND;

export interface IndexOptions {
  dataDir: string;
  workerPath: string;
  pricing: PricingSettings;
  transfers: TransferSettings;
  recorder: Recorder;
  logger: Logger;
  onEvent(event: EngineEvent): void;
  onStatus(): void;
}

type Remote = BirpcReturn<IndexWorkerApi, IndexHostApi>;

export function startIndex(options: IndexOptions): IndexService {
  return new IndexService(options);
}

/** The main thread's handle on the index worker, which it replaces if it crashes. */
export class IndexService {
  private readonly setup: Omit<IndexSetup, 'startedAt'>;
  private running: { worker: Worker; remote: Remote } | null = null;
  /** Null until the worker has compared the index with the journals. */
  private progress: IndexProgress | null = null;
  private keeping: Parameters<IndexWorkerApi['setKeeping']> | null = null;
  private presenceSources: PresenceSources | null = null;
  private unfinished = 0;
  private requestCount = 0;
  private restartDelay = FIRST_RESTART_DELAY;
  private restart: NodeJS.Timeout | undefined;

  constructor(private readonly options: IndexOptions) {
    this.setup = {
      transfers: options.transfers,
      dataDir: options.dataDir,
      pricing: options.pricing,
      run: options.recorder.run,
    };
    this.start();
  }

  answer(call: RouteCall, signal: AbortSignal): Promise<RouteResult> {
    const id = this.requestCount++;
    return this.query((remote) => {
      signal.addEventListener('abort', () => void remote.abort(id).catch(() => undefined));
      return remote.answer(call, id);
    });
  }

  async query<T>(send: (remote: Remote) => Promise<T>): Promise<T> {
    try {
      if (!this.running) throw new Error('it is restarting');
      return await send(this.running.remote);
    } catch (error) {
      throw new HTTPException(503, { message: `The index did not answer: ${messageOf(error)}` });
    }
  }

  journalsWritten(journalIds: string[], endedCalls: number): void {
    this.followRecorder();
    this.ask((remote) => remote.update(journalIds), endedCalls);
  }

  setPricing(pricing: PricingSettings): void {
    if (JSON.stringify(pricing) === JSON.stringify(this.setup.pricing)) return;
    this.setup.pricing = pricing;
    this.reprice();
  }

  /** Prices history by the settings, and by the downloaded catalogue as it now is on disk. */
  reprice(): void {
    this.ask((remote) => remote.setPricing(this.setup.pricing));
  }

  /** The first rules that it gets are applied at once. */
  setKeeping(rules: KeepingRules, mayPrune: boolean): void {
    this.keeping = [rules, mayPrune];
    this.ask((remote) => remote.setKeeping(rules, mayPrune));
  }

  setTransfers(settings: TransferSettings): void {
    this.setup.transfers = settings;
    this.ask((remote) => remote.setTransfers(settings));
  }

  /** Looks for what another process wrote to the journals. */
  rescan(): void {
    this.ask((remote) => remote.rescan());
  }

  launchEnded(originId: string): void {
    this.ask((remote) => remote.launchEnded(originId));
  }

  followAgents(sources: PresenceSources): void {
    if (JSON.stringify(sources) === JSON.stringify(this.presenceSources)) return;
    this.presenceSources = sources;
    this.ask((remote) => remote.followAgents(sources));
  }

  /** Work that is queued counts as pending, since figures may change until it is done. */
  status(): IndexProgress & { pending: number } {
    this.followRecorder();
    const { indexing = null, problems = [] } = this.progress ?? {};
    const behind = indexing ? Math.max(1, indexing.total - indexing.done) : 0;
    return { indexing, problems, pending: this.unfinished + (this.progress ? behind : 1) };
  }

  async close(): Promise<void> {
    clearTimeout(this.restart);
    if (!this.running) return;
    const { worker, remote } = this.running;
    this.running = null;
    await remote.close().catch(() => undefined);
    await worker.terminate();
  }

  /** A new run means that the recorder crashed, and its open calls were interrupted. */
  private followRecorder(): void {
    const { run } = this.options.recorder;
    if (run === this.setup.run) return;
    this.setup.run = run;
    this.ask((remote) => remote.setRun(run));
  }

  /** What a missing worker is not told, its replacement finds in the setup and the journals. */
  private ask(send: (remote: Remote) => Promise<void>, weight = 1): void {
    if (!this.running) return;
    this.unfinished += weight;
    send(this.running.remote)
      .catch((error: unknown) => this.options.logger.error(`Indexing failed: ${messageOf(error)}`))
      .finally(() => (this.unfinished -= weight));
  }

  private start(): void {
    const worker = startWorker(this.options.workerPath, {
      ...this.setup,
      startedAt: Date.now(),
    } satisfies IndexSetup);
    const remote = createBirpc<IndexWorkerApi, IndexHostApi>(this.hostApi(), {
      post: (message: Envelope) => worker.postMessage(message, streamsIn(message)),
      on: (receive) => worker.on('message', receive),
      timeout: -1,
    });
    let cause = 'it exited';
    worker.on('error', (error) => (cause = messageOf(error)));
    worker.on('exit', () => {
      remote.$close(new Error(cause));
      if (this.running?.worker === worker) this.recover(cause);
    });
    this.running = { worker, remote };
    this.progress = null;
    if (this.keeping) this.setKeeping(...this.keeping);
    const { presenceSources } = this;
    if (presenceSources) this.ask((started) => started.followAgents(presenceSources));
  }

  private recover(cause: string): void {
    const problem = `History is unavailable while its index restarts: ${cause}`;
    this.options.logger.error(problem);
    this.running = null;
    this.progress = { indexing: { done: 0, total: 1 }, problems: [problem] };
    this.restart = setTimeout(() => this.start(), this.restartDelay);
    this.restartDelay = Math.min(this.restartDelay * 2, LONGEST_RESTART_DELAY);
    this.options.onStatus();
  }

  private hostApi(): IndexHostApi {
    const { options } = this;
    return {
      emit: (events) => events.forEach((event) => options.onEvent(event)),
      log: (level, message) => options.logger[level](message),
      deleteJournals: (ids) => options.recorder.deleteJournals(ids),
      adoptJournals: (folder, journals) => options.recorder.adoptJournals(folder, journals),
      annotate: (journalId, annotation) => options.recorder.annotate(journalId, annotation),
      progress: (progress) => {
        this.progress = progress;
        options.onStatus();
      },
    };
  }
}
