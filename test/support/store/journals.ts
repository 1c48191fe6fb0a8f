import { readFileSync } from 'node:fs';
import { journalPath, listJournals } from '../../../src/journal/files';
import { scan } from '../../../src/journal/scan';
import type { JournalWriter } from '../../../src/journal/writer';
import type { RequestHead } from '../../../src/model/wire';

export function requestHead(head: Partial<RequestHead> = {}): RequestHead {
  return {
    method: head.method ?? 'POST',
    url: head.url ?? 'https://api.anthropic.com/v1/messages',
    provider: head.provider ?? 'anthropic',
    headers: head.headers ?? [],
    transport: head.transport ?? 'http',
    origin: head.origin ?? null,
  };
}

export function writeCall(
  writer: JournalWriter,
  id: string,
  request: string | Buffer,
  response: string | Buffer = '',
): void {
  const bodies = { request: Buffer.from(request), response: Buffer.from(response) };
  writer.addWholeCall(
    {
      id,
      startedAt: 1000,
      run: 'run',
      request: requestHead(),
      subscription: false,
      response: { status: 200, headers: [], atMs: 1 },
      end: { ending: 'complete', atMs: 3 },
      gaps: [],
    },
    { ...bodies, arrivals: [{ bytes: bodies.response.length, atMs: 2 }] },
  );
  writer.flush();
}

/** The records of a journal that are intact. */
export function entriesOf(path: string) {
  return [...scan(path, 0)].flatMap((stretch) =>
    stretch.entry ? { ...stretch.entry, ...stretch.location } : [],
  );
}

/** All that the journals of a data directory hold, both as it lies on disk and decompressed. */
export function journalText(dataDir: string): string {
  const texts = listJournals(dataDir).flatMap(({ id }) => {
    const path = journalPath(dataDir, id);
    const records = entriesOf(path).map(({ record, bytes }) => JSON.stringify(record) + bytes);
    return [readFileSync(path, 'latin1'), ...records];
  });
  return texts.join('\n');
}
