import { existsSync, unwatchFile, watchFile } from 'node:fs';
import { mkdir, readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { writeFile } from 'atomically';
import { restoreCopy, sourceOf } from '../../attach/copies';
import { engineFilePath } from '../../attach/engine-file';
import { journalFolder } from '../../journal/files';
import type { Logger } from '../../model/logger';
import { SECOND } from '../../model/units';
import { messageOf } from '../../util/errors';
import type { Lock } from './lock';

/**
 * The files and folders of the data directory that running agents and open terminals rely on. The
 * engine holds them in memory, and writes them again when they are deleted.
 */
const KEPT = ['authority', 'children', 'shims', 'claude-panel-wrapper'];

/** Commands wait for `engine.json`, so its deletion must be seen sooner than any other. */
const ENGINE_FILE_POLL_INTERVAL = SECOND / 5;
const POLL_INTERVAL = SECOND;
/** Lets a deletion finish, which a file written meanwhile would make fail. */
const SETTLE_TIME = SECOND / 5;

export interface DirectoryOptions {
  dataDir: string;
  logger: Logger;
  lock: Lock;
  /** Resolves once `engine.json` was first written. */
  ready(): Promise<void>;
  isInUse(): boolean;
  /** The journals are gone, so what is known of them no longer holds. */
  restartHistory(): Promise<void>;
  /** Writes the origins and the last good configuration, where they are missing. */
  saveState(): Promise<void>;
  /** Writes `engine.json`. */
  announce(): Promise<void>;
  /** Another engine took the lock first, which only a lock in a file allows. */
  onLost(): void;
}

interface KeptFile {
  file: string;
  bytes: Buffer;
  mode: number;
}

async function readFiles(file: string): Promise<KeptFile[]> {
  const stats = await stat(file);
  if (!stats.isDirectory()) return [{ file, bytes: await readFile(file), mode: stats.mode }];
  const inner = (await readdir(file)).map((name) => readFiles(path.join(file, name)));
  return (await Promise.all(inner)).flat();
}

/** Keeps an engine findable and its agents working when its data directory is deleted. */
export class DirectoryWatch {
  private readonly kept = new Map<string, KeptFile[]>();
  private readonly watched: string[];
  private readonly copySource = sourceOf(__dirname);
  private hasJournals = false;
  private isClosed = false;
  private settling: NodeJS.Timeout | undefined;
  private work = Promise.resolve();

  constructor(private readonly options: DirectoryOptions) {
    const { dataDir } = options;
    const names = [...KEPT, 'origins.json'].map((name) => path.join(dataDir, name));
    const engineFile = engineFilePath(dataDir);
    this.watched = [engineFile, journalFolder(dataDir), __dirname, ...names];
    for (const file of this.watched) {
      const interval = file === engineFile ? ENGINE_FILE_POLL_INTERVAL : POLL_INTERVAL;
      watchFile(file, { interval, persistent: false }, this.changed);
    }
    this.changed();
  }

  private readonly changed = (): void => {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      this.work = this.work
        .then(() => this.repair())
        .catch((error: unknown) => {
          this.options.logger.error(`Cannot restore the data directory: ${messageOf(error)}`);
        });
    }, SETTLE_TIME).unref();
  };

  /** Resolves once nothing more is written. */
  close(): Promise<void> {
    this.isClosed = true;
    for (const file of this.watched) unwatchFile(file, this.changed);
    return this.work;
  }

  private async repair(): Promise<void> {
    const { options } = this;
    const { dataDir } = options;
    await options.ready();
    // With the folder above it gone too, as a removed account's is, nobody will look here again.
    const isWanted = existsSync(path.dirname(dataDir)) || options.isInUse();
    if (this.isClosed || !isWanted) return;

    const wasDeleted = !existsSync(engineFilePath(dataDir));
    const hadJournals = this.hasJournals;
    this.hasJournals = existsSync(journalFolder(dataDir));
    const lostHistory = wasDeleted || (hadJournals && !this.hasJournals);
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    if (!options.lock.renew()) {
      options.onLost();
      return;
    }
    if (wasDeleted) options.logger.warn(`The files in ${dataDir} were deleted while in use.`);

    for (const name of KEPT) await this.keep(path.join(dataDir, name));
    await this.restoreOwnCopy();
    if (lostHistory) await options.restartHistory();
    await options.saveState();
    // Last, so that whoever finds the engine finds it whole.
    if (wasDeleted) await options.announce();
  }

  private async keep(entry: string): Promise<void> {
    if (existsSync(entry)) {
      // What is read during a deletion is incomplete, and the deletion brings us back here.
      const files = await readFiles(entry).catch(() => null);
      if (files && existsSync(entry)) this.kept.set(entry, files);
      return;
    }
    for (const { file, bytes, mode } of this.kept.get(entry) ?? []) {
      await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(file, bytes, { mode, fsync: false });
    }
  }

  /** Workers, shims and the next engine are all loaded from it. */
  private async restoreOwnCopy(): Promise<void> {
    const source = await this.copySource;
    if (source !== null && existsSync(source)) await restoreCopy(__dirname, source);
  }
}
