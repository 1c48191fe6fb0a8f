import type { CallFacts } from '../../facts/facts';
import { READER_VERSION } from '../../facts/reader';
import type { Logger } from '../../model/logger';
import type { Presence } from '../../model/presence';
import { VERSION } from '../../model/version';
import { TraceFold, type FoldContext } from '../../trace/fold';
import type { SessionNotes } from '../../trace/summary';
import { messageOf } from '../../util/errors';
import type { Database } from './database';
import type { FactsFiles, TextSummary } from './facts-files';
import { JournalFacts } from './journal-facts';
import type { Links } from './links';
import type { OpenJournals } from './open-journals';
import { SessionCache } from './session-cache';
import { SessionWriter } from './session-writer';
import { mayHold } from './text-filter';
import { Twins } from './twins';

/** Rows with another stamp are derived again, from facts where those still hold. */
export const ROW_STAMP = `${VERSION} ${READER_VERSION}`;

/** A session in memory: the facts of its journals, and the trace that they fold to. */
export interface LiveSession {
  id: string;
  journals: Map<string, JournalFacts>;
  twins: Twins;
  trace: TraceFold;
  writer: SessionWriter;
}

export interface LiveSessionParts {
  db: Database;
  links: Links;
  openJournals: OpenJournals;
  files: FactsFiles;
  logger: Logger;
}

/** The one cache of what was read, shared by the indexer and by queries. */
export class LiveSessions {
  readonly exitedOrigins = new Set<string>();
  /** What live agents publish, by session. */
  readonly presences = new Map<string, Presence>();
  private readonly cache = new SessionCache<LiveSession>((session) => this.save(session));
  private readonly loading = new Map<string, Promise<LiveSession>>();

  constructor(
    private readonly parts: LiveSessionParts,
    private currentContext: FoldContext,
  ) {}

  get context(): FoldContext {
    return this.currentContext;
  }

  set context(context: FoldContext) {
    this.saveAll();
    this.cache.clear();
    this.loading.clear();
    this.currentContext = context;
  }

  /** The session as far as it is indexed. It writes no row, so a query may call it at any time. */
  async open(id: string): Promise<LiveSession> {
    const known = this.cache.get(id);
    if (known) return known;
    const loading = this.loading.get(id) ?? this.load(id);
    this.loading.set(id, loading);
    try {
      const session = await loading;
      // It was dropped meanwhile, or another caller has kept it.
      if (this.loading.get(id) !== loading) return await this.open(id);
      if (session.journals.size > 0) this.keep(session);
      return session;
    } finally {
      if (this.loading.get(id) === loading) this.loading.delete(id);
    }
  }

  /** A journal's facts as they were last saved. */
  stored(journalId: string): JournalFacts {
    return new JournalFacts(journalId, this.parts.files.read(journalId) ?? undefined);
  }

  /** Brings stored facts up to date, which may mean reading the journal from its start. */
  async caughtUp(journal: JournalFacts): Promise<JournalFacts> {
    const hasHeld = (await journal.readOn(this.parts.openJournals)) !== null;
    return hasHeld ? journal : this.caughtUp(new JournalFacts(journal.id));
  }

  /** False only where no text of the session holds all of the phrases. */
  mayHold(id: string, phrases: string[]): boolean {
    return this.textSummariesOf(id).some((summary) => {
      return !summary || phrases.every((phrase) => mayHold(summary.textFilter, phrase));
    });
  }

  /** The secrets that the session names somewhere. */
  async secretsOf(id: string): Promise<string[]> {
    const summaries = this.textSummariesOf(id);
    if (summaries.every((summary) => summary !== null)) {
      return summaries.flatMap(({ secrets }) => secrets);
    }
    const { journals } = await this.open(id);
    return [...journals.values()].flatMap(({ textSummary }) => textSummary.secrets);
  }

  notesOf({ id, journals }: LiveSession): SessionNotes {
    const states = [...journals.values()].map(({ state }) => state);
    const annotations = states.flatMap((state) => state.annotations).sort((a, b) => a.at - b.at);
    const titles = annotations.filter((annotation) => annotation.type === 'title');
    const title = titles.findLast(({ fromClient }) => !fromClient)?.title;
    return {
      title: title === undefined || title === '' ? null : title,
      pinned: annotations.findLast((annotation) => annotation.type === 'pin')?.pinned ?? false,
      gaps: states.flatMap((state) => state.gaps),
      now: Date.now(),
      hasExited: (originId) => this.exitedOrigins.has(originId),
      client: {
        title: titles.findLast(({ fromClient }) => fromClient)?.title ?? null,
        stops: annotations.filter((annotation) => annotation.type === 'stop'),
        toolEnds: annotations.filter((annotation) => annotation.type === 'tool-end'),
        endedAt: annotations.findLast((annotation) => annotation.type === 'end')?.at ?? null,
        presence: this.presences.get(id) ?? null,
      },
    };
  }

  keep(session: LiveSession): void {
    const lastAt = Math.max(...[...session.journals.values()].map((journal) => journal.lastAt));
    this.cache.set(session.id, session, session.trace.rows.size, lastAt);
  }

  /** Its facts are saved, unless they are about to be deleted or cannot be trusted. */
  drop(id: string, { save }: { save: boolean }): void {
    const session = this.cache.peek(id);
    if (session && save) this.save(session);
    this.cache.delete(id);
    this.loading.delete(id);
  }

  saveAll(): void {
    for (const session of this.cache.values()) this.save(session);
  }

  /** One for each journal, without loading the session. Null where none is up to date. */
  private textSummariesOf(id: string): (TextSummary | null)[] {
    const { links, files } = this.parts;
    const live = this.cache.peek(id)?.journals;
    return links.journalsOf(id).map(({ id: journalId, indexedBytes }) => {
      const summary = live?.get(journalId)?.textSummary ?? files.readTextSummary(journalId);
      return summary && summary.state.readBytes >= indexedBytes ? summary : null;
    });
  }

  /** Facts only save time, so a full disk costs nothing else. */
  private save({ journals }: LiveSession): void {
    try {
      for (const journal of journals.values()) journal.save(this.parts.files);
    } catch (error) {
      this.parts.logger.warn(`Facts could not be saved: ${messageOf(error)}`);
    }
  }

  private async load(id: string): Promise<LiveSession> {
    const { db, links } = this.parts;
    const { context } = this;
    const rows = links.journalsOf(id).filter(({ indexedBytes }) => indexedBytes > 0);
    const journals = new Map<string, JournalFacts>();
    let isOutdated = rows.length === 0;
    for (const row of rows) {
      let journal = this.stored(row.id);
      if (row.stamp !== ROW_STAMP || row.indexedBytes !== journal.state.readBytes) {
        journal = await this.caughtUp(journal);
        isOutdated = true;
      }
      isOutdated ||= row.prices !== context.pricer.fingerprint;
      journals.set(row.id, journal);
    }

    const trace = new TraceFold(id, context);
    const calls = () => [...journals.values()].flatMap((journal): CallFacts[] => journal.calls);
    const twins = new Twins(db, id, calls);
    const session = {
      id,
      journals,
      twins,
      trace,
      writer: new SessionWriter(db, trace, isOutdated),
    };
    trace.add(twins.counted(calls()));
    const changes = trace.takeChanges(this.notesOf(session));
    if (changes) session.writer.count(changes);
    return session;
  }
}
