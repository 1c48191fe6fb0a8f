import { hash } from 'node:crypto';
import { isKnownAgent } from '../clients';
import { identityOf } from '../clients/identity';
import type { TranscriptMark } from '../clients/transcripts/source';
import { providerOf, routeOf } from '../dialects';
import { replyOf } from '../facts/parse';
import { twinKeyOf } from '../facts/twins';
import { journalIdOf, journalPath } from '../journal/files';
import { JournalReader } from '../journal/reader';
import { wholeResponse, type CallStart } from '../journal/writer';
import { firstWords } from '../model/text';
import type { AdmittedCall } from '../transcripts/intake';
import { Ledger } from '../transcripts/ledger';
import { pastCheckoutOf } from '../util/checkouts';
import type { Outliner } from './figures-only/outliner';
import type { Journals } from './journals';
import type { Secrets } from './masking/secrets';
import { RebuiltBodies } from './rebuilt-bodies';

const RUN = 'transcript';
const ANSWERED = { response: { status: 200, headers: [], atMs: 0 }, end: null };

export interface WriterParts {
  dataDir: string;
  secrets: Secrets;
  journals: Journals;
  outliner: Outliner;
}

/** Puts what was read of transcripts into the journals that the wire would have filled. */
export class TranscriptWriter {
  readonly ledger: Ledger;
  private readonly bodies: RebuiltBodies;

  constructor(private readonly parts: WriterParts) {
    this.ledger = new Ledger(parts.dataDir);
    this.bodies = new RebuiltBodies(parts.secrets);
  }

  add(admitted: AdmittedCall): void {
    const { journals, outliner } = this.parts;
    const { call, keepsText } = admitted;
    const { identity, workspace, title } = call.note;
    const journalId = journalIdOf(identity);
    const start = startOf(admitted);
    const pieces = this.bodies.piecesOf(call.request);
    const reply = this.bodies.masked(admitted.reply);
    const atMs = Math.max(0, call.endedAt - call.startedAt);
    const writer = journals.writer(journalId);
    if (keepsText) {
      writer.addRebuiltCall(start, pieces, reply, atMs);
      if (title)
        this.annotate({ identity, workspace, event: { type: 'title', title, at: call.endedAt } });
      return;
    }
    const outlined = outliner.outlineAlways(start, pieces, journalId);
    const part = outlined.response.replace(wholeResponse(ANSWERED, reply, []), true);
    writer.addRebuiltCall(outlined.start, outlined.pieces, part?.bytes ?? Buffer.alloc(0), atMs);
  }

  mark(mark: TranscriptMark): void {
    if (this.parts.journals.has(journalIdOf(mark.identity))) this.annotate(mark);
  }

  /** To be called while the journals are still there. */
  noteDeletion(journalIds: string[]): void {
    for (const id of journalIds) this.ledger.noteDeletion(id, this.twinKeysIn(id), Date.now());
  }

  /** The journals go first, since the ledger says that they hold its calls. */
  async save(): Promise<void> {
    // What a full disk keeps back is saved the next time.
    await this.ledger.save(this.parts.journals.sync()).catch(() => undefined);
  }

  private annotate({ identity, event }: TranscriptMark): void {
    const { journals } = this.parts;
    const name = 'title' in event ? event.title : 'id' in event ? event.id : event.at;
    if (!this.ledger.takeOnce(`${identity} ${name}`)) return;
    const writer = journals.writer(journalIdOf(identity));
    if (event.type === 'title') {
      const title = firstWords(this.bodies.masked(event.title).toString());
      writer.addAnnotation({ ...event, title, fromClient: true });
    } else {
      writer.addAnnotation(event);
    }
  }

  /** A transcript names no journal of an agent that sends no identity, but it has the same calls. */
  private twinKeysIn(journalId: string): string[] {
    const journal = new JournalReader(journalPath(this.parts.dataDir, journalId));
    try {
      while (journal.calls.size === 0 && journal.readMore(1).more);
      const [first] = journal.calls.values();
      const headers = first?.request.headers ?? [];
      if (identityOf(headers) !== null || !isKnownAgent(headers)) return [];
      journal.readMore();
      return [...journal.calls.values()].flatMap((call) => {
        const reply = replyOf(call, null);
        const keys = [reply?.id ?? null, twinKeyOf(null, reply?.metering?.usage ?? null)];
        return keys.filter((key) => key !== null);
      });
    } catch {
      // A journal that cannot be read can still be deleted.
      return [];
    } finally {
      journal.release();
    }
  }
}

function startOf({ call, revision }: AdmittedCall): CallStart {
  const { key, startedAt, url, subscription, note, branch } = call;
  const dialect = routeOf('POST', url)?.dialect;
  if (dialect === undefined) throw new Error(`No dialect is spoken at ${url}.`);
  const folder = call.folder ?? note.workspace;
  return {
    id: `t-${hash('sha256', key).slice(0, 20)}`,
    startedAt,
    run: RUN,
    subscription,
    gaps: [],
    request: {
      method: 'POST',
      url,
      provider: providerOf(dialect),
      headers: [],
      transport: 'http',
      origin: null,
      checkout: folder === null ? undefined : pastCheckoutOf(folder, branch),
      transcript: { ...note, title: undefined, revision },
    },
  };
}
