import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import type { ExportFormat } from '../../model/transfer';
import { KIB } from '../../model/units';
import { messageOf } from '../../util/errors';
import { writeArchive } from './archive';
import { writeCsv } from './csv';
import { writeHar } from './har';
import { writeHtml } from './html';
import type { ExportJob, Writer } from './job';
import { writeMarkdown } from './markdown';

/** Each chunk is a message between threads. */
const CHUNK_BYTES = 64 * KIB;

const WRITERS: Record<ExportFormat, Writer> = {
  tracepane: writeArchive,
  csv: writeCsv,
  har: writeHar,
  markdown: writeMarkdown,
  html: writeHtml,
};

/** The file, made only as fast as it is read. Destroying the stream ends the work. */
export function exportFile(job: ExportJob): Readable {
  const text = Readable.from(chunksOf(job), { objectMode: false });
  if (job.request.format !== 'tracepane') return text;
  // The reader of the last stream learns of any failure.
  return pipeline(text, createGzip({ chunkSize: CHUNK_BYTES }), () => undefined);
}

async function* chunksOf(job: ExportJob): AsyncGenerator<string> {
  const { progress, sessions, masker } = job;
  progress.sessions = sessions.length;
  progress.total = sessions.reduce((sum, { callCount }) => sum + callCount, 0);
  let chunk = '';
  try {
    for await (const text of WRITERS[job.request.format](job)) {
      chunk += text;
      if (chunk.length < CHUNK_BYTES) continue;
      yield chunk;
      chunk = '';
    }
  } catch (error) {
    progress.error ??= `The export failed: ${messageOf(error)}`;
    throw error;
  }
  Object.assign(progress, { done: progress.total, masked: masker.count, finished: true });
  yield chunk;
}
