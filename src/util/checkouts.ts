import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Checkout } from '../model/checkout';
import { MINUTE } from '../model/units';

// Git's own files are read, and git is never run, so this is quick and safe in any folder.

/** The folders in which agents make worktrees, and delete them when they are done. */
const NESTED_WORKTREE = /^(.+?)[\\/](?:\.claude[\\/]worktrees|\.worktrees)[\\/][^\\/]+/;
/** A repository that keeps its refs in a reftable has this in its HEAD file. */
const UNREADABLE_BRANCH = '.invalid';
const MAX_GIT_FILE_BYTES = 4096;

interface GitFolders {
  worktree: string;
  /** Holds this worktree's HEAD. */
  own: string;
  /** Holds what all worktrees share. */
  common: string;
}

/** The repository, worktree and branch that a folder is in now. */
export function checkoutOf(folder: string): Checkout | undefined {
  const found = gitFoldersOf(folder);
  if (!found) return undefined;
  const { worktree, own } = found;
  return { repository: repositoryOf(found), worktree, branch: branchIn(own), folder };
}

const placesByFolder = new LRUCache<string, { place?: Omit<Checkout, 'branch' | 'folder'> }>({
  max: 1000,
  ttl: MINUTE,
});

/** For a call of the past, whose branch is the one that its transcript names. */
export function pastCheckoutOf(folder: string, named: string | null): Checkout | undefined {
  const branch = named === '' || named === 'HEAD' ? null : named;
  const known = placesByFolder.get(folder) ?? { place: pastPlaceOf(folder) };
  placesByFolder.set(folder, known);
  if (known.place) return { ...known.place, branch, folder };
  return branch === null ? undefined : { repository: folder, worktree: folder, branch, folder };
}

/** The folders of all the worktrees that git knows of beside the one that holds this folder. */
export function worktreesOf(folder: string): string[] {
  const found = gitFoldersOf(folder);
  if (!found) return [];
  const list = path.join(found.common, 'worktrees');
  const linked = attempt(() => readdirSync(list))?.flatMap((name) => {
    const gitFile = lineOf(path.join(list, name, 'gitdir'));
    return gitFile ? path.dirname(path.resolve(list, name, gitFile)) : [];
  });
  return [found.worktree, repositoryOf(found), ...(linked ?? [])];
}

/** A path with its links followed, as far as it still exists. */
export function realPathOf(file: string): string {
  const parent = path.dirname(file);
  const real = attempt(() => realpathSync.native(file));
  return real ?? (parent === file ? file : path.join(realPathOf(parent), path.basename(file)));
}

function pastPlaceOf(folder: string) {
  const found = gitFoldersOf(folder);
  const [nested, around = ''] = NESTED_WORKTREE.exec(folder) ?? [];
  const place = found && { repository: repositoryOf(found), worktree: found.worktree };
  if (!nested || attempt(() => statSync(nested))) return place;
  return { repository: place?.repository ?? around, worktree: nested };
}

function gitFoldersOf(folder: string): GitFolders | undefined {
  if (!path.isAbsolute(folder)) return undefined;
  for (let worktree = realPathOf(folder); ; worktree = path.dirname(worktree)) {
    const marker = path.join(worktree, '.git');
    const pointed = /^gitdir: (.+)/.exec(lineOf(marker) ?? '')?.[1];
    const own = pointed ? path.resolve(worktree, pointed) : marker;
    if (lineOf(path.join(own, 'HEAD'))) {
      const common = path.resolve(own, lineOf(path.join(own, 'commondir')) ?? '.');
      return { worktree, own, common };
    }
    if (path.dirname(worktree) === worktree) return undefined;
  }
}

/** A bare repository has no main worktree, and goes by its own folder. */
function repositoryOf({ worktree, own, common }: GitFolders): string {
  if (own === common) return worktree;
  return realPathOf(path.basename(common) === '.git' ? path.dirname(common) : common);
}

/** A rebase detaches HEAD, but its work still belongs to the branch. */
function branchIn(own: string): string | null {
  for (const file of ['HEAD', 'rebase-merge/head-name', 'rebase-apply/head-name']) {
    const name = /^(?:ref: )?refs\/heads\/(.+)/.exec(lineOf(path.join(own, file)) ?? '')?.[1];
    if (name) return name === UNREADABLE_BRANCH ? null : name;
  }
  return null;
}

function lineOf(file: string): string | undefined {
  return attempt(() => {
    const stats = statSync(file, { throwIfNoEntry: false });
    const isSmallFile = stats?.isFile() && stats.size <= MAX_GIT_FILE_BYTES;
    return isSmallFile ? readFileSync(file, 'utf8').trim() : undefined;
  });
}

/** What is gone, forbidden or on another machine counts as absent. */
function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
