import { listOf, raw, sql, type Database, type Sql } from '../history/index/database';
import { baseName } from '../model/format';
import type { EpochMs } from '../model/units';
import { attribute, type PrintedEdit } from './attribute';
import { anchorsIn, hunksIn, isAdded } from './prints';
import { keyOf, wordsIn } from './prints/keys';
import type { Project } from './project';

/** Bounds the work for a file whose lines are common to many others. */
const MAX_OTHER_FILES = 8;

/** An edit that was carried out. */
export interface Edit extends PrintedEdit {
  sessionId: string;
  turnId: string | null;
  toolCallId: string;
  path: string;
  at: EpochMs;
}

/** How a print shows that its edit took the mark of a conflict out of a file. */
export const RESOLUTION = `-${keyOf('<<<<<<<')}`;

/** Joins a tool call to the call that asked for it, and keeps it only if it changed what it meant to. */
export const CARRIED_OUT = raw(`
  CROSS JOIN calls ON calls.id = toolCalls.callId
  LEFT JOIN turns ON turns.sessionId = calls.sessionId AND turns.id = calls.turnId
  WHERE toolCalls.status = 'ok' AND NOT coalesce(turns.rewound, 0)`);

/** Oldest first. */
export function editsWhere(db: Database, condition: Sql): Edit[] {
  const rows = db.lists(sql`
    SELECT edits.sessionId, calls.turnId, toolCallId, path, toolCalls.startedAt, print
    FROM edits CROSS JOIN toolCalls ON toolCalls.sessionId = edits.sessionId
      AND toolCalls.id = toolCallId AND toolCalls.callId = edits.callId
    ${CARRIED_OUT} AND ${condition} ORDER BY toolCalls.startedAt, inputBlock, place`);
  return rows.map(([sessionId, turnId, toolCallId, path, at, print]) => ({
    sessionId: String(sessionId),
    turnId: turnId === null ? null : String(turnId),
    toolCallId: String(toolCallId),
    path: String(path),
    at: Number(at),
    print: String(print),
  }));
}

/** The edits of a file, in whichever worktree they were made. */
export function editsOfFile(db: Database, project: Project, name: string): Edit[] {
  const isNamesake = sql`edits.name = ${baseName(name).toLowerCase()}`;
  const paths = db.texts(sql`SELECT DISTINCT path FROM edits WHERE ${isNamesake}`);
  const own = paths.filter((path) => project.isNamed(path, name));
  return own.length === 0 ? [] : editsWhere(db, sql`${isNamesake} AND path IN ${listOf(own)}`);
}

/** Finds the files of a project into which agents wrote the lines of some text. */
export class SourceFinder {
  private readonly namesByAnchor = new Map<string, Set<string>>();

  constructor(db: Database, project: Project) {
    const paths = db.texts(sql`SELECT DISTINCT path FROM edits`);
    const own = listOf(paths.filter((path) => project.nameOf(path) !== null));
    const rows = db.lists(sql`
      SELECT path, group_concat(anchors, ' ') FROM edits WHERE path IN ${own} GROUP BY path`);
    for (const [path, anchors] of rows) {
      const name = project.nameOf(String(path)) ?? '';
      for (const anchor of String(anchors).split(' ')) {
        this.namesByAnchor.set(
          anchor,
          (this.namesByAnchor.get(anchor) ?? new Set<string>()).add(name),
        );
      }
    }
  }

  /** The likeliest first. A line that many files have counts for little. */
  sourcesOf(keys: string[], isWanted: (name: string) => boolean): string[] {
    const scores = new Map<string, number>();
    for (const anchor of new Set(anchorsIn(keys))) {
      const names = this.namesByAnchor.get(anchor) ?? new Set<string>();
      for (const name of names) scores.set(name, (scores.get(name) ?? 0) + 1 / names.size);
    }
    const ranked = [...scores]
      .sort(([, first], [, second]) => second - first)
      .map(([name]) => name);
    return ranked.filter(isWanted).slice(0, MAX_OTHER_FILES);
  }
}

/** The edits of a file that is gone count as a text's own if it is that file under a new name. */
export function editsOfLostFile(edits: Edit[], keys: string[]): Edit[] {
  const isWorded = (key: string | undefined) => wordsIn(key ?? '') > 0;
  const found = attribute(keys, edits).filter((claim, at) => claim && isWorded(keys[at])).length;
  const written = edits.reduce((count, edit) => count + addedKeysOf(edit).length, 0);
  const isRenamed = found > 0 && 2 * found >= Math.min(written, keys.filter(isWorded).length);
  return isRenamed ? edits : edits.map(asForeign);
}

export function asForeign(edit: Edit): Edit {
  return { ...edit, isForeign: true };
}

export function inOrderOfTime(edits: Edit[]): Edit[] {
  return edits.toSorted((first, second) => first.at - second.at);
}

/** Of the lines that hold a word. */
export function addedKeysOf({ print }: PrintedEdit): string[] {
  const lines = hunksIn(print).flat().filter(isAdded);
  return lines.map(({ text }) => text).filter((key) => wordsIn(key) > 0);
}

export function removedKeysOf({ print }: PrintedEdit): string[] {
  const lines = hunksIn(print)
    .flat()
    .filter(({ mark }) => mark === '-');
  return lines.map(({ text }) => text).filter((key) => wordsIn(key) > 0);
}
