import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { identityOf } from '../../clients/identity';
import { routeOf } from '../../dialects';
import { findCall } from '../../history/queries/history';
import { journalIdOf } from '../../journal/files';
import { JournalWriter, wholeResponse } from '../../journal/writer';
import { plural } from '../../model/format';
import type { EpochMs } from '../../model/units';
import { HeadMasker } from '../../recorder/masking/heads';
import { ResponseMasker } from '../../recorder/masking/response';
import { Secrets } from '../../recorder/masking/secrets';
import { PieceCache } from '../../recorder/piece-cache';
import { Threads } from '../../recorder/threads';
import { asObject, asString, type Json } from '../../util/json';
import { yieldIfDue } from '../../util/yield';
import { harEntry } from '../har-format';
import { BadFileError, check } from './checks';
import { callsIn, type HarCall } from './har-calls';
import { entriesIn } from './har-entries';
import { Spool, type Spooled } from './spool';
import { journalHolding, type ImportJob } from './staging';

/** Stands where a recorder names its run. */
const IMPORTED = 'imported';

/** What the recorder masks by, beside what it learns from the calls. */
export interface Masking {
  ownSecrets: string[];
  secretHeaders: string[];
}

/** Writes a HAR file's calls to models into the staging folder, masked as the recorder masks. */
export async function stageHar(
  bytes: AsyncIterable<Uint8Array>,
  masking: Masking,
  job: ImportJob,
): Promise<void> {
  const writer = new HarScribe(masking, job);
  // A key may be quoted in a call before the one that uses it, and entries may be in any order, so
  // nothing is written until the whole file has been read.
  const spool = await Spool.create<HarCall>(join(job.staging.folder, 'spool'));
  try {
    const calls: (Spooled & { startedAt: EpochMs })[] = [];
    for await (const call of callsInFile(bytes, job)) {
      writer.learn(call);
      calls.push({ ...(await spool.add(call)), startedAt: call.startedAt });
    }
    Object.assign(job.progress, { step: 'Importing', done: 0, total: calls.length });
    for (const call of calls.sort((first, second) => first.startedAt - second.startedAt)) {
      writer.write(await spool.get(call));
      job.progress.done++;
      await yieldIfDue(job.signal);
    }
  } finally {
    await spool.close();
  }
}

async function* callsInFile(bytes: AsyncIterable<Uint8Array>, { counts, signal }: ImportJob) {
  let entries = 0;
  for await (const { entry, place, creator } of entriesIn(bytes)) {
    const isFromMitmproxy = /mitmproxy/i.test(creator);
    const calls = mayHoldCalls(entry)
      ? await callsIn(check(harEntry, entry, place), isFromMitmproxy)
      : [];
    entries++;
    if (calls.length === 0) counts.skippedEntries++;
    yield* calls;
    await yieldIfDue(signal);
  }
  if (counts.skippedEntries === entries) {
    throw new BadFileError(`there is no call to a model in its ${plural(entries, 'request')}.`);
  }
}

/** A page's other requests are left out unread, so that an odd one refuses nothing. */
function mayHoldCalls(entry: Json): boolean {
  const url = asString(asObject(asObject(entry)?.request)?.url) ?? '';
  return asObject(entry)?._tracepane !== undefined || routeOf('POST', url) !== null;
}

/** A file that was saved later may hold the rest, which the merge then adds. */
function mayLackResponse({ history }: ImportJob, callId: string): boolean {
  const call = findCall(history, callId);
  return call?.outcome !== 'ok' || call.incomplete;
}

class HarScribe {
  private readonly secrets: Secrets;
  private readonly heads: HeadMasker;
  private readonly pieces: PieceCache;
  private readonly threads = new Threads();
  /** A thread's journal is named after its first call, so that every import names it alike. */
  private readonly threadJournals = new Map<string, string>();
  private readonly writers = new Map<string, JournalWriter>();
  private readonly ids = new Set<string>();

  constructor(
    { ownSecrets, secretHeaders }: Masking,
    private readonly job: ImportJob,
  ) {
    this.secrets = new Secrets(ownSecrets);
    this.heads = new HeadMasker(this.secrets, secretHeaders);
    this.pieces = new PieceCache(this.secrets);
  }

  learn(call: HarCall): void {
    this.mask(call);
  }

  write(call: HarCall): void {
    const { request, pieces, response } = this.mask(call);
    const { startedAt, subscription, gaps } = call;
    const id = this.idOf(call);
    const holder = journalHolding(this.job, id);
    const identity = identityOf(request.headers);
    let journalId = call.own?.journal ?? (identity === null ? null : journalIdOf(identity));
    if (journalId === null) {
      const thread = this.threads.place(request, pieces, startedAt);
      thread.addResponse(response);
      journalId = this.threadJournals.get(thread.journalId) ?? holder ?? id;
      this.threadJournals.set(thread.journalId, journalId);
    }
    if (holder !== undefined && !mayLackResponse(this.job, id)) {
      this.job.staging.journalIds.add(holder);
      this.job.counts.knownCalls++;
      return;
    }
    const path = this.job.staging.pathOf(holder ?? journalId);
    const writer = this.writers.get(path) ?? new JournalWriter(path);
    this.writers.set(path, writer);
    const start = { id, startedAt, run: IMPORTED, request, subscription, gaps };
    if (request.transcript) {
      writer.addRebuiltCall(start, pieces, response.bytes, call.end.atMs);
    } else {
      writer.addCall(start, pieces);
      writer.addResponse(id, response);
    }
    writer.flush();
    this.job.counts.addedCalls++;
  }

  private mask(call: HarCall) {
    const { heads } = this;
    heads.learn(call.request);
    const pieces = this.pieces.maskedPieces(call.requestBody);
    const head = call.response && {
      ...call.response,
      headers: heads.headers(call.response.headers),
    };
    const end = { ...call.end, cause: call.end.cause && heads.text(call.end.cause) };
    const body = new ResponseMasker(this.secrets);
    body.add(call.responseBody);
    const bytes = body.takeRest(end.ending !== 'complete');
    const response = wholeResponse({ response: head, end }, bytes, call.arrivals);
    return { request: heads.request(call.request), pieces, response };
  }

  /** The same in every file that holds the call, and different for twins within one. */
  private idOf({ own, startedAt, request, requestBody }: HarCall): string {
    const facts = `${startedAt} ${request.url.split('?', 1).join('')} `;
    let id =
      own?.id ?? journalIdOf(createHash('sha256').update(facts).update(requestBody).digest('hex'));
    while (this.ids.has(id)) id = journalIdOf(id);
    this.ids.add(id);
    return id;
  }
}
