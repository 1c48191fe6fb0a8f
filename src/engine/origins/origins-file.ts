import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { writeFile } from 'atomically';
import * as z from 'zod';
import type { Layer } from '../../config/schema';
import { editorLayer } from '../../config/sources';
import type { Logger } from '../../model/logger';
import { codeOf, messageOf } from '../../util/errors';
import { withoutCredentials } from './credentials';
import { recordSchema, type OriginRecord } from './records';

/** What must outlive the engine, because terminals keep URLs that name their origin. */
export interface SavedOrigins {
  records: OriginRecord[];
  /** The last settings that a window sent, so that a restart does not reprice history. */
  editor: Layer;
}

const fileSchema = z.object({
  /** Many origins share one large bundle, so each is written once. */
  certificateBundles: z.array(z.array(z.string())),
  origins: z.array(z.object({ record: recordSchema, bundle: z.int() })),
  editor: z.record(z.string(), z.unknown()),
});

function serialise({ records, editor }: SavedOrigins): string {
  const bundles: string[][] = [];
  const origins = records.map(withoutCredentials).map((record) => {
    const { extraCertificates = [], ...network } = record.network;
    let bundle = bundles.findIndex((known) => isDeepStrictEqual(known, extraCertificates));
    if (bundle === -1) bundle = bundles.push(extraCertificates) - 1;
    return { record: { ...record, network }, bundle };
  });
  return JSON.stringify({ certificateBundles: bundles, origins, editor });
}

function deserialise(text: string): SavedOrigins {
  const { certificateBundles, origins, editor } = fileSchema.parse(JSON.parse(text));
  const records = origins.map(({ record, bundle }) => {
    const certificates = certificateBundles[bundle];
    if (certificates?.length) record.network.extraCertificates = certificates;
    return record;
  });
  return { records, editor: editorLayer(editor) };
}

/** `DIR/origins.json`. A fault in it costs the origins, never the engine. */
export class OriginsFile {
  private readonly file: string;
  private written: string | null = null;
  private writing = Promise.resolve();

  constructor(
    dataDir: string,
    private readonly logger: Logger,
  ) {
    this.file = path.join(dataDir, 'origins.json');
  }

  async read(): Promise<SavedOrigins> {
    try {
      return deserialise(await readFile(this.file, 'utf8'));
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') {
        this.logger.warn(
          `${this.file} cannot be read, so agents in open terminals need a restart.`,
        );
      }
      return { records: [], editor: {} };
    }
  }

  /** Writes one at a time, each with the state as it is when its turn comes. Never rejects. */
  write(state: () => SavedOrigins): Promise<void> {
    this.writing = this.writing
      .then(() => this.writeIfChanged(serialise(state())))
      .catch((error: unknown) => this.logger.warn(`Cannot save origins: ${messageOf(error)}`));
    return this.writing;
  }

  private async writeIfChanged(text: string): Promise<void> {
    if (text === this.written && existsSync(this.file)) return;
    // An agent's launch waits for this, and no agent outlives a power cut.
    await writeFile(this.file, text, { mode: 0o600, fsync: false });
    this.written = text;
  }
}
