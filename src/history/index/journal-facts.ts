import type { CallFacts } from '../../facts/facts';
import { FactsReader, progressOf } from '../../facts/reader';
import type { JournalReader, StoredCall } from '../../journal/reader';
import type { EpochMs } from '../../model/units';
import { yieldIfDue } from '../../util/yield';
import type { FactsFile, FactsFiles, JournalState, TextSummary } from './facts-files';
import type { OpenJournals } from './open-journals';
import { TextFilter } from './text-filter';

/** A dump of a thousand accounts is masked by its names, and needs no second search. */
const MAX_SECRETS = 1000;

function nothingRead(): FactsFile {
  return {
    state: { readBytes: 0, size: -1, modifiedAt: 0, annotations: [], gaps: [] },
    textFilter: [],
    secrets: [],
    facts: { calls: [], blocks: [], messages: [] },
  };
}

/** The facts of one journal. They start as they were last saved, and follow it as it grows. */
export class JournalFacts {
  state: JournalState;
  readonly reader: FactsReader;
  private readonly textFilter: TextFilter;
  private readonly secrets: Set<string>;
  /** The time of the last thing known of any of its calls. */
  lastAt: EpochMs;
  /** How many of a journal reader's changes have been read. */
  private readonly positions = new WeakMap<JournalReader, number>();
  private isUnsaved = false;

  constructor(
    readonly id: string,
    { state, textFilter, secrets, facts } = nothingRead(),
  ) {
    this.state = state;
    this.textFilter = new TextFilter(textFilter);
    this.secrets = new Set(secrets);
    this.reader = new FactsReader(id, facts, {
      addText: (text) => this.textFilter.add(text),
      addSecret: (secret) => this.secrets.size < MAX_SECRETS && this.secrets.add(secret),
    });
    this.lastAt = facts.calls.reduce((latest, { endedAt }) => Math.max(latest, endedAt), 0);
  }

  get calls(): CallFacts[] {
    return [...this.reader.calls.values()];
  }

  get textSummary(): TextSummary {
    return { state: this.state, textFilter: this.textFilter.segments, secrets: [...this.secrets] };
  }

  /** Gives the facts that changed, or null where the journal has lost something that they hold. */
  async readOn(openJournals: OpenJournals): Promise<CallFacts[] | null> {
    const { size, modifiedAt } = openJournals.stat(this.id);
    if (size === this.state.size && modifiedAt === this.state.modifiedAt) return [];
    const journal = await openJournals.open(this.id);
    const position = this.positions.get(journal);
    if (position === undefined && this.hasLostPart(journal)) return null;
    this.positions.set(journal, journal.changes.length);
    const { offset: readBytes, annotations, gaps } = journal;
    const state = { readBytes, size, modifiedAt, annotations: [...annotations], gaps: [...gaps] };

    const changed = [...new Set(journal.changes.slice(position))].filter((call) =>
      this.isNews(call),
    );
    changed.sort((first, second) => first.startedAt - second.startedAt);
    // Facts that are ahead of their state must not be saved.
    this.isUnsaved = false;
    const read: CallFacts[] = [];
    for (const call of changed) {
      const facts = this.reader.read(call);
      // What is let go at once dies young, and costs the garbage collector nothing.
      if (call.end) call.release();
      this.lastAt = Math.max(this.lastAt, facts.endedAt);
      read.push(facts);
      await yieldIfDue();
    }
    this.state = state;
    this.isUnsaved = true;
    return read;
  }

  save(files: FactsFiles): void {
    if (!this.isUnsaved) return;
    const facts = { calls: this.calls, ...this.reader.table };
    files.write(this.id, { ...this.textSummary, textFilter: this.textFilter.packed(), facts });
    this.isUnsaved = false;
  }

  private isNews(call: StoredCall): boolean {
    return this.reader.calls.get(call.id)?.progress !== progressOf(call);
  }

  private hasLostPart({ calls, gaps }: JournalReader): boolean {
    if (this.reader.calls.size === 0) return false;
    return gaps.join() !== this.state.gaps.join() || this.calls.some(({ id }) => !calls.has(id));
  }
}
