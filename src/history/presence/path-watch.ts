import { watch, type FSWatcher } from 'node:fs';

/** Watches a set of files and folders that changes. It costs nothing while they do not. */
export class PathWatch {
  private readonly watchers = new Map<string, FSWatcher>();

  constructor(private readonly onChange: (path: string) => void) {}

  /** A path that is not there yet is tried again the next time. */
  set(paths: ReadonlySet<string>): void {
    for (const path of this.watchers.keys()) if (!paths.has(path)) this.remove(path);
    for (const path of paths) if (!this.watchers.has(path)) this.add(path);
  }

  private add(path: string): void {
    try {
      const watcher = watch(path, { persistent: false }, () => this.onChange(path));
      watcher.on('error', () => this.remove(path));
      this.watchers.set(path, watcher);
    } catch {
      return;
    }
    // It may have changed since it was read.
    this.onChange(path);
  }

  private remove(path: string): void {
    this.watchers.get(path)?.close();
    this.watchers.delete(path);
  }
}
