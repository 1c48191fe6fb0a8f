import { identityOf } from '../clients/identity';
import { journalIdOf, randomId } from '../journal/files';
import { formatProblem } from '../journal/format';
import type { Annotation } from '../journal/records';
import type { Logger } from '../model/logger';
import type { Clock, Tap, TapSource } from '../model/recording';
import type { TranscriptImport } from '../model/transcript';
import { MIB, SECOND, type Ms } from '../model/units';
import type { RequestHead } from '../model/wire';
import { messageOf } from '../util/errors';
import type { Adoption } from './adopt';
import { CallTap, QUEUE_FULL } from './call-tap';
import { Losses } from './losses';
import type { RecorderSettings, Report } from './protocol';
import { Queue } from './queue';
import { TranscriptLink } from './transcript-link';
import { WorkerLink } from './worker-link';

export type { RecorderSettings } from './protocol';

/**
 * The queue holds this many bodies of the largest size, within the bounds below. Several agents may
 * each be sending a history full of screenshots, and a request waits here until it is whole.
 */
const QUEUED_BODIES = 5;
const QUEUE_SPARE_BYTES = { least: 64 * MIB, most: 256 * MIB };
/** Keeps a worker that dies at once from taking a core. */
const RESTART_DELAY: Ms = SECOND / 2;

export interface RecorderOptions extends RecorderSettings {
  dataDir: string;
  workerPath: string;
  ownSecrets: string[];
  logger: Logger;
  /** Until this resolves, calls are queued and no journal is touched. */
  mayWrite?: Promise<void>;
  onWritten(journalIds: string[], endedCalls: number): void;
  /** Resolves once the journals written so far can be queried. Transcripts are read at that pace. */
  indexed?(): Promise<void>;
  /** `dropped`, `problems`, `run` or the status of transcripts changed. */
  onStatus(): void;
}

export interface RecorderStatus {
  /** Calls that are open, or whose end is not yet written. */
  pending: number;
  /** Calls that a fault kept from being recorded in full. */
  dropped: number;
  problems: string[];
}

const NO_TAP: Tap = {
  requestData: () => undefined,
  requestEnd: () => undefined,
  responseStart: () => undefined,
  responseData: () => undefined,
  end: () => undefined,
};

function queueLimit(bodyBytes: number): number {
  const { least, most } = QUEUE_SPARE_BYTES;
  return Math.min(Math.max(QUEUED_BODIES * bodyBytes, bodyBytes + least), bodyBytes + most);
}

export function startRecorder(options: RecorderOptions): Recorder {
  return new Recorder(options);
}

/** The main thread's half of recording. Nothing that the relay calls waits for the worker. */
export class Recorder implements TapSource {
  /** Changes when a worker crashes, so that the calls it left open read as interrupted. */
  run = randomId();

  readonly transcripts = new TranscriptLink(async (policy) => {
    await this.mayWrite;
    await this.worker().call.followTranscripts(policy);
  });

  private settings: RecorderSettings;
  private readonly losses: Losses;
  private readonly refusal: string | null;
  private readonly lost = new WeakSet<CallTap>();
  private readonly mayWrite: Promise<void>;
  private isWritable = false;
  private isClosed = false;
  private opened = 0;
  private link: WorkerLink | null = null;
  private restart: NodeJS.Timeout | undefined;
  private readonly queue = new Queue({
    limit: () => queueLimit(this.settings.maxBodyBytes),
    send: (parcel) => this.worker().record({ ...parcel, settings: this.settings }),
    overflowed: (tap) => this.lose(tap, QUEUE_FULL),
  });

  constructor(private readonly options: RecorderOptions) {
    const { secretHeaders, maxBodyBytes, figuresOnly } = options;
    this.settings = { secretHeaders, maxBodyBytes, figuresOnly };
    this.losses = new Losses(options.logger);
    this.refusal = formatProblem(options.dataDir);
    if (this.refusal !== null) options.logger.error(this.refusal);
    this.mayWrite = Promise.resolve(options.mayWrite).then(() => this.startWriting());
  }

