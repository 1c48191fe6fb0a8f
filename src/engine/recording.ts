import path from 'node:path';
import type { Config } from '../config/schema';
import { removeSnapshot } from '../history/index/snapshot-file';
import { migrate } from '../journal/migration';
import type { EngineEvent, Status } from '../model/api';
import type { Logger } from '../model/logger';
import type { NetworkSettings } from '../model/origin';
import type { PresenceSources } from '../model/presence';
import type { TapSource } from '../model/recording';
import type { TranscriptPolicy } from '../model/transcript-choice';
import type { ImportResult } from '../model/transfer';
import { startRecorder, type Recorder } from '../recorder/recorder';
import { messageOf } from '../util/errors';
import type { TransferSettings } from './index-protocol';
import { startIndex, type IndexService } from './index-service';
import { tryLock, waitForLock, type Lock } from './lifetime/lock';

export interface RecordingOptions {
  dataDir: string;
  config: Config;
  ownSecrets: string[];
  /** How spans reach a collector, until `configure` says otherwise. */
  network: NetworkSettings;
  logger: Logger;
  onEvent(event: EngineEvent): void;
  onStatus(): void;
}

/** The recorder and the index. In an upgrade the index is handed over first, the journals last. */
export class Recording {
  recorder: Recorder;
  /** For those who keep it, since the recorder may be replaced. */
  readonly taps: TapSource = { open: (...call) => this.recorder.open(...call) };
  private network: NetworkSettings;
  private index: IndexService | null;
  private policy: TranscriptPolicy | null = null;
  private readonly problems: string[] = [];
  private readonly closing = new AbortController();
  private readonly journalsLock: Promise<Lock | null>;

  constructor(private readonly options: RecordingOptions) {
    this.network = options.network;
    this.journalsLock = this.lockJournals();
    const mayWrite = new Promise<void>((resolve) => {
      void this.journalsLock.then((held) => held && resolve());
    });
    this.recorder = this.startRecorder(options.config, mayWrite);
    this.index = this.startIndex(options.config);
  }

  /** Begins an empty history, after the journals were deleted from under this one. */
  async restart(config: Config): Promise<void> {
    const lock = await this.journalsLock;
    if (!lock?.renew()) return;
    await this.closeIndex();
    // Closing saved what the user has just deleted.
    await removeSnapshot(this.options.dataDir);
    this.recorder = this.startRecorder(config, this.recorder.close());
    this.index = this.startIndex(config);
    this.configure(config);
    if (this.policy) this.followTranscripts(this.policy);
  }

  status(): Pick<Status, 'pending' | 'dropped' | 'problems' | 'indexing' | 'transcripts'> {
    const recorder = this.recorder.status();
    const index = this.index?.status() ?? { pending: 0, indexing: null, problems: [] };
    const { transcripts, ...reading } = this.recorder.transcripts.status();
    return {
      pending: recorder.pending + index.pending + reading.pending,
      dropped: recorder.dropped,
      problems: [...this.problems, ...recorder.problems, ...index.problems, ...reading.problems],
      transcripts,
      indexing: index.indexing,
    };
  }

  get history(): IndexService {
    if (!this.index) throw new Error('The index is closed.');
    return this.index;
  }

  launchEnded(originId: string): void {
    this.index?.launchEnded(originId);
  }

  followAgents(sources: PresenceSources): void {
    this.index?.followAgents(sources);
  }

  followTranscripts(policy: TranscriptPolicy): void {
    this.policy = policy;
    this.recorder.transcripts.configure(policy);
  }

  /** Reads a transcript, or a folder of them, whatever the mode says. */
  async importTranscripts(file: string): Promise<ImportResult> {
    const { journalIds, ...counts } = await this.recorder.importTranscripts(file);
    const sessionIds = await this.history.query((index) => index.sessionsOf(journalIds));
    return { sessionIds, skippedEntries: 0, ...counts };
  }

  /** Prices history again, by the catalogue that was just downloaded. */
  reprice(): void {
    this.index?.reprice();
  }

  /** Nothing is pruned before the first call, which brings the editor's saved settings too. */
  configure(config: Config, network = this.network): void {
    this.network = network;
    const { retentionDays, maxStorageMb, figuresOnly } = config;
    this.recorder.configure(config);
    this.index?.setPricing(config.pricing);
    this.index?.setTransfers(this.transferSettings(config));
    this.index?.setKeeping({ retentionDays, maxStorageMb, figuresOnly }, !config.readOnly);
  }

  async closeIndex(): Promise<void> {
    const index = this.index;
    this.index = null;
    await index?.close();
  }

  async closeJournals(): Promise<void> {
    this.closing.abort();
    const lock = await this.journalsLock;
    await this.recorder.close();
    lock?.release();
  }

  private startRecorder(config: Config, mayWrite: Promise<void>): Recorder {
    const { dataDir, ownSecrets, logger } = this.options;
    return startRecorder({
      dataDir,
      workerPath: path.join(__dirname, 'journal-worker.js'),
      mayWrite,
      ownSecrets,
      secretHeaders: config.secretHeaders,
      maxBodyBytes: config.maxBodyBytes,
      figuresOnly: config.figuresOnly,
      logger,
      onWritten: (journalIds, endedCalls) => this.index?.journalsWritten(journalIds, endedCalls),
      indexed: async () => {
        await this.index?.query((index) => index.update([])).catch(() => undefined);
      },
      onStatus: () => this.options.onStatus(),
    });
  }

  private startIndex(config: Config): IndexService {
    const { options } = this;
    return startIndex({
      dataDir: options.dataDir,
      workerPath: path.join(__dirname, 'index-worker.js'),
      pricing: config.pricing,
      transfers: this.transferSettings(config),
      recorder: this.recorder,
      logger: options.logger,
      onEvent: (event) => options.onEvent(event),
      onStatus: () => options.onStatus(),
    });
  }

  private transferSettings({ secretHeaders, otlp, readOnly }: Config): TransferSettings {
    const masking = { ownSecrets: this.options.ownSecrets, secretHeaders };
    return { masking, otlp: { ...otlp, network: this.network }, readOnly };
  }

  /** Null when this engine closes before its turn comes. */
  private async lockJournals(): Promise<Lock | null> {
    const { dataDir, logger } = this.options;
    try {
      const lock = (await tryLock(dataDir, 'journals')) ?? (await this.takeOverJournals());
      if (lock && (await migrate(dataDir))) this.index?.rescan();
      return lock;
    } catch (error) {
      const problem = `History cannot be opened, so nothing is recorded: ${messageOf(error)}`;
      logger.error(problem);
      this.problems.push(problem);
      return null;
    }
  }

  private async takeOverJournals(): Promise<Lock | null> {
    const { dataDir, logger } = this.options;
    logger.info('Waiting for the previous engine to finish recording.');
    const lock = await waitForLock(dataDir, 'journals', this.closing.signal);
    // Nobody told this index what the previous engine wrote while it drained.
    this.index?.rescan();
    return lock;
  }
}
