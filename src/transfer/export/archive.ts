import { isUtf8 } from 'node:buffer';
import { sql } from '../../history/index/database';
import { journalPath } from '../../journal/files';
import type { Entry } from '../../journal/records';
import { scan } from '../../journal/scan';
import { toTimestamp } from '../../model/units';
import { VERSION } from '../../model/version';
import type { Masker } from '../../secrets/masker';
import type { JsonObject } from '../../util/json';
import { ARCHIVE_VERSION, type BodyLine } from '../archive-format';
import { advance, sessionsOf, type ExportJob } from './job';

/** The journals of the sessions, record by record, whether or not this release knows their types. */
export async function* writeArchive(job: ExportJob): AsyncGenerator<string> {
  const header = { format: 'tracepane', version: ARCHIVE_VERSION, writtenBy: VERSION };
  yield `${JSON.stringify({ ...header, writtenAt: toTimestamp(Date.now()) })}\n`;
  for await (const { id } of sessionsOf(job)) {
    const journalIds = sql`SELECT id FROM journals WHERE sessionId = ${id} ORDER BY firstAt, id`;
    for (const journal of job.history.db.texts(journalIds)) {
      yield lineOf({ journal });
      yield* writeJournal(journalPath(job.dataDir, journal), job);
    }
  }
  yield lineOf({ end: { masked: job.request.mask === false ? null : job.masker.count } });
}

async function* writeJournal(path: string, job: ExportJob): AsyncGenerator<string> {
  const { masker } = job;
  /** The parts of each response wait for its end, since a secret may span them. */
  const responses = new Map<string, Entry[]>();
  for (const { entry } of scan(path, 0)) {
    await advance(job, entry?.record.type === 'call' ? 1 : 0);
    if (!entry) {
      yield lineOf({ lost: true });
    } else if (entry.record.type === 'response') {
      const { id, end } = entry.record;
      const parts = responses.get(id) ?? [];
      responses.set(id, parts);
      parts.push(entry);
      if (end) yield* responseLines(parts.splice(0), masker);
    } else {
      yield recordLine(entry, maskedBytes(entry, masker), masker);
    }
  }
  for (const parts of responses.values()) yield* responseLines(parts, masker);
}

function maskedBytes({ record, bytes }: Entry, masker: Masker): Buffer {
  // A record of another type may hold a stream, such as the reply before a rule changed it.
  if (record.type !== 'pieces') return masker.response(bytes);
  let end = 0;
  return Buffer.concat(
    record.sizes.map((size) => masker.bytes(bytes.subarray(end, (end += size)))),
  );
}

function responseLines(parts: Entry[], masker: Masker): string[] {
  const body = masker.response(Buffer.concat(parts.map(({ bytes }) => bytes)));
  let end = 0;
  return parts.map((part) => {
    return recordLine(part, body.subarray(end, (end += part.bytes.length)), masker);
  });
}

function recordLine({ line }: Entry, bytes: Buffer, masker: Masker): string {
  const record = JSON.parse(masker.text(line.toString())) as JsonObject;
  if (bytes.length === 0) return lineOf({ record });
  if (isUtf8(bytes)) return lineOf({ record, text: bytes.toString() });
  return lineOf({ record, base64: bytes.toString('base64') });
}

function lineOf(line: BodyLine): string {
  return `${JSON.stringify(line)}\n`;
}
