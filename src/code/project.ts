import path from 'node:path';
import { sql, type Database } from '../history/index/database';
import type { Checkout } from '../model/checkout';
import { checkoutOf, realPathOf, worktreesOf } from '../util/checkouts';
import { folderHolding } from '../util/folders';
import { lostWorktreesOf } from './on-disk';

/** The usual disks of macOS and Windows do not tell letter cases apart. */
const IGNORES_CASE = process.platform === 'darwin' || process.platform === 'win32';

/** All the worktrees that a repository has or had. Outside a repository it is one workspace. */
export class Project {
  readonly checkout: Checkout | undefined;
  /** The worktree that was asked about. */
  readonly root: string;
  /** The longest first, since a worktree may lie inside another. */
  private readonly roots: string[];
  private readonly names = new Map<string, string | null>();

  constructor(db: Database, folder: string) {
    this.checkout = checkoutOf(folder);
    this.root = this.checkout?.worktree ?? realPathOf(workspaceAround(db, folder));
    const recorded = db.texts(sql`
      SELECT DISTINCT worktree.value FROM sessions, json_each(sessions.worktrees) worktree
      WHERE repository = ${this.checkout?.repository ?? null}`);
    const lost = lostWorktreesOf(db, this.root);
    const roots = new Set([this.root, ...worktreesOf(folder), ...recorded, ...lost]);
    this.roots = [...roots].sort((first, second) => second.length - first.length);
  }

  /** A file's path from its worktree, as git writes it. Null for a file of another project. */
  nameOf(file: string): string | null {
    let name = this.names.get(file);
    if (name === undefined) {
      name = path.isAbsolute(file) ? (this.inRoots(file) ?? this.inRoots(realPathOf(file))) : null;
      this.names.set(file, name);
    }
    return name;
  }

  isNamed(file: string, name: string): boolean {
    const own = this.nameOf(file);
    return IGNORES_CASE ? own?.toLowerCase() === name.toLowerCase() : own === name;
  }

  pathOf(name: string): string {
    return path.join(this.root, name);
  }

  private inRoots(file: string): string | null {
    for (const root of this.roots) {
      const parts = path.relative(root, file).split(path.sep);
      if (parts[0] !== '..' && !path.isAbsolute(parts.join(path.sep))) return parts.join('/');
    }
    return null;
  }
}

function workspaceAround(db: Database, folder: string): string {
  const innermostFirst = db.texts(sql`
    SELECT DISTINCT workspace FROM sessions WHERE workspace IS NOT NULL ORDER BY length(workspace) DESC`);
  return folderHolding(innermostFirst, folder) ?? folder;
}
