import path from 'node:path';
import { onTestFinished } from 'vitest';
import { journalPath, listJournals } from '../../../src/journal/files';
import { JournalReader, type StoredCall } from '../../../src/journal/reader';
import type { Clock, Tap } from '../../../src/model/recording';
import { MIB } from '../../../src/model/units';
import type { HeaderList, RequestHead } from '../../../src/model/wire';
import { startRecorder, type RecorderOptions } from '../../../src/recorder/recorder';
import { temporaryDirectory } from '../environment';
import { requestHead } from './journals';

export const WORKER_PATH = path.resolve(import.meta.dirname, '../../../dist/journal-worker.js');

/** For `expect.poll`, on a machine that may be busy. */
export const PATIENT = { timeout: 20_000, interval: 20 };

type Body = string | Buffer;

export interface Exchange extends Partial<RequestHead> {
  body?: Body | object;
  status?: number;
  responseHeaders?: HeaderList;
  response?: Body | Body[];
  clock?: Clock;
}

function bytesOf(body: Body | object): Buffer {
  if (Buffer.isBuffer(body)) return body;
  return Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
}

/** A recorder with its real worker, which is closed when the test ends. */
export function testRecorder(options: Partial<RecorderOptions> = {}) {
  const dataDir = options.dataDir ?? temporaryDirectory();
  const log: string[] = [];
  const note = (message: string) => void log.push(message);
  const recorder = startRecorder({
    dataDir,
    workerPath: WORKER_PATH,
    ownSecrets: [],
    secretHeaders: [],
    maxBodyBytes: 64 * MIB,
    logger: { info: note, warn: note, error: note },
    onWritten: () => undefined,
    onStatus: () => undefined,
    ...options,
  });
  onTestFinished(() => recorder.close());

  /** Sends the request, and leaves the call open. */
  function open({ body = '', clock, ...exchange }: Exchange = {}): Tap {
    const tap = recorder.open(requestHead(exchange), clock);
    tap.requestData(bytesOf(body));
    tap.requestEnd();
    return tap;
  }

  function send(exchange: Exchange = {}): void {
    const tap = open(exchange);
    tap.responseStart(exchange.status ?? 200, exchange.responseHeaders ?? []);
    for (const chunk of [exchange.response ?? ''].flat()) tap.responseData(bytesOf(chunk));
    tap.end('complete');
  }

  /** Every stored call, each with its journal, in the order they were opened in. */
  function calls(): (StoredCall & { journalId: string })[] {
    const all = listJournals(dataDir).flatMap(({ id }) => {
      const { changed } = new JournalReader(journalPath(dataDir, id)).readMore();
      return changed.map((call) => Object.assign(call, { journalId: id }));
    });
    const serial = ({ id }: StoredCall) => Number.parseInt(id.split('-')[1] ?? '', 36);
    return all.sort((a, b) =>
      a.run === b.run ? serial(a) - serial(b) : a.startedAt - b.startedAt,
    );
  }

  /** Records a whole call, and reads it back. */
  async function record(exchange: Exchange = {}) {
    send(exchange);
    await recorder.drained();
    return calls().findLast(({ run }) => run === recorder.run)!;
  }

  return { recorder, dataDir, log, open, send, calls, record };
}
