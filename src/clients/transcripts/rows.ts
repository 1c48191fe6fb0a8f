import { open, type FileHandle } from 'node:fs/promises';
import type { Skipped } from '../../model/transcript';
import { MIB } from '../../model/units';
import { asObject, tryParseJson, type JsonObject } from '../../util/json';
import { RewrittenError } from './source';

const CHUNK_BYTES = MIB / 2;
/** No provider takes a request of this size, so a longer line holds nothing that was sent. */
const MAX_LINE_BYTES = 32 * MIB;
/** A file that still has these last bytes where they were has only grown. */
const LANDMARK_BYTES = 256;
const MAX_ROW_STARTS = 100;
const NEWLINE = 0x0a;

/** The rows of a file of JSON lines that another program appends to. */
export class RowFile {
  private offset = 0;
  private landmark: Buffer = Buffer.alloc(0);
  private endsInHalfLine = false;

  constructor(
    private readonly path: string,
    private readonly skipped: Skipped,
  ) {}

  /** The rows since the last time. Half a line at the end is left for the next. */
  async *readOn(): AsyncGenerator<JsonObject> {
    const file = await open(this.path, 'r');
    try {
      if (!this.landmark.equals(await this.landmarkIn(file))) throw new RewrittenError();
      if (this.endsInHalfLine) this.skipped.brokenLines--;
      this.endsInHalfLine = false;
      yield* this.rowsIn(file);
      this.landmark = await this.landmarkIn(file);
    } finally {
      await file.close();
    }
  }

  private async *rowsIn(file: FileHandle): AsyncGenerator<JsonObject> {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const line = new Line();
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES, this.offset + line.size);
      if (bytesRead === 0) break;
      const chunk = buffer.subarray(0, bytesRead);
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
        this.offset += line.size + end + 1 - start;
        const text = line.end(chunk.subarray(start, end));
        const row = text === '' ? undefined : (rowOf(text) ?? this.salvage(text));
        if (row) yield row;
      }
      line.add(chunk.subarray(start));
    }

    const { size } = line;
    const rest = line.end(Buffer.alloc(0));
    const row = rowOf(rest);
    if (row) {
      this.offset += size;
      yield row;
    } else if (rest !== '') {
      this.endsInHalfLine = true;
      this.skipped.brokenLines++;
    }
  }

  /** A client that died in the middle of a line appends its next row to that line. */
  private salvage(text: string | null): JsonObject | undefined {
    this.skipped.brokenLines++;
    if (text === null) return undefined;
    let start = 0;
    for (let tries = 0; tries < MAX_ROW_STARTS; tries++) {
      start = text.indexOf('{"', start + 1);
      const row = start === -1 ? undefined : rowOf(text.slice(start));
      if (row || start === -1) return row;
    }
    return undefined;
  }

  private async landmarkIn(file: FileHandle): Promise<Buffer> {
    const bytes = Buffer.alloc(Math.min(this.offset, LANDMARK_BYTES));
    if (bytes.length > 0) await file.read(bytes, 0, bytes.length, this.offset - bytes.length);
    return bytes;
  }
}

function rowOf(text: string | null): JsonObject | undefined {
  return text ? asObject(tryParseJson(text)) : undefined;
}

/** Gathers a line that spans chunks. */
class Line {
  size = 0;
  private parts: Buffer[] = [];

  add(part: Buffer): void {
    this.size += part.length;
    if (this.size > MAX_LINE_BYTES) this.parts = [];
    else if (part.length > 0) this.parts.push(Buffer.from(part));
  }

  /** Its text without a byte order mark or a carriage return, or null where it is too long. */
  end(last: Buffer): string | null {
    const { parts, size } = this;
    this.parts = [];
    this.size = 0;
    if (size > MAX_LINE_BYTES) return null;
    return (size === 0 ? last : Buffer.concat([...parts, last])).toString().trim();
  }
}
