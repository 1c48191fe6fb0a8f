import { toTimestamp } from '../../model/units';
import type { Usage } from '../../model/usage';
import { raw, sql, type Database, type Sql, type SqlValue } from './database';

const USAGE_COLUMNS = ['input', 'cacheRead', 'cacheWrite', 'output'] as const;

/**
 * How a field is kept. A `time` is a number of milliseconds, and `usage` is spread over four
 * columns, so that SQL can compare and add them. An `optional` is JSON that most rows lack.
 */
type Kind = 'plain' | 'flag' | 'time' | 'json' | 'optional' | 'usage';

/** Maps one of the model's types to a table whose columns have the names of its fields. */
export class Table<Row extends object> {
  readonly definition: string;
  /** Every column, qualified, in the order that `decode` reads. */
  readonly columns: Sql;
  private readonly fields: [keyof Row & string, Kind][];
  private readonly insertion: string;
  /** Filling a copy of this takes a third of the time of adding each field to an empty object. */
  private readonly blank: Record<string, unknown>;

  constructor(
    readonly name: string,
    private readonly key: (keyof Row & string)[],
    kinds: Record<keyof Row & string, Kind>,
  ) {
    this.fields = Object.entries(kinds) as [keyof Row & string, Kind][];
    const names = this.fields.flatMap<string>(([field, kind]) =>
      kind === 'usage' ? USAGE_COLUMNS : field,
    );
    this.blank = Object.fromEntries(this.fields.map(([field]) => [field, null]));
    this.definition = `CREATE TABLE ${name} (${names.join(', ')}, PRIMARY KEY (${key.join(', ')}))`;
    this.columns = raw(names.map((column) => `${name}.${column}`).join(', '));
    const updates = names.filter((column) => !key.some((part) => part === column));
    // A row that is replaced keeps its rowid, which orders the calls that started together.
    this.insertion = `INSERT INTO ${name} VALUES (${names.map(() => '?').join(', ')})
      ON CONFLICT DO UPDATE SET ${updates.map((it) => `${it} = excluded.${it}`).join(', ')}`;
  }

  /** The same table, for reading its rows without some fields. */
  without<Field extends keyof Row & string>(
    ...omitted: Field[]
  ): Pick<Table<Omit<Row, Field>>, 'select'> {
    const kept = this.fields.filter(([field]) => !omitted.includes(field as Field));
    const kinds = Object.fromEntries(kept) as Record<keyof Omit<Row, Field> & string, Kind>;
    return new Table<Omit<Row, Field>>(this.name, [], kinds);
  }

  /** `rest` is all that follows the table's name: joins, conditions and order. */
  select(db: Database, rest: Sql): Row[] {
    const rows = db.lists(sql`SELECT ${this.columns} FROM ${raw(this.name)} ${rest}`);
    return rows.map((values) => this.decode(values));
  }

  put(db: Database, row: Row): void {
    db.run({ text: this.insertion, values: this.encode(row) });
  }

  delete(db: Database, row: Row): void {
    const values = this.key.map((field) => row[field] as SqlValue);
    const matches = this.key.map((field) => `${field} = ?`).join(' AND ');
    db.run({ text: `DELETE FROM ${this.name} WHERE ${matches}`, values });
  }

  private encode(row: Row): SqlValue[] {
    const values: SqlValue[] = [];
    for (const [field, kind] of this.fields) {
      const value = row[field];
      if (kind !== 'usage') values.push(encodeValue(value, kind));
      else values.push(...USAGE_COLUMNS.map((count) => (value as Usage | null)?.[count] ?? null));
    }
    return values;
  }

  decode(values: SqlValue[]): Row {
    const row = { ...this.blank };
    let at = 0;
    for (const [field, kind] of this.fields) {
      if (kind === 'usage') {
        const [input, cacheRead, cacheWrite, output] = values.slice(at, at + USAGE_COLUMNS.length);
        row[field] = input === null ? null : { input, cacheRead, cacheWrite, output };
        at += USAGE_COLUMNS.length;
      } else {
        row[field] = decodeValue(values[at++] ?? null, kind);
      }
    }
    return row as Row;
  }
}

function encodeValue(value: unknown, kind: Kind): SqlValue {
  if (value === null || value === undefined) return null;
  if (kind === 'flag') return Number(value);
  if (kind === 'time') return Date.parse(value as string);
  return kind === 'plain' ? (value as SqlValue) : JSON.stringify(value);
}

function decodeValue(value: SqlValue, kind: Kind): unknown {
  if (value === null) return kind === 'optional' ? undefined : null;
  if (kind === 'flag') return value === 1;
  if (kind === 'time') return toTimestamp(value as number);
  return kind === 'plain' ? value : JSON.parse(value as string);
}