  open(request: RequestHead, clock?: Clock): Tap {
    if (this.isClosed) return NO_TAP;
    if (this.refusal !== null) {
      this.losses.total++;
      return NO_TAP;
    }
    const id = `${this.run}-${(this.opened++).toString(36)}`;
    const tap = new CallTap(id, request, this.queue, this.settings.maxBodyBytes, clock);
    if (this.queue.add(tap)) return tap;
    this.lose(tap, QUEUE_FULL);
    return NO_TAP;
  }

  status(): RecorderStatus {
    const problems = this.refusal === null ? this.losses.problems() : [this.refusal];
    return { pending: this.queue.taps.size, dropped: this.losses.total, problems };
  }

  configure({ secretHeaders, maxBodyBytes, figuresOnly }: RecorderSettings): void {
    this.settings = { secretHeaders, maxBodyBytes, figuresOnly };
  }

  /** Resolves once the worker has taken all that is queued, and stored the calls that have ended. */
  async drained(): Promise<void> {
    await this.mayWrite;
    if (this.isWritable) await this.queue.flush();
  }

  async annotate(journalId: string, annotation: Annotation): Promise<void> {
    await this.drained();
    await this.worker().call.annotate(journalId, annotation);
  }

  /** Also discards the calls in flight of those journals. */
  async deleteJournals(ids: string[]): Promise<void> {
    for (const tap of this.queue.taps.values()) {
      const identity = tap.isNew ? identityOf(tap.request.headers) : null;
      if (identity !== null && ids.includes(journalIdOf(identity))) this.queue.remove(tap);
    }
    await this.drained();
    await this.worker().call.deleteJournals(ids);
  }

  /** Takes over the journals that an import made ready in `folder`. */
  async adoptJournals(folder: string, journals: Adoption[]): Promise<void> {
    await this.drained();
    await this.worker().call.adoptJournals(folder, journals);
  }

  /** Reads a transcript, or all below a folder. */
  async importTranscripts(path: string): Promise<TranscriptImport> {
    await this.mayWrite;
    return this.worker().call.importTranscripts(path);
  }

  /** Stores what it holds. Calls still open are left without an end. */
  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    clearTimeout(this.restart);
    this.queue.pause();
    for (const tap of this.queue.taps.values()) {
      tap.stop();
      this.queue.changed(tap);
    }
    if (this.isWritable && this.queue.taps.size > 0) void this.queue.flush();
    this.isWritable = false;
    await this.link?.close();
    this.link = null;
  }

  private startWriting(): void {
    if (this.isClosed || this.refusal !== null) return;
    this.isWritable = true;
    this.worker();
    this.queue.resume();
  }

  private worker(): WorkerLink {
    if (!this.isWritable) throw new Error(this.refusal ?? 'The recorder is closed.');
    const { workerPath, dataDir, ownSecrets } = this.options;
    return (this.link ??= new WorkerLink(
      workerPath,
      { dataDir, ownSecrets, run: this.run },
      {
        report: (report) => this.settle(report),
        reportTranscripts: (status) => {
          if (this.transcripts.report(status)) this.options.onStatus();
        },
        indexed: async () => this.options.indexed?.(),
        crashed: (error) => this.recover(error),
      },
    ));
  }

  private settle({ journalIds, ended, lost, discarded }: Report): void {
    for (const { id, cause } of lost) {
      const tap = this.queue.taps.get(id);
      if (tap) this.lose(tap, cause);
    }
    for (const id of [...ended, ...discarded]) {
      const tap = this.queue.taps.get(id);
      if (tap) this.queue.remove(tap);
    }
    if (journalIds.length > 0) this.options.onWritten(journalIds, ended.length);
  }

  private recover(error: unknown): void {
    this.options.logger.error(`The journal worker stopped: ${messageOf(error)}`);
    this.link = null;
    this.run = randomId();
    this.queue.pause();
    this.transcripts.workerCrashed();
    this.restart = setTimeout(() => {
      this.queue.resume();
      this.transcripts.resume();
    }, RESTART_DELAY);
    for (const tap of this.queue.taps.values()) {
      if (tap.isNew) continue;
      this.queue.remove(tap);
      this.lose(tap, 'the recorder crashed');
    }
    this.options.onStatus();
  }

  /** Counts a call once, whatever else befalls it. */
  private lose(tap: CallTap, cause: string): void {
    if (this.lost.has(tap)) return;
    this.lost.add(tap);
    this.losses.add(cause);
    this.options.onStatus();
  }
}
