import { LRUCache } from 'lru-cache';
import type { Database as SqlDatabase, SqlValue, Statement } from 'sql.js';
import type { Image } from './image';

export type { SqlValue };

/** A piece of SQL with the values of its `?` marks. Values never become part of the text. */
export interface Sql {
  text: string;
  values: SqlValue[];
}

/** Binds each interpolated value as a parameter, and splices in each interpolated `Sql`. */
export function sql(strings: TemplateStringsArray, ...parts: (SqlValue | Sql)[]): Sql {
  const result: Sql = { text: strings[0] ?? '', values: [] };
  for (const [at, part] of parts.entries()) {
    const piece = isSql(part) ? part : { text: '?', values: [part] };
    result.text += piece.text + (strings[at + 1] ?? '');
    result.values.push(...piece.values);
  }
  return result;
}

/** For names and expressions written in our own source, never for input. */
export function raw(text: string): Sql {
  return { text, values: [] };
}

export function allOf(conditions: Sql[]): Sql {
  return conditions.reduce((all, condition) => sql`${all} AND (${condition})`, raw('1'));
}

/** For `IN`, with any number of values. */
export function listOf(values: Iterable<string>): Sql {
  return sql`(SELECT value FROM json_each(${JSON.stringify([...values])}))`;
}

function isSql(part: SqlValue | Sql): part is Sql {
  return typeof part === 'object' && part !== null && 'text' in part;
}

const MAX_STATEMENTS = 200;

export class Database {
  private readonly statements = new LRUCache<string, Statement>({
    max: MAX_STATEMENTS,
    dispose: (statement) => statement.free(),
  });

  private readonly sqlite: SqlDatabase;

  constructor(readonly image: Image) {
    const { sqlite } = image;
    this.sqlite = sqlite;
    sqlite.run('PRAGMA journal_mode = MEMORY; PRAGMA secure_delete = ON');
    // SQLite's own lower() knows only ASCII.
    sqlite.create_function('fold', (text: SqlValue) => String(text ?? '').toLowerCase());
  }

  run({ text, values }: Sql): void {
    this.prepare(text).run(values);
  }

  /** How many rows the last statement changed. */
  get changedRows(): number {
    return this.sqlite.getRowsModified();
  }

  /** Each row as the list of its values. */
  lists({ text, values }: Sql): SqlValue[][] {
    const statement = this.prepare(text);
    const rows: SqlValue[][] = [];
    statement.bind(values);
    while (statement.step()) rows.push(statement.get());
    statement.reset();
    return rows;
  }

  texts(query: Sql): string[] {
    return this.lists(query).flatMap(([value]) => (typeof value === 'string' ? value : []));
  }

  number(query: Sql): number | null {
    const value = this.lists(query)[0]?.[0];
    return typeof value === 'number' ? value : null;
  }

  transaction(work: () => void): void {
    this.sqlite.run('BEGIN');
    try {
      work();
      this.sqlite.run('COMMIT');
    } catch (error) {
      this.sqlite.run('ROLLBACK');
      throw error;
    }
  }

  /**
   * Leaves no trace of a deleted row, as https://www.sqlite.org/lang_vacuum.html promises, and gives
   * back its room. A rollback journal would be a third copy, of an index that can be built again.
   */
  vacuum(): void {
    this.sqlite.run('PRAGMA journal_mode = OFF; VACUUM; PRAGMA journal_mode = MEMORY');
  }

  private prepare(text: string): Statement {
    const statement = this.statements.get(text) ?? this.sqlite.prepare(text);
    this.statements.set(text, statement);
    return statement;
  }
}
