import { isSubscription } from '../clients';
import { identityOf } from '../clients/identity';
import { journalIdOf } from '../journal/files';
import type { Annotation } from '../journal/records';
import { SECOND, type Ms } from '../model/units';
import type { Adoption } from './adopt';
import { AgentFolders } from './agent-folders';
import type { OutlinedResponse } from './figures-only/outlined-response';
import { Outliner } from './figures-only/outliner';
import { notRecordedGap } from './gaps';
import { causeOf, Journals } from './journals';
import { HeadMasker } from './masking/heads';
import { Secrets } from './masking/secrets';
import { PieceCache } from './piece-cache';
import type { Batch, CallUpdate, Opening, Report, WorkerOptions } from './protocol';
import { maskRequest, type Tools } from './request-recording';
import { emptyPart, ResponseRecording } from './response-recording';
import { Threads, type ThreadCall } from './threads';
import { TranscriptWriter } from './transcript-writer';
import { UnclosedCalls } from './unclosed-calls';

const RETRY_INTERVAL: Ms = SECOND;

interface OpenCall {
  id: string;
  journalId: string;
  response: ResponseRecording;
  /** Set for a call without an identity. */
  thread: ThreadCall | null;
  /** Set for a call whose text must not be stored. */
  outline: OutlinedResponse | null;
  /** Why a write failed. After a hole, nothing but the call's end is worth storing. */
  failure: string | null;
}

/** The worker's half of recording. Its methods must run one at a time. */
export class CallWriter {
  readonly transcripts: TranscriptWriter;
  private readonly secrets: Secrets;
  private readonly pieces: PieceCache;
  private readonly journals: Journals;
  private readonly unclosed: UnclosedCalls;
  private readonly threads = new Threads();
  private readonly folders = new AgentFolders();
  private readonly outliner = new Outliner();
  private readonly calls = new Map<string, OpenCall>();
  /** The calls that have moved on since the last flush. */
  private readonly touched = new Set<OpenCall>();
  private news = emptyReport();

  constructor(
    private readonly options: WorkerOptions,
    private readonly report: (report: Report) => void,
  ) {
    this.secrets = new Secrets(options.ownSecrets);
    this.pieces = new PieceCache(this.secrets);
    this.journals = new Journals(options.dataDir);
    this.unclosed = new UnclosedCalls(this.journals);
    const { secrets, journals, outliner } = this;
    const { dataDir } = options;
    this.transcripts = new TranscriptWriter({ dataDir, secrets, journals, outliner });
  }

  async record({ settings, updates, bytes }: Batch): Promise<void> {
    const heads = new HeadMasker(this.secrets, settings.secretHeaders);
    const { maxBodyBytes: limit, figuresOnly = [] } = settings;
    const tools = { heads, pieces: this.pieces, limit, figuresOnly };
    let offset = 0;
    for (const update of updates) {
      const { requestBytes = 0, forwardedBytes = 0 } = update.opening ?? {};
      const request = Buffer.from(bytes, offset, requestBytes + forwardedBytes);
      const responseBytes = update.sizes.reduce((sum, size) => sum + size, 0);
      const response = Buffer.from(bytes, offset + request.length, responseBytes);
      offset += request.length + response.length;
      try {
        if (update.opening) await this.open(update, update.opening, request, tools);
        await this.follow(update, response, tools);
      } catch (error) {
        this.fail(update, causeOf(error));
      }
    }
    this.storeDue();
  }

  /** How long until `storeDue` has work, or null where it has none. */
  timeUntilDue(): Ms | null {
    const now = performance.now();
    let dueAt = this.unclosed.size > 0 ? now + RETRY_INTERVAL : Infinity;
    for (const { response } of this.calls.values()) {
      dueAt = Math.min(dueAt, response.dueAt ?? Infinity);
    }
    return dueAt === Infinity ? null : Math.max(0, dueAt - now);
  }

  storeDue(): void {
    const now = performance.now();
    for (const call of this.calls.values()) {
      if ((call.response.dueAt ?? Infinity) <= now) this.storePart(call, false);
    }
    this.flush();
  }

  async annotate(journalId: string, annotation: Annotation): Promise<void> {
    if (!this.journals.has(journalId)) throw new Error('The session is no longer stored.');
    if (annotation.type === 'title') annotation.title = this.secrets.maskText(annotation.title);
    this.journals.writer(journalId).addAnnotation(annotation);
    const cause = this.flush().get(journalId);
    if (cause !== undefined) throw new Error(`The change could not be saved: ${cause}.`);
    await this.journals.sync();
  }

