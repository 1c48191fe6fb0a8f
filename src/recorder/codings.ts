import type { Transform } from 'node:stream';
import { finished } from 'node:stream/promises';
import * as zlib from 'node:zlib';
import { Decompress } from 'fzstd';
import { MIB } from '../model/units';

/** Undoes one content coding. It fails where the bytes are bad or the sink throws. */
export interface Coding {
  write(bytes: Buffer): void | Promise<void>;
  end(): void | Promise<void>;
  destroy(): void;
}

export type Sink = (bytes: Buffer) => void;

/** Enough of a body to tell raw deflate from wrapped, and to read the window of a zstd frame. */
export const SIGNATURE_BYTES = 6;

/** What zstd itself accepts unless told otherwise. */
const MAX_ZSTD_WINDOW_BYTES = 128 * MIB;

export function createCoding(name: string, signature: Buffer, sink: Sink): Coding {
  switch (name) {
    case 'gzip':
    case 'x-gzip':
      return zlibCoding(zlib.createGunzip(), sink);
    case 'deflate':
      return zlibCoding(
        isWrapped(signature) ? zlib.createInflate() : zlib.createInflateRaw(),
        sink,
      );
    case 'br':
      return zlibCoding(zlib.createBrotliDecompress(), sink);
    case 'zstd':
      return zstdCoding(signature, sink);
    default:
      throw new Error('unknown encoding');
  }
}

/** Servers send `deflate` both with the zlib header that HTTP asks for and without it. */
function isWrapped([method = 0, flags = 0]: Buffer): boolean {
  return (method & 0x0f) === 8 && ((method << 8) | flags) % 31 === 0;
}

function zlibCoding(stream: Transform, sink: Sink): Coding {
  let failWrite: (error: unknown) => void = () => undefined;
  stream.on('error', (error) => failWrite(error));
  stream.on('data', (bytes: Buffer) => {
    try {
      sink(bytes);
    } catch (error) {
      stream.destroy(error as Error);
    }
  });
  return {
    write: (bytes) =>
      new Promise((resolve, reject) => {
        failWrite = reject;
        stream.write(bytes, (error) => {
          const failure = stream.errored ?? error;
          if (failure) reject(failure);
          else resolve();
        });
      }),
    end: () => finished(stream.end()),
    destroy: () => stream.destroy(),
  };
}

function zstdCoding(signature: Buffer, sink: Sink): Coding {
  if (zstdWindow(signature) > MAX_ZSTD_WINDOW_BYTES) throw new Error('its window is too large');
  const stream = new Decompress((bytes) => sink(Buffer.from(bytes)));
  return {
    write: (bytes) => void stream.push(bytes),
    end: () => void stream.push(new Uint8Array(), true),
    destroy: () => undefined,
  };
}

/** The memory that a frame asks for (RFC 8878, 3.1.1.1.2), or 0 where its content sets that. */
function zstdWindow(frame: Buffer): number {
  const isSingleSegment = ((frame[4] ?? 0) & 0x20) !== 0;
  return isSingleSegment ? 0 : 2 ** (10 + ((frame[5] ?? 0) >> 3));
}
