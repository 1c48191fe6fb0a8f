import type { Database as SqlDatabase, SqlJsStatic } from 'sql.js';
import { MIB } from '../../model/units';

/** Room to grow. Until it is written to, it takes addresses and no memory. */
const SPARE_BYTES = 256 * MIB;

// Offsets in SQLite's file format: https://www.sqlite.org/fileformat.html
const PAGE_SIZE_AT = 16;
const PAGE_COUNT_AT = 28;
const USER_VERSION_AT = 60;

/** Zeroes for an image of this size to be read into. */
export function roomFor(imageBytes: number): Buffer {
  return Buffer.alloc(imageBytes + SPARE_BYTES);
}

/**
 * A database and its bytes. sql.js works in place in the Buffer that it is opened on, and SQLite
 * ignores a file's unused end. So the index can grow and be saved without a second copy of it.
 */
export class Image {
  readonly sqlite: SqlDatabase;
  /** Null once sql.js has moved elsewhere, as it does to grow past the room or to shrink. */
  private room: Buffer | null;

  constructor(sqlJs: SqlJsStatic, room: Buffer) {
    this.room = room;
    this.sqlite = new sqlJs.Database(room);
  }

  /** Good until the database next changes. */
  bytes(): Buffer {
    const whole = this.roomInUse() ?? bufferOf(this.sqlite.export());
    const pageSize = whole.readUInt16BE(PAGE_SIZE_AT);
    return whole.subarray(0, whole.readUInt32BE(PAGE_COUNT_AT) * pageSize);
  }

  /** Makes a change and looks for it, rather than trust how sql.js keeps its files. */
  private roomInUse(): Buffer | null {
    if (!this.room) return null;
    const mark = this.room.readInt32BE(USER_VERSION_AT) + 1;
    this.sqlite.run(`PRAGMA user_version = ${mark}`);
    if (this.room.readInt32BE(USER_VERSION_AT) !== mark) this.room = null;
    return this.room;
  }
}

function bufferOf({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
