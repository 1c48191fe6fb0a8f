import type { JournalFile } from '../../journal/files';
import type { KeepingRules, Storage, WorkspaceStorage } from '../../model/storage';
import { toTimestamp, type EpochMs } from '../../model/units';
import { workspaceNamer } from '../../model/workspace-names';
import { folderHolding } from '../../util/folders';
import { sql, type Database } from '../index/database';

export interface StoredSession {
  id: string;
  workspace: string | null;
  startedAt: EpochMs;
  lastActiveAt: EpochMs;
  callCount: number;
  isListed: boolean;
  isPinned: boolean;
  /** Its agent may still add to it. */
  isOpen: boolean;
  journalBytes: number;
}

export interface DiskUsage {
  /** The one that fell silent first comes first. */
  sessions: StoredSession[];
  journalBytes: number;
  /** With the facts and the digests. */
  indexBytes: number;
  /** The part of it that deleted rows left empty. */
  freeIndexBytes: number;
}

export function diskUsage(
  db: Database,
  files: JournalFile[],
  derivedFiles: JournalFile[],
): DiskUsage {
  const sizes = new Map(files.map(({ id, size }) => [id, size]));
  const rows = db.lists(sql`
    SELECT id, workspace, startedAt, lastActiveAt, callCount, listed, pinned,
      status IN ('running', 'waiting'),
      (SELECT group_concat(journals.id) FROM journals WHERE sessionId = sessions.id)
    FROM sessions ORDER BY lastActiveAt`);
  const sessions = rows.map((row): StoredSession => {
    const [id, workspace, startedAt, lastActiveAt, callCount, listed, pinned, open, journals] = row;
    const journalIds = String(journals).split(',');
    return {
      id: String(id),
      workspace: typeof workspace === 'string' ? workspace : null,
      startedAt: Number(startedAt),
      lastActiveAt: Number(lastActiveAt),
      callCount: Number(callCount),
      isListed: listed === 1,
      isPinned: pinned === 1,
      isOpen: open === 1,
      journalBytes: journalIds.reduce((sum, journalId) => sum + (sizes.get(journalId) ?? 0), 0),
    };
  });
  // The snapshot on disk lags behind, so this is the size of the next one.
  const [[index, free] = []] = db.lists(sql`
    SELECT page_count * page_size, freelist_count * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size`);
  const bytesOf = (list: JournalFile[]) => list.reduce((sum, { size }) => sum + size, 0);
  const indexBytes = Number(index) + bytesOf(derivedFiles);
  return { sessions, journalBytes: bytesOf(files), indexBytes, freeIndexBytes: Number(free) };
}

export function describeUsage(
  { sessions, journalBytes, indexBytes }: DiskUsage,
  rules: KeepingRules,
): Omit<Storage, 'dataDir' | 'dueCount' | 'nextPruneAt'> {
  const listed = sessions.filter(({ isListed }) => isListed);
  const oldest = listed.reduce((time, { startedAt }) => Math.min(time, startedAt), Infinity);
  return {
    ...rules,
    journalBytes,
    indexBytes,
    sessionCount: listed.length,
    pinnedCount: listed.filter(({ isPinned }) => isPinned).length,
    callCount: sessions.reduce((sum, { callCount }) => sum + callCount, 0),
    oldestAt: listed.length === 0 ? null : toTimestamp(oldest),
    workspaces: byWorkspace(listed, rules.figuresOnly),
  };
}

function byWorkspace(sessions: StoredSession[], figuresOnly: string[]): WorkspaceStorage[] {
  const found = new Map<string | null, WorkspaceStorage>();
  const nameOf = workspaceNamer(new Set(sessions.flatMap(({ workspace }) => workspace ?? [])));
  for (const { workspace, journalBytes } of sessions) {
    const entry = found.get(workspace) ?? {
      workspace,
      name: workspace && nameOf(workspace),
      sessionCount: 0,
      journalBytes: 0,
      figuresOnlyUnder: workspace === null ? null : folderHolding(figuresOnly, workspace),
    };
    entry.sessionCount++;
    entry.journalBytes += journalBytes;
    found.set(workspace, entry);
  }
  return [...found.values()].sort((first, second) => second.journalBytes - first.journalBytes);
}
