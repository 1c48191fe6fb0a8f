import { basename, join } from 'node:path';
import type { Database, SqlJsStatic } from 'sql.js';
import type { Skipped } from '../../../model/transcript';
import { DAY } from '../../../model/units';
import { groupBy } from '../../../util/group-by';
import { asObject, tryParseJson, type JsonObject } from '../../../util/json';
import { querySqliteFile } from '../../../util/sqlite-file';
import { userHomeOf } from '../../transcripts/common';
import type { TranscriptCall, TranscriptReader, TranscriptSource } from '../../transcripts/source';
import { callsOf, type StoredSession } from './session';

/** A build of another channel has a database of its own. */
const DATABASE = /^opencode(-[\w.-]+)?\.db(-wal)?$/;
/** Each opening reads the whole log, and each session is held whole. */
const SESSIONS_AT_ONCE = 10;

let sqlJs: Promise<SqlJsStatic> | undefined;

async function ask<T>(file: string, question: (db: Database) => T): Promise<T> {
  sqlJs ??= import('sql.js').then(({ default: load }) => load());
  return querySqliteFile(await sqlJs, file, question);
}

function rowsOf(db: Database, query: string, ...values: string[]): string[][] {
  return (db.exec(query, values)[0]?.values ?? []).map((row) => row.map((it) => String(it ?? '')));
}

function sessionIn(db: Database, id: string, skipped: Skipped): StoredSession[] {
  function parse(data = ''): JsonObject[] {
    const row = asObject(tryParseJson(data));
    if (!row) skipped.brokenLines++;
    return row ? [row] : [];
  }
  const parts = groupBy(
    rowsOf(db, 'SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id', id),
    ([messageId = '']) => messageId,
  );
  const query = 'SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id';
  const messages = rowsOf(db, query, id).flatMap(([messageId = '', data]) => {
    const own = (parts.get(messageId) ?? []).flatMap(([, part]) => parse(part));
    return parse(data).map((info) => ({ id: messageId, info, parts: own }));
  });
  const columns = 'parent_id, directory, title, version, time_created';
  return rowsOf(db, `SELECT ${columns} FROM session WHERE id = ?`, id).map((row) => {
    const [parentId = '', directory = '', title = '', version = '', createdAt] = row;
    return { id, parentId, directory, title, version, createdAt: Number(createdAt), messages };
  });
}

/** One database holds every session, and its rows change in place. */
class DatabaseReader implements TranscriptReader {
  /** By session, the count and time of its messages when its last reply was over. */
  private readonly settled = new Map<string, string>();
  private readonly given = new Set<string>();

  constructor(
    private readonly file: string,
    private readonly skipped: Skipped,
  ) {}

  async *readOn(): AsyncGenerator<TranscriptCall> {
    const query = `SELECT session_id, count(*) || ' ' || max(time_created) FROM message
      GROUP BY session_id ORDER BY max(time_created) DESC`;
    const rows = await ask(this.file, (db) => rowsOf(db, query));
    const marks = new Map(rows.map(([id = '', mark = '']) => [id, mark]));
    const changed = [...marks.keys()].filter((id) => this.settled.get(id) !== marks.get(id));

    while (changed.length > 0) {
      const ids = changed.splice(0, SESSIONS_AT_ONCE);
      const read = (db: Database) => ids.flatMap((id) => sessionIn(db, id, this.skipped));
      for (const session of await ask(this.file, read)) {
        for (const call of callsOf(session)) {
          if (!this.given.has(call.key)) yield call;
          this.given.add(call.key);
        }
        if (!isAtWork(session)) this.settled.set(session.id, marks.get(session.id) ?? '');
      }
    }
  }
}

function isAtWork({ messages }: StoredSession): boolean {
  return messages.some(({ info }) => {
    const { created, completed } = asObject(info.time) ?? {};
    return info.role === 'assistant' && !completed && Date.now() - Number(created) < DAY;
  });
}

export const openCodeTranscripts: TranscriptSource = {
  command: 'opencode',
  foldersOf(homes) {
    const userHome = userHomeOf(homes);
    const data = homes.XDG_DATA_HOME ?? (userHome && join(userHome, '.local', 'share'));
    return data ? [join(data, 'opencode')] : [];
  },
  depth: 0,
  transcriptOf: (file) => (DATABASE.test(basename(file)) ? file.replace(/-wal$/, '') : null),
  async countSessions(file) {
    const query = 'SELECT id FROM session WHERE parent_id IS NULL';
    return (await ask(file, (db) => rowsOf(db, query))).length;
  },
  open: (file, skipped) => new DatabaseReader(file, skipped),
};
