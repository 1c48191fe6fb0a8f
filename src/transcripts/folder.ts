import { existsSync, readdirSync, statSync, watch, type FSWatcher, type Stats } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { isMissing } from '../journal/files';
import { SECOND, type Ms } from '../model/units';
import { yieldIfDue } from '../util/yield';

/** Node watches a tree on Linux by watching every file in it. Its folders are enough. */
const WATCHES_TREES = process.platform !== 'linux';
const POLL_INTERVAL: Ms = 5 * SECOND;

/** Undefined for what is gone or may not be looked at. */
export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export interface FolderOptions {
  root: string;
  depth: number;
  isWatched: boolean;
  /** A file was found, or may have changed or gone. */
  onFile: (path: string, isChange: boolean) => void;
}

/** Finds the files below an agent's folder, and then their changes. The folder may come later. */
export class Folder {
  private readonly watchers = new Map<string, FSWatcher>();
  private poll: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(private readonly options: FolderOptions) {}

  async search(isChange = false): Promise<void> {
    const { root, depth } = this.options;
    this.unwatch(() => true);
    // Watching above it also shows when it is moved or deleted.
    let above = dirname(root);
    while (!existsSync(above) && above !== dirname(above)) above = dirname(above);
    const [next] = relative(above, root).split(sep);
    this.watch(above, false, (name) => {
      if (name === next || !existsSync(above)) void this.search(true);
    });
    if (WATCHES_TREES) this.watch(root, true, (name) => this.changed(join(root, name)));
    await this.walk(root, depth, isChange);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.poll);
    this.unwatch(() => true);
  }

  private async walk(folder: string, depth: number, isChange: boolean): Promise<void> {
    if (depth < 0 || this.isClosed) return;
    if (!WATCHES_TREES) this.watch(folder, false, (name) => this.changed(join(folder, name)));
    for (const entry of entriesIn(folder)) {
      const path = join(folder, entry.name);
      const kind = entry.isSymbolicLink() ? statsOf(path) : entry;
      if (kind?.isDirectory()) await this.walk(path, depth - 1, isChange);
      else if (kind?.isFile()) this.options.onFile(path, isChange);
    }
    await yieldIfDue();
  }

  private changed(path: string): void {
    const { root, depth, onFile } = this.options;
    const stats = statsOf(path);
    if (!stats?.isFile()) this.unwatch((folder) => (folder + sep).startsWith(path + sep));
    if (stats?.isDirectory()) {
      void this.walk(path, depth - relative(root, path).split(sep).length, true);
    } else {
      onFile(path, true);
    }
  }

  private watch(folder: string, recursive: boolean, onChange: (name: string) => void): void {
    if (!this.options.isWatched || this.isClosed || this.watchers.has(folder)) return;
    try {
      const watcher = watch(folder, { recursive }, (_, name) => {
        if (name === null) this.searchLater();
        else onChange(name);
      });
      watcher.on('error', () => this.searchLater());
      this.watchers.set(folder, watcher);
    } catch (error) {
      if (!isMissing(error)) this.searchLater();
    }
  }

  /** For when the system has no watchers left, or has lost track. */
  private searchLater(): void {
    this.poll ??= setTimeout(() => {
      this.poll = undefined;
      void this.search(true);
    }, POLL_INTERVAL);
  }

  private unwatch(matches: (folder: string) => boolean): void {
    for (const [folder, watcher] of this.watchers) {
      if (!matches(folder)) continue;
      watcher.close();
      this.watchers.delete(folder);
    }
  }
}

function entriesIn(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
