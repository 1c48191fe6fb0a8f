import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { listOf, sql, type Database } from '../history/index/database';
import { MAX_FILE_BYTES } from '../model/code';
import { groupBy } from '../util/group-by';
import { addedKeysOf } from './edits';
import { keysOf } from './prints/keys';

const SAMPLED_EDITS = 8;
/** Fewer lines than this may be in a file of the same name by chance. */
const TELLING_LINES = 3;

/** The keys of a file's lines. Null where there is no such file, and none for one that is too large. */
export function keysOnDisk(file: string): string[] | null {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return null;
    return stats.size > MAX_FILE_BYTES ? [] : keysOf(readFileSync(file, 'utf8'));
  } catch {
    return null;
  }
}

/**
 * The folders that are gone, and whose work is in this one: a worktree that was deleted before its
 * sessions were read, or the repository itself before it was moved.
 */
export function lostWorktreesOf(db: Database, root: string): string[] {
  const rows = db.lists(sql`
    SELECT sessions.id, repository, worktree.value FROM sessions, json_each(sessions.worktrees) worktree`);
  const byRepository = groupBy(rows, ([, repository]) => String(repository));
  const lost = [...byRepository].flatMap(([repository, own]) =>
    existsSync(repository) ? [] : own,
  );
  const byWorktree = groupBy(lost, ([, , worktree]) => String(worktree));
  return [...byWorktree].flatMap(([worktree, own]) => {
    const sample = db.lists(sql`
      SELECT path, print FROM edits WHERE sessionId IN ${listOf(own.map(([id]) => String(id)))}
      LIMIT ${SAMPLED_EDITS}`);
    const edits = sample.flatMap(([file, print]) => {
      const name = path.relative(worktree, String(file));
      return name.startsWith('..') ? [] : { file: path.join(root, name), print: String(print) };
    });
    return areMostlyThere(edits) ? worktree : [];
  });
}

function areMostlyThere(edits: { file: string; print: string }[]): boolean {
  const present = edits.filter(({ file }) => existsSync(file));
  if (2 * present.length <= edits.length) return false;
  let [written, found] = [0, 0];
  for (const edit of present) {
    const [added, there] = [addedKeysOf(edit), new Set(keysOnDisk(edit.file))];
    written += added.length;
    found += added.filter((key) => there.has(key)).length;
  }
  return found >= TELLING_LINES && 2 * found > written;
}
