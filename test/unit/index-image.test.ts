import { createRequire } from 'node:module';
import { describe, expect, it, vi } from 'vitest';
import { Random } from '../../src/demo/random';
import { sql, type Database } from '../../src/history/index/database';
import { openIndex, saveIndex } from '../../src/history/index/snapshot-file';
import { temporaryDirectory } from '../support/environment';

const WASM = createRequire(import.meta.url).resolve('sql.js/dist/sql-wasm.wasm');
const SESSIONS = 12;

/** Rows of all sessions in a jumble, some longer than a page, so that pages split and merge. */
function fill(db: Database): void {
  const random = new Random('rows');
  db.transaction(() => {
    for (let row = 0; row < 6000; row++) {
      const session = `<session ${random.between(1, SESSIONS)}>`;
      const prompt = session.repeat(random.chance(0.01) ? 900 : random.between(1, 20));
      const id = random.between(1, 400);
      db.run(
        sql`INSERT OR REPLACE INTO turns (sessionId, id, prompt) VALUES (${session}, ${id}, ${prompt})`,
      );
    }
  });
}

async function reopened(db: Database): Promise<Database> {
  const dataDir = temporaryDirectory();
  saveIndex(dataDir, db);
  const again = await openIndex(dataDir, WASM);
  expect(again.texts(sql`PRAGMA integrity_check`)).toEqual(['ok']);
  return again;
}

const rowsOf = (db: Database) => db.lists(sql`SELECT * FROM turns ORDER BY sessionId, id`);

describe('the image of the index', () => {
  it('is saved without being copied, also after it was read back and has grown', async () => {
    const db = await reopened(await openIndex(null, WASM));
    const copy = vi.spyOn(db.image.sqlite, 'export');
    fill(db);

    expect(rowsOf(await reopened(db))).toEqual(rowsOf(db));
    expect(copy).not.toHaveBeenCalled();
  });

  it('holds nothing of deleted rows, and all of the others, before and after it shrinks', async () => {
    const db = await openIndex(null, WASM);
    fill(db);
    const fullSize = db.image.bytes().length;

    for (let number = 1; number < SESSIONS; number++) {
      const session = `<session ${number}>`;
      expect(db.image.bytes().includes(session)).toBe(true);
      db.run(sql`DELETE FROM turns WHERE sessionId = ${session}`);
      db.vacuum();
      expect(db.image.bytes().includes(session), session).toBe(false);
    }
    expect(db.image.bytes().length).toBeLessThan(fullSize / 2);
    expect(rowsOf(await reopened(db))).toEqual(rowsOf(db));
  });
});
