import type { TranscriptSource } from '../clients/transcripts/source';
import { nothingSkipped } from '../model/transcript';
import type { EpochMs } from '../model/units';
import { statsOf } from './folder';
import { numberOf } from './number-file';

/** Raise it when the readers find calls that they used to miss. Every transcript is then read again. */
const READERS = 1;

/** The files of one transcript, as they were last looked at. */
export class Transcript {
  readonly files = new Set<string>();
  /** Differs whenever one of its files does. */
  state = 0;
  size = 0;
  bornAt: EpochMs = 0;
  modifiedAt: EpochMs = 0;
  sessionCount = 0;
  skipped = nothingSkipped();

  constructor(
    readonly path: string,
    readonly source: TranscriptSource,
  ) {}

  look(): void {
    const seen = [...this.files].sort().flatMap((file) => {
      const stats = statsOf(file);
      if (!stats?.isFile()) this.files.delete(file);
      return stats?.isFile() ? [stats] : [];
    });
    const marks = seen.map(({ size, mtimeMs }) => [size, mtimeMs]);
    this.state = numberOf(JSON.stringify([READERS, marks]));
    this.size = seen.reduce((sum, { size }) => sum + size, 0);
    this.modifiedAt = seen.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0);
    // A file that was restored is born after its last change, and some systems keep no birth time.
    const births = seen.map(({ birthtimeMs, mtimeMs }) =>
      Math.min(birthtimeMs || mtimeMs, mtimeMs),
    );
    this.bornAt = births.reduce((first, at) => Math.min(first, at), Infinity);
  }
}

/** Files a file under its transcript. Null where it is part of none. */
export function fileUnder(known: Map<string, Transcript>, source: TranscriptSource, file: string) {
  const path = source.transcriptOf(file);
  if (path === null) return null;
  const transcript = known.get(path) ?? new Transcript(path, source);
  known.set(path, transcript);
  transcript.files.add(file);
  return transcript;
}
