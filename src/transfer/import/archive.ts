import { appendFileSync } from 'node:fs';
import * as z from 'zod';
import { PRIVATE_FILE } from '../../journal/files';
import { HEADER_BYTES } from '../../journal/frame';
import { encodeRecord, parseRecord, type CallRecord } from '../../journal/records';
import { MAX_PIECES } from '../../journal/split';
import { maskStoredHeaders } from '../../journal/stored-headers';
import { MIB } from '../../model/units';
import { tryParseJson, type JsonObject } from '../../util/json';
import { decodeRuns } from '../../util/runs';
import { yieldIfDue } from '../../util/yield';
import { ARCHIVE_VERSION, bodyLine, headerLine, type BodyLine } from '../archive-format';
import { linesOf, NOT_OURS, unpack } from './archive-lines';
import { BadFileError, callId, check, moment, offset } from './checks';
import { journalHolding, type ImportJob } from './staging';

const MAX_BODY_BYTES = 500 * MIB;

const runs = z.array(z.int()).refine((pairs) => {
  const lengths = decodeRuns(pairs).map(({ start, end }) => Math.abs(end - start));
  return sum(lengths) <= MAX_PIECES + 1;
}, 'lists too many pieces');
const body = z.object({ bytes: z.number().max(MAX_BODY_BYTES), runs });
const addressed = z.object({ url: z.url() });
const timed = z.object({ atMs: offset }).optional();

/** What a recorder never gets wrong, so that reading a journal takes it on trust. */
const LIMITS = new Map<unknown, z.ZodType>()
  .set(
    'call',
    z.object({
      id: callId,
      startedAt: moment,
      repliedMs: offset.optional(),
      request: addressed.extend({ forwarded: addressed.optional() }),
      body,
      forwardedBody: body.optional(),
    }),
  )
  .set('response', z.object({ times: z.array(offset), head: timed, end: timed }));

/** Writes the journals of a `.tracepane` file into the staging folder. */
export async function stageArchive(bytes: AsyncIterable<Uint8Array>, job: ImportJob) {
  const stager = new Stager(job);
  let number = 0;
  let hasEnded = false;
  for await (const text of linesOf(unpack(bytes))) {
    const place = `line ${++number}`;
    const value = tryParseJson(text);
    if (number === 1) {
      checkHeader(value);
      continue;
    }
    if (value === undefined) throw new BadFileError(`${place} is not JSON.`);
    const line = check(bodyLine, value, place);
    stager.take(line, place);
    hasEnded = line.end !== undefined;
    await yieldIfDue(job.signal);
  }
  if (number === 0) throw new BadFileError(NOT_OURS);
  if (!hasEnded) throw new BadFileError('it is cut short: its last line is missing.');
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function checkHeader(value: unknown): void {
  const version = headerLine.safeParse(value).data?.version;
  if (version === undefined) throw new BadFileError(NOT_OURS);
  if (version > ARCHIVE_VERSION) {
    const formats = `format ${version}; this one reads format ${ARCHIVE_VERSION}`;
    throw new BadFileError(`a newer Tracepane wrote it (${formats}). Update Tracepane.`);
  }
}

class Stager {
  private journalId: string | null = null;
  private readonly journalsSeen = new Set<string>();
  private readonly callsSeen = new Set<string>();
  /** Calls that history holds in another journal, as after an import of the same traffic as HAR. */
  private readonly elsewhere = new Set<unknown>();

  constructor(private readonly job: ImportJob) {}

  take({ journal, record, text, base64, lost }: BodyLine, place: string): void {
    if (journal !== undefined) {
      if (this.journalsSeen.has(journal)) throw new BadFileError(`${place} repeats a journal.`);
      this.journalsSeen.add((this.journalId = journal));
    } else if (lost) {
      // Bytes that are no record read as damage, so the session stays marked.
      this.append(Buffer.alloc(HEADER_BYTES), place);
    } else if (record) {
      const bytes = base64 === undefined ? Buffer.from(text ?? '') : Buffer.from(base64, 'base64');
      this.takeRecord(record, bytes, place);
    }
  }

  private takeRecord(record: JsonObject, bytes: Buffer, place: string): void {
    maskStoredHeaders(record);
    const known = parseRecord(record);
    const isWhole = known?.type !== 'pieces' || sum(known.sizes) === bytes.length;
    if (!known || !isWhole) throw new BadFileError(`${place} is not a valid record.`);
    check(LIMITS.get(known.type) ?? z.unknown(), record, place);
    if (known.type === 'call') this.noteCall(known, place);
    if (!this.elsewhere.has(record.id)) this.append(encodeRecord(record, [bytes]), place);
  }

  private noteCall({ id, request }: CallRecord, place: string): void {
    // A transcript's call has a record for each time that more of it was read.
    if (this.callsSeen.has(id) && request.transcript) return;
    if (this.callsSeen.has(id)) throw new BadFileError(`${place} repeats a call.`);
    this.callsSeen.add(id);
    const holder = journalHolding(this.job, id) ?? this.journalId;
    if (holder === null || holder === this.journalId) {
      this.job.counts.addedCalls++;
      return;
    }
    this.elsewhere.add(id);
    this.job.counts.knownCalls++;
    this.job.staging.journalIds.add(holder);
  }

  private append(frame: Buffer, place: string): void {
    if (this.journalId === null) throw new BadFileError(`${place} belongs to no journal.`);
    appendFileSync(this.job.staging.pathOf(this.journalId), frame, { mode: PRIVATE_FILE });
  }
}
