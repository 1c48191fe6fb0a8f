import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { isSubscription } from '../../../src/clients';
import { identityOf } from '../../../src/clients/identity';
import { durationOf, type Exchange } from '../../../src/demo/exchange';
import { journalIdOf, journalPath } from '../../../src/journal/files';
import { prepareStore } from '../../../src/journal/format';
import { JournalWriter } from '../../../src/journal/writer';
import { Secrets } from '../../../src/recorder/masking/secrets';
import { PieceCache } from '../../../src/recorder/piece-cache';
import { temporaryDirectory } from '../../support/environment';
import { sessionsOfYear } from './year';

/** Names a folder in which generated journals are kept from one run to the next. */
const CACHE_VARIABLE = 'TRACEPANE_BENCH_CACHE';

let cacheOfThisRun: string | undefined;

/** A new data directory, with no index yet, whose journals hold this many calls over a year. */
export function storedYear(calls: number): string {
  return storedSessions(`${calls}-calls`, () => sessionsOfYear(calls, Date.now()));
}

/** The same, but its index is kept for the next run too. No call may be added to it. */
export function keptYear(calls: number): string {
  return cached(`${calls}-calls-kept`, (dataDir) => copy(storedYear(calls), dataDir));
}

/** A new data directory with the kept year, and with its index if it has been made. */
export function copyOfKeptYear(calls: number): string {
  const dataDir = path.join(temporaryDirectory(), 'data');
  copy(keptYear(calls), dataDir);
  return dataDir;
}

/** A new data directory for any sessions. They are generated once for each `name`. */
export function storedSessions(name: string, generate: () => Iterable<Exchange[]>): string {
  const original = cached(name, (dataDir) => {
    prepareStore(dataDir);
    const pieces = new PieceCache(new Secrets([]));
    for (const session of generate()) write(dataDir, session, pieces);
  });
  const dataDir = path.join(temporaryDirectory(), 'data');
  copy(original, dataDir);
  return dataDir;
}

function cached(name: string, make: (folder: string) => void): string {
  const cache = process.env[CACHE_VARIABLE] || (cacheOfThisRun ??= temporaryDirectory());
  const folder = path.join(cache, name);
  if (!existsSync(folder)) {
    // A run that is cut short leaves nothing that the next one could take for whole.
    const unfinished = `${folder}.${process.pid}`;
    rmSync(unfinished, { recursive: true, force: true });
    make(unfinished);
    renameSync(unfinished, folder);
  }
  return folder;
}

function copy(from: string, to: string): void {
  cpSync(from, to, { recursive: true, preserveTimestamps: true });
}

function write(dataDir: string, session: Exchange[], pieces: PieceCache): void {
  const writers = new Map<string, JournalWriter>();
  const run = journalIdOf(String(session[0].startedAt));
  for (const [index, exchange] of session.entries()) {
    const { startedAt, request, chunks } = exchange;
    const journalId = journalIdOf(identityOf(request.headers) ?? run);
    const writer = writers.get(journalId) ?? new JournalWriter(journalPath(dataDir, journalId));
    writers.set(journalId, writer);

    const id = `${run}-${index.toString(36)}`;
    const subscription = isSubscription(request.headers);
    const body = pieces.maskedPieces(Buffer.from(exchange.requestBody()));
    writer.addCall({ id, startedAt, run, request, subscription, gaps: [] }, body);
    writer.addResponse(id, {
      part: 0,
      head: { status: exchange.status, headers: exchange.responseHeaders, atMs: chunks[0].atMs },
      bytes: Buffer.from(chunks.map(({ text }) => text).join('')),
      sizes: chunks.map(({ text }) => Buffer.byteLength(text)),
      times: chunks.map(({ atMs }) => atMs),
      end: { ending: exchange.ending, atMs: durationOf(exchange) },
      gaps: [],
    });
  }
  for (const writer of writers.values()) writer.flush();
}
