import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { extname, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { TRANSCRIPT_SOURCES } from '../clients/transcripts';
import type { TranscriptSource } from '../clients/transcripts/source';
import { KIB } from '../model/units';
import { Folder, statsOf } from './folder';
import { fileUnder, type Transcript } from './transcript';

/** Enough to reach the deepest transcript from a copy of a home. */
const DEPTH = 8;

/** The transcript in a file, or all below a folder, with the oldest first. */
export async function transcriptsAt(path: string): Promise<Transcript[]> {
  const found = new Map<string, Transcript>();
  const files: string[] = [];
  const onFile = (file: string) => {
    files.push(file);
    TRANSCRIPT_SOURCES.some((source) => fileUnder(found, source, file));
  };
  const search = (root: string) => {
    return new Folder({ root, depth: DEPTH, isWatched: false, onFile }).search();
  };

  const given = resolve(path);
  if ((await stat(given)).isDirectory()) {
    await search(given);
  } else {
    // The other parts of a transcript are named after it.
    onFile(given);
    if (statsOf(`${given}-wal`)) onFile(`${given}-wal`);
    const wanted = [...found.keys()];
    await search(given.slice(0, given.length - extname(given).length));
    for (const other of found.keys()) if (!wanted.includes(other)) found.delete(other);
  }
  for (const file of files.filter((each) => /\.jsonl?$/.test(each))) {
    const source = await sourceByOpening(file);
    if (source && found.get(file)?.source !== source) {
      found.delete(file);
      fileUnder(found, { ...source, transcriptOf: () => file }, file);
    }
  }
  for (const transcript of found.values()) transcript.look();
  return [...found.values()].sort((first, second) => first.bornAt - second.bornAt);
}

async function sourceByOpening(file: string): Promise<TranscriptSource | undefined> {
  const head = await text(createReadStream(file, { end: KIB })).catch(() => '');
  return TRANSCRIPT_SOURCES.find(({ opening }) => opening?.test(head));
}
