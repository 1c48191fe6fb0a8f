import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { KIB } from '../model/units';
import { isMissing } from './files';
import { checksumOf, frameSize, HEADER_BYTES, MARKER } from './frame';
import { decodeRecord, type Entry } from './records';

const READ_AHEAD_BYTES = 256 * KIB;

/** Where a record lies, and its checksum, which tells it from any that later takes its place. */
export interface Location {
  offset: number;
  size: number;
  checksum: number;
}

/** A stretch of a journal: a record, or bytes that are damaged. */
export type Stretch = { end: number } & ({ entry: Entry; location: Location } | { entry: null });

/** Reads on from `offset`. It stops before a last record that may still be being written. */
export function* scan(path: string, offset: number): Generator<Stretch, void> {
  const file = FileView.open(path);
  if (!file) return;
  try {
    for (let next = stretchAt(file, offset); next; next = stretchAt(file, next.end)) yield next;
  } finally {
    file.close();
  }
}

/** A record that was seen before, or null where it is no longer there. */
export function readAt(path: string, { offset, size, checksum }: Location): Entry | null {
  const file = FileView.open(path, 0);
  if (!file) return null;
  try {
    const frame = file.read(offset, size);
    return frame.length === size && checksumOf(frame) === checksum ? decodeRecord(frame) : null;
  } finally {
    file.close();
  }
}

function stretchAt(file: FileView, offset: number): Stretch | null {
  if (offset + HEADER_BYTES > file.size) return null;
  const size = frameSize(file.read(offset, HEADER_BYTES));
  const isShort = size !== null && offset + size > file.size;
  if (size !== null && !isShort) {
    const frame = file.read(offset, size);
    const entry = decodeRecord(frame);
    if (entry) {
      return { entry, end: offset + size, location: { offset, size, checksum: checksumOf(frame) } };
    }
  }
  const nextMarker = file.findMarker(offset + 1);
  if (nextMarker !== null) return { entry: null, end: nextMarker };
  // The last few bytes may be the start of the next marker.
  return isShort ? null : { entry: null, end: file.size - (MARKER.length - 1) };
}

/** An open file as long as it was when opened, read in blocks. */
class FileView {
  readonly size: number;
  private block = Buffer.alloc(0);
  private blockOffset = 0;

  private constructor(
    private readonly descriptor: number,
    private readonly readAhead: number,
  ) {
    this.size = fstatSync(descriptor).size;
  }

  static open(path: string, readAhead = READ_AHEAD_BYTES): FileView | null {
    try {
      return new FileView(openSync(path, 'r'), readAhead);
    } catch (error) {
      if (isMissing(error)) return null;
      throw error;
    }
  }

  read(offset: number, size: number): Buffer {
    const start = offset - this.blockOffset;
    if (start >= 0 && start + size <= this.block.length) {
      return this.block.subarray(start, start + size);
    }
    const available = Math.max(0, this.size - offset);
    const block = Buffer.allocUnsafe(Math.min(Math.max(size, this.readAhead), available));
    this.block = block.subarray(0, readSync(this.descriptor, block, 0, block.length, offset));
    this.blockOffset = offset;
    return this.block.subarray(0, size);
  }

  findMarker(from: number): number | null {
    for (let offset = from; offset < this.size; offset += READ_AHEAD_BYTES - MARKER.length) {
      const at = this.read(offset, READ_AHEAD_BYTES).indexOf(MARKER);
      if (at !== -1) return offset + at;
    }
    return null;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
