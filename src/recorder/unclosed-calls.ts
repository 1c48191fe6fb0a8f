import type { ResponsePart } from '../journal/writer';
import type { Journals } from './journals';

const MAX_CALLS = 1000;

/**
 * Calls that a failed write may have left in a journal without an end. They would read as running,
 * so their ends are offered again until the disk takes them.
 */
export class UnclosedCalls {
  private readonly calls = new Map<string, { journalId: string; closing: ResponsePart }>();

  constructor(private readonly journals: Journals) {}

  get size(): number {
    return this.calls.size;
  }

  add(id: string, journalId: string, closing: ResponsePart): void {
    if (this.size < MAX_CALLS && this.journals.has(journalId)) {
      this.calls.set(id, { journalId, closing });
    }
  }

  /** Adds the ends to their journals, for the next flush. */
  offer(): void {
    for (const [id, { journalId, closing }] of this.calls) {
      this.journals.writer(journalId).addResponse(id, closing);
    }
  }

  forget(journalIds: readonly string[]): void {
    for (const [id, { journalId }] of this.calls) {
      if (journalIds.includes(journalId)) this.calls.delete(id);
    }
  }
}
