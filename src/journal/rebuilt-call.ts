import type { PieceTable } from './piece-table';
import type { CallRecord } from './records';
import type { Location } from './scan';
import { JournalCall, recall } from './stored-call';

/** A call from a transcript. Its reply is in its own record, so a later record replaces it whole. */
export class RebuiltCall extends JournalCall {
  readonly #path: string;
  readonly #location: Location;

  constructor(
    record: CallRecord,
    size: number,
    location: Location,
    path: string,
    table: PieceTable,
  ) {
    super(record, location, path, table);
    this.#path = path;
    this.#location = location;
    // The status lets the reply be read as one. No view shows it.
    this.response = { status: 200, headers: [], atMs: 0 };
    this.end = { ending: 'complete', atMs: record.repliedMs ?? 0 };
    this.responseBytes = size;
  }

  override responseBody(): Buffer {
    return recall(this.#path, this.#location)?.bytes ?? Buffer.alloc(0);
  }
}
