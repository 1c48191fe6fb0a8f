import { createHash } from 'node:crypto';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { identityOf } from '../../clients/identity';
import { routeOf } from '../../dialects';
import { messageOf } from '../../model/errors';
import { plural } from '../../model/format';
import { asObject, asString, type Json } from '../../model/json';
import { breathe } from '../../store/index/breath';
import { journalIdOf } from '../../store/journal/files';
import { JournalWriter, wholeResponse } from '../../store/journal/writer';
import { HeadMasker } from '../../store/recorder/masking/heads';
import { ResponseMasker } from '../../store/recorder/masking/response';
import { Secrets } from '../../store/recorder/masking/secrets';
import { PieceCache } from '../../store/recorder/piece-cache';
import { Threads } from '../../store/recorder/threads';
import { findCall } from '../../store/queries/history';
import { harEntry } from '../har-format';
import { BadFileError, check } from './checks';
import { callsIn, type HarCall } from './har-calls';
import { journalHolding, type ImportJob } from './staging';

/** Stands where a recorder names its run. */
const IMPORTED = 'imported';

/** What the recorder masks by, beside what it learns from the calls. */
export interface Masking {
  ownSecrets: string[];
  secretHeaders: string[];
}

/** Writes a HAR file's calls to models into the staging folder, masked as the recorder masks. */
export async function stageHar(bytes: Buffer, masking: Masking, job: ImportJob): Promise<void> {
  const calls = await readCalls(bytes, job);
  const scribe = new HarScribe(masking, job);
  Object.assign(job.progress, { step: 'Importing', done: 0, total: 2 * calls.length });
  // A key may be quoted in a call before the one that uses it, so all are learnt first.
  for (const pass of ['learn', 'write'] as const) {
    for (const call of calls) {
      scribe[pass](call);
      job.progress.done++;
      await breathe(job.signal);
    }
  }
}

async function readCalls(bytes: Buffer, job: ImportJob): Promise<HarCall[]> {
  const log = asObject(asObject(parse(legacyHookDecode(bytes)))?.log);
  if (!Array.isArray(log?.entries)) {
    throw new BadFileError('it is JSON, but not HAR: it has no log.entries.');
  }
  const isFromMitmproxy = /mitmproxy/i.test(asString(asObject(log.creator)?.name) ?? '');
  const calls: HarCall[][] = [];
  for (const [index, entry] of log.entries.entries()) {
    const place = `entry ${index + 1}`;
    calls.push(
      mayHoldCalls(entry) ? await callsIn(check(harEntry, entry, place), isFromMitmproxy) : [],
    );
    await breathe(job.signal);
  }
  job.counts.skippedEntries = calls.filter(({ length }) => length === 0).length;
  if (job.counts.skippedEntries === calls.length) {
    throw new BadFileError(
      `there is no call to a model in its ${plural(calls.length, 'request')}.`,
    );
  }
  return calls.flat().sort((first, second) => first.startedAt - second.startedAt);
}

/** A page's other requests are left out unread, so that an odd one refuses nothing. */
function mayHoldCalls(entry: Json): boolean {
  const url = asString(asObject(asObject(entry)?.request)?.url) ?? '';
  return asObject(entry)?._tracepane !== undefined || routeOf('POST', url) !== null;
}

function parse(text: string): Json {
  if (!/^\s*[{[]/.test(text)) throw new BadFileError('it is neither a .tracepane nor a HAR file.');
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    // The parser's own message may quote a credential.
    const position = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? -1);
    if (position >= text.trimEnd().length || messageOf(error).startsWith('Unexpected end')) {
      throw new BadFileError('it is cut short.');
    }
    const where = position < 0 ? '' : ` at line ${text.slice(0, position).split('\n').length}`;
    throw new BadFileError(`it is not valid JSON${where}.`);
  }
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
    writer.addCall({ id, startedAt, run: IMPORTED, request, subscription, gaps }, pieces);
    writer.addResponse(id, response);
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
