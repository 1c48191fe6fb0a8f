import type { FileActivity, FilterValues } from '../../model/api';
import { workspaceNamer } from '../../model/workspace-names';
import { raw, sql, type Database } from '../index/database';
import { toolCalls } from '../index/schema';
import type { History } from './history';
import { toToolCall } from './views';

const MAX_VALUES = 100;
const MAX_FILE_USES = 500;

/** The values that filter keys have had, commonest first. */
export function filterValues({ db }: History): FilterValues {
  const valuesOf = (table: string, column: string) =>
    db.texts(sql`
      SELECT CAST(${raw(column)} AS TEXT) FROM ${raw(table)}
      GROUP BY 1 ORDER BY count(*) DESC LIMIT ${MAX_VALUES}`);
  return {
    model: valuesOf('calls', 'model'),
    upstream: valuesOf('calls', 'upstream'),
    status: valuesOf('calls', 'status'),
    tool: valuesOf('toolCalls', 'name'),
    client: valuesOf('sessions', 'client'),
    workspace: valuesOf('sessions', 'workspace'),
    repository: valuesOf('sessions', 'repository'),
    worktree: valuesOf('turns', 'worktree'),
    branch: valuesOf('turns', 'branch'),
  };
}

/** Names are told apart across all of history, so that a workspace has the same one on every page. */
export function workspaceNamerOf(db: Database): (workspace: string) => string {
  return workspaceNamer(db.texts(sql`SELECT DISTINCT workspace FROM sessions WHERE listed`));
}

/** Windows takes either slash and any letter case, and VS Code lowers the drive letter. */
function comparable(path: string): string {
  return /^[a-z]:/i.test(path) ? path.replaceAll('\\', '/').toLowerCase() : path;
}

export function fileActivity({ db }: History, path: string): FileActivity {
  const name = JSON.stringify(path.split(/[\\/]/).at(-1)).slice(1);
  const rows = db.lists(sql`
    SELECT sessions.title, coalesce(turns.prompt, ''), ${toolCalls.columns}
    FROM toolCalls JOIN sessions ON sessions.id = toolCalls.sessionId
      LEFT JOIN calls ON calls.id = toolCalls.callId
      LEFT JOIN turns ON turns.sessionId = calls.sessionId AND turns.id = calls.turnId
    WHERE instr(lower(files), lower(${name})) > 0 ORDER BY toolCalls.startedAt DESC`);
  const uses = rows.flatMap(([title, prompt, ...values]) => {
    const row = toolCalls.decode(values);
    const file = row.files.find((use) => comparable(use.path) === comparable(path));
    if (!file) return [];
    return {
      sessionId: row.sessionId,
      sessionTitle: String(title),
      prompt: String(prompt),
      toolCall: toToolCall(row),
      file,
    };
  });
  return { uses: uses.slice(0, MAX_FILE_USES) };
}
