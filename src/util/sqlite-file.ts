import { closeSync, existsSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import type { Database, SqlJsStatic } from 'sql.js';

// sql.js knows neither files nor write-ahead logs. The layout: https://www.sqlite.org/fileformat.html

const PAGE_SIZE_AT = 16;
/** Two bytes, which say 2 for a database with a log. */
const JOURNAL_MODE_AT = 18;
const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const BIG_ENDIAN_MAGIC = 0x377f0683;
const ATTEMPTS = 3;

type Checksum = [number, number];

/** Where the log has the latest of each page, and the size of the database after its last commit. */
interface Log {
  offsets: Map<number, number>;
  pageCount: number | null;
}

function bytesAt(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(file, bytes, 0, length, position);
  return bytes;
}

function checksumOf(bytes: Buffer, [first, second]: Checksum, isLittleEndian: boolean): Checksum {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + words.getUint32(at, isLittleEndian) + second) >>> 0;
    second = (second + words.getUint32(at + 4, isLittleEndian) + first) >>> 0;
  }
  return [first, second];
}

/** The log ends at the first frame that is half written, or is left from before a checkpoint. */
function readLog(file: number, pageSize: number): Log {
  const log: Log = { offsets: new Map(), pageCount: null };
  const header = bytesAt(file, 0, LOG_HEADER_BYTES);
  const isLittleEndian = header.readUInt32BE(0) !== BIG_ENDIAN_MAGIC;
  const frameBytes = FRAME_HEADER_BYTES + pageSize;
  const { size } = fstatSync(file);
  const uncommitted = new Map<number, number>();
  let sum: Checksum = [header.readUInt32BE(24), header.readUInt32BE(28)];

  for (let at = LOG_HEADER_BYTES; at + frameBytes <= size; at += frameBytes) {
    const frame = bytesAt(file, at, frameBytes);
    sum = checksumOf(frame.subarray(0, 8), sum, isLittleEndian);
    sum = checksumOf(frame.subarray(FRAME_HEADER_BYTES), sum, isLittleEndian);
    if (sum[0] !== frame.readUInt32BE(16) || sum[1] !== frame.readUInt32BE(20)) break;
    uncommitted.set(frame.readUInt32BE(0), at + FRAME_HEADER_BYTES);
    if (frame.readUInt32BE(4) === 0) continue;
    log.pageCount = frame.readUInt32BE(4);
    for (const [page, offset] of uncommitted) log.offsets.set(page, offset);
    uncommitted.clear();
  }
  return log;
}

/**
 * What sql.js takes for the bytes of a database. It keeps `slice(0, length)`, and asks that for a
 * page at a time, so a file of gigabytes takes only the memory of the pages that a query needs.
 */
function lazyBytes(main: number, logFile: number | null): Uint8Array {
  const stated = bytesAt(main, PAGE_SIZE_AT, 2).readUInt16BE(0);
  const pageSize = stated === 1 ? 65_536 : stated;
  const log = logFile === null ? null : readLog(logFile, pageSize);

  function subarray(start: number, end: number): Buffer {
    const logged = log?.offsets.get(Math.floor(start / pageSize) + 1);
    const bytes =
      logFile === null || logged === undefined
        ? bytesAt(main, start, end - start)
        : bytesAt(logFile, logged + (start % pageSize), end - start);
    if (start === 0) bytes.subarray(JOURNAL_MODE_AT, JOURNAL_MODE_AT + 2).fill(1);
    return bytes;
  }

  const length = log?.pageCount ? log.pageCount * pageSize : fstatSync(main).size;
  return { length, subarray, slice: () => ({ subarray }) } as unknown as Uint8Array;
}

/** Differs after a checkpoint, which moves pages from under a reader that holds no lock. */
function checkpointMark(path: string, logFile: number | null): string {
  const header = logFile === null ? '' : bytesAt(logFile, 0, LOG_HEADER_BYTES).toString('hex');
  return `${statSync(path).mtimeMs} ${header}`;
}

/** Asks another program's live database, and neither locks nor writes any of its files. */
export function querySqliteFile<T>(sqlJs: SqlJsStatic, path: string, ask: (db: Database) => T): T {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const main = openSync(path, 'r');
    let logFile: number | null = null;
    let db: Database | undefined;
    let mark: string | undefined;
    try {
      logFile = existsSync(`${path}-wal`) ? openSync(`${path}-wal`, 'r') : null;
      mark = checkpointMark(path, logFile);
      db = new sqlJs.Database(lazyBytes(main, logFile));
      const answer = ask(db);
      if (mark === checkpointMark(path, logFile)) return answer;
    } catch (error) {
      if (mark === checkpointMark(path, logFile)) throw error;
    } finally {
      db?.close();
      closeSync(main);
      if (logFile !== null) closeSync(logFile);
    }
  }
  throw new Error('The database kept changing while it was read.');
}
