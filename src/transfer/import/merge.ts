import { appendFileSync, copyFileSync, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { journalPath } from '../../journal/files';
import { encodeRecord, type Entry } from '../../journal/records';
import { scan } from '../../journal/scan';
import type { Adoption } from '../../recorder/adopt';
import { asNumber, asString, type JsonObject } from '../../util/json';
import { decodeRuns } from '../../util/runs';
import { yieldIfDue } from '../../util/yield';
import { ResponseExtent, type Part } from './response-extent';
import type { ImportJob } from './staging';

/**
 * Makes a staged journal fit to take the place of the stored one of its id: that one's bytes, and
 * then the records that it lacks. Null where it lacks none.
 */
export async function reconcile(id: string, dataDir: string, job: ImportJob) {
  const staged = job.staging.pathOf(id);
  const stored = journalPath(dataDir, id);
  if (!existsSync(staged)) return null;
  if (!existsSync(stored)) return { id, replacesBytes: 0 } satisfies Adoption;

  const merged = `${staged}.merged`;
  copyFileSync(stored, merged);
  const replacesBytes = statSync(merged).size;
  const held = new Inventory();
  for await (const entry of entriesOf(merged, job)) held.add(entry);

  const missing = new Set<number>();
  /** What continues a response that the stored journal has the start of, by its place in the file. */
  const continuations = new Map<number, Buffer>();
  const knownIds = new Set<string>();
  let needsPieces = false;
  for await (const entry of entriesOf(staged, job)) {
    if (entry.record.type === 'pieces') continue;
    if (entry.record.type === 'response' && held.hasCall(entry.record.id)) {
      const rest = held.restOf({ record: entry.record, bytes: entry.bytes });
      if (rest) continuations.set(entry.offset, encodeRecord(rest.record, [rest.bytes]));
    } else if (!held.take(entry)) {
      missing.add(entry.offset);
      needsPieces ||= entry.line.includes('"runs":');
    } else if (entry.record.type === 'call' && !knownIds.has(entry.record.id)) {
      knownIds.add(entry.record.id);
      job.counts.addedCalls--;
      job.counts.knownCalls++;
    }
  }
  if (missing.size + continuations.size === 0) {
    rmSync(merged);
    return null;
  }

  // As a writer does after damage, this skips every number that lost bytes may have given out.
  const shift = held.nextPiece + replacesBytes;
  for await (const { record, line, bytes, offset } of entriesOf(staged, job)) {
    const continuation = continuations.get(offset);
    if (continuation) appendFileSync(merged, continuation);
    if (record.type === 'pieces' ? !needsPieces : !missing.has(offset)) continue;
    appendFileSync(merged, encodeRecord(renumbered(line, shift), [bytes]));
  }
  renameSync(merged, staged);
  return { id, replacesBytes } satisfies Adoption;
}

async function* entriesOf(path: string, { signal }: ImportJob) {
  for (const stretch of scan(path, 0)) {
    await yieldIfDue(signal);
    if (stretch.entry) yield { ...stretch.entry, offset: stretch.location.offset };
  }
}

/** Runs count from the end of the run before, so moving the first moves them all. */
function renumbered(line: Buffer, shift: number): JsonObject {
  const record = JSON.parse(line.toString(), (name, value: unknown) => {
    if (name !== 'runs' || !Array.isArray(value)) return value;
    return (value as number[]).map((number, index) => (index === 0 ? number + shift : number));
  }) as JsonObject;
  if (record.type === 'pieces') record.first = (asNumber(record.first) ?? 0) + shift;
  return record;
}

/** The records of a journal, told apart without their text, which an export may have masked. */
class Inventory {
  nextPiece = 0;
  private readonly counts = new Map<string, number>();
  private readonly responses = new Map<string, ResponseExtent>();
  /** The same calls' responses in the staged journal, as far as it has been read. */
  private readonly copies = new Map<string, ResponseExtent>();

  add(entry: Entry): void {
    const { record } = entry;
    if (record.type === 'pieces') this.reserve(record.first + record.sizes.length);
    if (record.type === 'call') {
      for (const run of decodeRuns(record.body.runs)) this.reserve(run.end);
      this.responses.set(record.id, new ResponseExtent(record));
    }
    if (record.type === 'response')
      this.responses.get(record.id)?.add({ record, bytes: entry.bytes });
    const key = keyOf(entry);
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
  }

  /** Whether the journal holds this record. Each of its own answers for one. */
  take(entry: Entry): boolean {
    if (entry.record.type === 'call')
      this.copies.set(entry.record.id, new ResponseExtent(entry.record));
    const key = keyOf(entry);
    const count = this.counts.get(key) ?? 0;
    this.counts.set(key, count - 1);
    return count > 0;
  }

  hasCall(id: string): boolean {
    return this.responses.has(id);
  }

  /** What a staged part adds to the response that the journal holds. */
  restOf(part: Part): Part | null {
    const [held, copy] = [this.responses.get(part.record.id), this.copies.get(part.record.id)];
    return held && copy ? held.extend(copy, part) : null;
  }

  private reserve(end: number): void {
    this.nextPiece = Math.max(this.nextPiece, end);
  }
}

function keyOf({ record, line }: Entry): string {
  const revision = record.type === 'call' ? record.request.transcript?.revision : undefined;
  const { type, id, part, at } = JSON.parse(line.toString()) as JsonObject;
  return JSON.stringify([type, asString(id), asNumber(part), asNumber(at), revision]);
}
