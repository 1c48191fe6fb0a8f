import type { CallRecord, ResponseRecord } from '../../journal/records';
import { UNFINISHED } from '../../journal/stored-call';

export interface Part {
  record: ResponseRecord;
  bytes: Buffer;
}

/**
 * How much of a call's response a journal holds. Two files may cut one response into different
 * parts, so they are compared by bytes.
 */
export class ResponseExtent {
  private parts = 0;
  private bytes = 0;
  /** The bytes whose time of arrival is known. */
  private timed = 0;
  private hasHead = false;
  private hasEnd = false;
  /** Its ending only marks where an export cut it off. */
  private isProvisional: boolean;

  constructor(call: CallRecord) {
    this.isProvisional = call.gaps?.includes(UNFINISHED) ?? false;
  }

  add({ record, bytes }: Part): void {
    if (record.end && this.hasEnd) this.isProvisional = record.gaps?.includes(UNFINISHED) ?? false;
    this.hasHead ||= record.head !== undefined;
    this.hasEnd ||= record.end !== undefined;
    // As a reader does, this stops at a hole.
    if (record.part !== this.parts) return;
    this.parts++;
    this.bytes += bytes.length;
    this.timed += record.sizes.reduce((sum, size) => sum + size, 0);
  }

  /** Takes the next part of another copy, and gives what is new in it as a part of this one. */
  extend(copy: ResponseExtent, part: Part): Part | null {
    const { record } = part;
    const [bytesBefore, isNext] = [copy.bytes, record.part === copy.parts];
    let timed = copy.timed;
    copy.add(part);
    if (!isNext || copy.bytes < this.bytes) return null;

    const bytes = part.bytes.subarray(Math.max(0, this.bytes - bytesBefore));
    const awaitsEnd = !this.hasEnd || (this.isProvisional && !copy.isProvisional);
    const isNew = bytes.length > 0 || (record.end && awaitsEnd) || (record.head && !this.hasHead);
    if (!isNew) return null;

    const sizes = record.sizes.map((size) => Math.min(size, (timed += size) - this.timed));
    const isUntimed = (_: number, index: number) => (sizes[index] ?? 0) > 0;
    const gaps = copy.isProvisional ? [...(record.gaps ?? []), UNFINISHED] : record.gaps;
    const arrivals = { sizes: sizes.filter(isUntimed), times: record.times.filter(isUntimed) };
    const added = { record: { ...record, ...arrivals, gaps, part: this.parts }, bytes };
    this.add(added);
    return added;
  }
}
