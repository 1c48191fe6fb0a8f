import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { answerOf, requestOf } from '../api/client';
import type {
  ExportRequest,
  ImportResult,
  SessionChoice,
  TransferProgress,
} from '../model/transfer';
import { watchTransfer, type TransferWatcher } from '../model/watch-transfer';
import { codeOf } from '../util/errors';
import type { EngineClient } from './client';

export type Watch = Omit<TransferWatcher, 'progressOf'>;

/** A file that the user named cannot be read or written. */
export class FileError extends Error {
  constructor(action: string, cause: unknown) {
    super(`Cannot ${action}: ${CAUSES[codeOf(cause) ?? ''] ?? String(codeOf(cause) ?? cause)}.`);
  }
}

const TRANSCRIPT_NAME = /\.(jsonl|db)$|^session-\d{4}-\d\d-\d\dT.*\.json$/i;

const CAUSES: Partial<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  ENOSPC: 'the disk is full',
  EROFS: 'the disk is read-only',
};

function watcherOf(engine: EngineClient, watch: Watch): TransferWatcher {
  return { ...watch, progressOf: (id) => engine.api.get('/api/transfers/:id', { id }) };
}

export async function exportToStream(
  engine: EngineClient,
  request: ExportRequest,
  openTarget: () => Writable,
  watch: Watch,
): Promise<TransferProgress> {
  const { signal } = watch;
  const download = async (transfer: string) => {
    const { path } = requestOf('GET /api/export', { ...request, transfer });
    await pipeline(await engine.stream(path, { signal }), openTarget(), { signal });
  };
  return (await watchTransfer(watcherOf(engine, watch), download)).end;
}

/** The file appears only when it is whole, so a failure leaves an earlier one as it was. */
export async function exportToFile(
  engine: EngineClient,
  request: ExportRequest,
  file: string,
  watch: Watch,
): Promise<TransferProgress> {
  const target = await realpath(file).catch(() => file);
  // A device or a pipe is written to, and never replaced.
  const isPlain = (await stat(target).catch(() => null))?.isFile() ?? true;
  const written = isPlain ? `${target}.${randomUUID().slice(0, 8)}.part` : target;
  try {
    const openTarget = () => createWriteStream(written, { mode: 0o600 });
    const end = await exportToStream(engine, request, openTarget, watch);
    if (isPlain) await rename(written, target);
    return end;
  } catch (error) {
    if (isPlain) await rm(written, { force: true }).catch(() => undefined);
    throw CAUSES[codeOf(error) ?? ''] ? new FileError(`write ${file}`, error) : error;
  }
}

export async function importStream(
  engine: EngineClient,
  name: string,
  upload: { stream: Readable; bytes?: number },
  watch: Watch,
): Promise<ImportResult> {
  const post = async (transfer: string) => {
    const { path, method } = requestOf('POST /api/import', { name, transfer });
    const answer = await engine.stream(path, { method, upload, signal: watch.signal });
    return answerOf('POST /api/import', await text(answer));
  };
  return (await watchTransfer(watcherOf(engine, watch), post)).result;
}

export async function importFile(engine: EngineClient, file: string, watch: Watch) {
  const refuse = (error: unknown): never => {
    throw new FileError(`import ${file}`, error);
  };
  // The engine reads these itself, since a transcript may be several files.
  if ((await stat(file).catch(refuse)).isDirectory() || TRANSCRIPT_NAME.test(basename(file))) {
    const body = { path: resolve(file) };
    return engine.api.send('POST /api/transcripts/import', { body }, watch.signal);
  }
  const handle = await open(file).catch(refuse);
  try {
    const { size } = await handle.stat();
    const upload = { stream: handle.createReadStream(), bytes: size || undefined };
    return await importStream(engine, basename(file), upload, watch);
  } finally {
    await handle.close();
  }
}

export async function sendToCollector(
  engine: EngineClient,
  selection: SessionChoice,
  watch: Watch,
) {
  const post = (transfer: string) =>
    engine.api.send('POST /api/otlp', { ...selection, transfer }, watch.signal);
  return (await watchTransfer(watcherOf(engine, watch), post)).result;
}
