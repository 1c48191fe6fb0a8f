import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DERIVED, listDerived, PRIVATE_FILE, PRIVATE_FOLDER } from '../../journal/files';
import { hasOurFormat } from '../../journal/format';
import { decodeFrame, encodeFrame } from '../../journal/frame';
import type { Digest } from '../../profile/digest/digest';

/** A session, and a mark that differs whenever its digest would. */
export interface Edition {
  id: string;
  mark: string;
}

export function fileNameOf({ id, mark }: Edition): string {
  return `${id}-${mark}`;
}

/** Digests only save time, so one that is damaged or cannot be written counts as none. */
export class DigestFiles {
  constructor(private readonly dataDir: string) {}

  private get folder(): string {
    return join(this.dataDir, 'digests');
  }

  list(): Edition[] {
    const files = hasOurFormat(this.dataDir) ? listDerived(this.dataDir, 'digests') : [];
    return files.map((file) => {
      const dash = file.id.lastIndexOf('-');
      return { id: file.id.slice(0, dash), mark: file.id.slice(dash + 1) };
    });
  }

  read(edition: Edition): Digest | null {
    try {
      const content = decodeFrame(readFileSync(this.pathOf(edition)));
      return content && (JSON.parse(content.toString()) as Digest);
    } catch {
      return null;
    }
  }

  write(edition: Edition, digest: Digest): void {
    const frame = encodeFrame(Buffer.from(JSON.stringify(digest)));
    try {
      mkdirSync(this.folder, { recursive: true, mode: PRIVATE_FOLDER });
      writeFileSync(this.pathOf(edition), frame, { mode: PRIVATE_FILE });
    } catch {
      // It is made again when it is next needed.
    }
  }

  remove(edition: Edition): void {
    rmSync(this.pathOf(edition), { force: true });
  }

  private pathOf(edition: Edition): string {
    return join(this.folder, fileNameOf(edition) + DERIVED.digests);
  }
}
