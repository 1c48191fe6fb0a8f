import { closeSync, mkdirSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ChargedCall } from '../../facts/price';
import { READER_VERSION, type StoredFacts } from '../../facts/reader';
import {
  DERIVED,
  listDerived,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  type JournalFile,
} from '../../journal/files';
import { hasOurFormat } from '../../journal/format';
import { decodeFrame, encodeFrame, frameSize, HEADER_BYTES } from '../../journal/frame';
import type { Annotation } from '../../journal/records';

const NEWLINE = 0x0a;

/** A journal as it was when it was last read. */
export interface JournalState {
  /** How far it was read. A torn last record makes that less than its size. */
  readBytes: number;
  size: number;
  modifiedAt: number;
  annotations: Annotation[];
  /** Damage, in words for the user. */
  gaps: string[];
}

export interface FactsFile {
  state: JournalState;
  textFilter: Uint8Array[];
  /** Those that its text names, for a masker to know wherever they are repeated. */
  secrets: string[];
  facts: StoredFacts;
}

/** What a file says of a journal's text. */
export type TextSummary = Omit<FactsFile, 'facts'>;

interface Head {
  readerVersion: string;
  state: JournalState;
  segmentSizes: number[];
  secrets: string[];
}

/**
 * Keeps what was read of each journal in three frames: its text filter, its charges and its facts.
 * A file that is missing, damaged or made by another reader counts as none, and is made again.
 */
export class FactsFiles {
  private readonly folder: string;

  constructor(private readonly dataDir: string) {
    this.folder = join(dataDir, 'facts');
  }

  list(): JournalFile[] {
    return hasOurFormat(this.dataDir) ? listDerived(this.dataDir, 'facts') : [];
  }

  read(id: string): FactsFile | null {
    const [first, , third] = this.readFrames(id, 3);
    const head = first && parseHead(first);
    if (!head || !third) return null;
    return { ...head, facts: JSON.parse(third.toString()) as StoredFacts };
  }

  /** Leaves the facts unread. */
  readTextSummary(id: string): TextSummary | null {
    const [first] = this.readFrames(id, 1);
    return first ? parseHead(first) : null;
  }

  /** Leaves unread what does not bear on prices. */
  readCharges(id: string): { state: JournalState; charges: ChargedCall[] } | null {
    const [first, second] = this.readFrames(id, 2);
    const head = first && parseHead(first);
    if (!head || !second) return null;
    return { state: head.state, charges: JSON.parse(second.toString()) as ChargedCall[] };
  }

  write(id: string, { state, textFilter, secrets, facts }: FactsFile): void {
    const segmentSizes = textFilter.map(({ length }) => length);
    const head: Head = { readerVersion: READER_VERSION, state, segmentSizes, secrets };
    const first = Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), ...textFilter]);
    const charges = facts.calls.map(({ id, startedAt, isFinished, charge }): ChargedCall => {
      return { id, startedAt, isFinished, charge };
    });
    const frames = [
      encodeFrame(first, { isCompressible: false }),
      encodeFrame(Buffer.from(JSON.stringify(charges))),
      encodeFrame(Buffer.from(JSON.stringify(facts))),
    ];
    mkdirSync(this.folder, { recursive: true, mode: PRIVATE_FOLDER });
    writeFileSync(this.pathOf(id), Buffer.concat(frames), { mode: PRIVATE_FILE });
  }

  remove(id: string): void {
    rmSync(this.pathOf(id), { force: true });
  }

  private pathOf(id: string): string {
    return join(this.folder, id + DERIVED.facts);
  }

  private readFrames(id: string, count: number): (Buffer | null)[] {
    let file: number | undefined;
    try {
      const opened = (file = openSync(this.pathOf(id), 'r'));
      return Array.from({ length: count }, () => readFrame(opened));
    } catch {
      return [];
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
}

function readFrame(file: number): Buffer | null {
  const header = Buffer.alloc(HEADER_BYTES);
  readSync(file, header);
  const frame = Buffer.allocUnsafe(frameSize(header) ?? HEADER_BYTES);
  header.copy(frame);
  const length = HEADER_BYTES + readSync(file, frame.subarray(HEADER_BYTES));
  return decodeFrame(frame.subarray(0, length));
}

function parseHead(content: Buffer): TextSummary | null {
  let end = content.indexOf(NEWLINE) + 1;
  const { readerVersion, state, segmentSizes, secrets } = JSON.parse(
    content.toString('utf8', 0, end),
  ) as Head;
  if (readerVersion !== READER_VERSION) return null;
  const textFilter = segmentSizes.map((size) => content.subarray(end, (end += size)));
  return { state, textFilter, secrets };
}
