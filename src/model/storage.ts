import type { Timestamp } from './units';

export const MAX_TITLE_LENGTH = 200;

/** The settings that say what is kept. A limit of 0 is no limit. */
export interface KeepingRules {
  retentionDays: number;
  maxStorageMb: number;
  /** Folders whose calls are stored without their text. */
  figuresOnly: string[];
}

export interface WorkspaceStorage {
  workspace: string | null;
  /** Its folder's name, with parent folders where another has the same. */
  name: string | null;
  sessionCount: number;
  journalBytes: number;
  /** The entry of `figuresOnly` that covers it. */
  figuresOnlyUnder: string | null;
}

/** `GET /api/storage` */
export interface Storage extends KeepingRules {
  dataDir: string;
  journalBytes: number;
  indexBytes: number;
  sessionCount: number;
  pinnedCount: number;
  callCount: number;
  oldestAt: Timestamp | null;
  /** Largest first. */
  workspaces: WorkspaceStorage[];
  /** The sessions that are past a limit, and go when the limits are next applied. */
  dueCount: number;
  /** Null in an engine that changes nothing. */
  nextPruneAt: Timestamp | null;
}

/** The answer of every route that deletes sessions. */
export interface Deletion {
  deleted: number;
  /** The pinned sessions that matched a filter and were kept, if there were any. */
  kept?: number;
}

/** The body of `PATCH /api/sessions/:id`. An empty title brings back the first prompt. */
export interface SessionChange {
  title?: string;
  pinned?: boolean;
}
