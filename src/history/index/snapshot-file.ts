import { createHash } from 'node:crypto';
import { appendFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import initSqlJs, { type SqlJsStatic } from 'sql.js';
import { PRIVATE_FILE } from '../../journal/files';
import { Database } from './database';
import { Image, roomFor } from './image';
import { SCHEMA } from './schema';

const CHECKSUM_BYTES = 20;

function snapshotPath(dataDir: string): string {
  return join(dataDir, 'index.sqlite');
}

function unfinishedPath(dataDir: string): string {
  return `${snapshotPath(dataDir)}.partial`;
}

/** It covers the schema too, so a snapshot with other tables fails the same check as a damaged one. */
function checksumOf(image: Uint8Array): Buffer {
  return createHash('sha1').update(SCHEMA).update(image).digest();
}

async function readSnapshot(dataDir: string): Promise<Buffer | null> {
  const file = await open(snapshotPath(dataDir));
  try {
    const { size } = await file.stat();
    const room = roomFor(size);
    await file.read(room, 0, size);
    const image = room.subarray(0, size - CHECKSUM_BYTES);
    const isSound = room.subarray(image.length, size).equals(checksumOf(image));
    return isSound ? room.fill(0, image.length, size) : null;
  } finally {
    await file.close();
  }
}

function emptyIndex(sqlJs: SqlJsStatic): Buffer {
  const sqlite = new sqlJs.Database().run(SCHEMA);
  const image = sqlite.export();
  sqlite.close();
  const room = roomFor(image.length);
  room.set(image);
  return room;
}

/** Opens the last snapshot, or an empty index where there is no sound one. */
export async function openIndex(dataDir: string | null, wasmPath: string): Promise<Database> {
  const [sqlJs, saved] = await Promise.all([
    initSqlJs({ locateFile: () => wasmPath }),
    dataDir === null ? null : readSnapshot(dataDir).catch(() => null),
  ]);
  return new Database(new Image(sqlJs, saved ?? emptyIndex(sqlJs)));
}

/** Blocks, since it writes the live bytes. One torn by a power cut fails its check and is rebuilt. */
export function saveIndex(dataDir: string, db: Database): void {
  const image = db.image.bytes();
  const unfinished = unfinishedPath(dataDir);
  try {
    writeFileSync(unfinished, image, { mode: PRIVATE_FILE });
    appendFileSync(unfinished, checksumOf(image));
    renameSync(unfinished, snapshotPath(dataDir));
  } finally {
    rmSync(unfinished, { force: true });
  }
}

export async function removeSnapshot(dataDir: string): Promise<void> {
  await rm(snapshotPath(dataDir), { force: true });
  await rm(unfinishedPath(dataDir), { force: true });
}