  async deleteJournals(ids: string[]): Promise<void> {
    for (const call of this.calls.values()) {
      if (ids.includes(call.journalId)) this.discard(call.id);
    }
    this.unclosed.forget(ids);
    this.threads.forget(new Set(ids));
    this.outliner.forget(ids);
    this.flush();
    this.transcripts.noteDeletion(ids);
    await this.transcripts.save();
    for (const id of ids) this.journals.delete(id);
    // A full disk has room for the ledger only now.
    await this.transcripts.save();
  }

  async adoptJournals(folder: string, journals: Adoption[]): Promise<void> {
    this.flush();
    this.journals.adopt(folder, journals);
    await this.journals.sync();
  }

  async close(): Promise<void> {
    for (const call of this.calls.values()) this.storePart(call, true);
    this.flush();
    await this.transcripts.save();
  }

  private async open(update: CallUpdate, opening: Opening, body: Buffer, tools: Tools) {
    const { id } = update;
    const { startedAt } = opening;
    const { head: request, pieces, forwarded, gaps } = await maskRequest(opening, body, tools);
    gaps.push(...update.gaps.splice(0));
    const identity = identityOf(request.headers);
    const thread = identity === null ? this.threads.place(request, pieces, startedAt) : null;
    const journalId = thread?.journalId ?? journalIdOf(identity ?? '');
    request.checkout ??= this.folders.checkoutOf(request, pieces, journalId);
    const subscription = isSubscription((opening.request.forwarded ?? opening.request).headers);
    const start = { id, startedAt, run: this.options.run, request, subscription, gaps };
    const outlined = this.outliner.outline(start, pieces, journalId, tools.figuresOnly);
    const writer = this.journals.writer(journalId);
    if (outlined) writer.addCall(outlined.start, outlined.pieces);
    else writer.addCall(start, pieces, forwarded);
    const response = new ResponseRecording(this.secrets);
    const call = {
      id,
      journalId,
      thread,
      response,
      outline: outlined?.response ?? null,
      failure: null,
    };
    this.calls.set(id, call);
    this.touched.add(call);
  }

  private async follow(update: CallUpdate, bytes: Buffer, tools: Tools): Promise<void> {
    const call = this.calls.get(update.id);
    await call?.response.add(update, bytes, tools);
    if (call && update.end) this.storePart(call, true);
  }

  private storePart(call: OpenCall, isLast: boolean): void {
    const taken = call.response.takePart(isLast);
    if (taken) call.thread?.addResponse(taken);
    const part = call.outline ? call.outline.replace(taken, isLast) : taken;
    if (!part) return;
    this.touched.add(call);
    if (call.failure === null) this.journals.writer(call.journalId).addResponse(call.id, part);
  }

  /** Returns the cause for each journal that could not be written. */
  flush(): Map<string, string> {
    this.unclosed.offer();
    const { written, failed } = this.journals.flush();
    this.unclosed.forget(written);
    for (const call of this.touched) {
      const cause = failed.get(call.journalId);
      if (cause !== undefined) this.lose(call, cause);
      if (call.response.end) this.finish(call);
    }
    this.touched.clear();
    const news = { ...this.news, journalIds: written };
    this.news = emptyReport();
    if (Object.values(news).some((list) => list.length > 0)) this.report(news);
    return failed;
  }

  private finish({ id, journalId, response, failure }: OpenCall): void {
    if (failure === null) {
      this.calls.delete(id);
      this.news.ended.push(id);
      return;
    }
    const { head, end } = response;
    const gaps = [notRecordedGap('response', failure)];
    this.unclosed.add(id, journalId, { ...emptyPart(0), head, end, gaps });
    this.discard(id);
  }

  /** A fault in recording one call costs only that call. */
  private fail({ id, end }: CallUpdate, cause: string): void {
    const call = this.calls.get(id);
    if (!call) {
      this.news.lost.push({ id, cause });
      this.discard(id);
      return;
    }
    this.lose(call, cause);
    this.touched.add(call);
    if (end) call.response.end ??= { ending: end.ending, atMs: end.atMs };
  }

  private lose(call: OpenCall, cause: string): void {
    if (call.failure === null) this.news.lost.push({ id: call.id, cause });
    call.failure ??= cause;
  }

  private discard(id: string): void {
    this.calls.get(id)?.response.destroy();
    this.calls.delete(id);
    this.news.discarded.push(id);
  }
}

function emptyReport(): Report {
  return { journalIds: [], ended: [], lost: [], discarded: [] };
}
