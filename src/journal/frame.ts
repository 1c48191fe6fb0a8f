import * as zlib from 'node:zlib';
import { KIB, MIB } from '../model/units';

// A frame is: marker (4 bytes), CRC-32 of all that follows (4), payload size (4), codec (1), payload.
export const MARKER = Buffer.from([0xf5, 0x54, 0x50, 0x4a]);
export const HEADER_BYTES = 13;
const CHECKSUM_AT = 4;
const SIZE_AT = 8;
const CODEC_AT = 12;

// In a payload a zero follows the marker's first three bytes, so captured bytes never look like a frame.
const MARKER_STEM = MARKER.subarray(0, 3);
const ESCAPED_STEM = Buffer.from([...MARKER_STEM, 0]);

const CODEC = { none: 0, deflate: 1, brotli: 2 };
/** Below this, compression saves less than it costs. */
const DEFLATE_FROM_BYTES = 160;
/** Brotli is slower to set up, but several times faster on bulk. */
const BROTLI_FROM_BYTES = 32 * KIB;
const BROTLI_QUALITY = 2;
const ZLIB_LOOKAHEAD_BYTES = 262;
export const MAX_CONTENT_BYTES = 1024 * MIB;

export function encodeFrame(content: Buffer, { isCompressible = true } = {}): Buffer {
  const [codec, compressed] = isCompressible ? compress(content) : [CODEC.none, content];
  const frame = Buffer.concat([
    MARKER,
    Buffer.alloc(HEADER_BYTES - MARKER.length),
    replaceAll(compressed, MARKER_STEM, ESCAPED_STEM),
  ]);
  frame.writeUInt32LE(frame.length - HEADER_BYTES, SIZE_AT);
  frame.writeUInt8(codec, CODEC_AT);
  frame.writeUInt32LE(zlib.crc32(frame.subarray(SIZE_AT)), CHECKSUM_AT);
  return frame;
}

/** The size that the frame at the start of `bytes` claims, or null where no whole header starts. */
export function frameSize(bytes: Buffer): number | null {
  if (bytes.length < HEADER_BYTES || MARKER.compare(bytes, 0, MARKER.length) !== 0) return null;
  return HEADER_BYTES + bytes.readUInt32LE(SIZE_AT);
}

export function checksumOf(frame: Buffer): number {
  return frame.readUInt32LE(CHECKSUM_AT);
}

/** The content of a frame, or null where it is damaged. */
export function decodeFrame(frame: Buffer): Buffer | null {
  if (frameSize(frame) !== frame.length) return null;
  if (zlib.crc32(frame.subarray(SIZE_AT)) !== checksumOf(frame)) return null;
  const payload = replaceAll(frame.subarray(HEADER_BYTES), ESCAPED_STEM, MARKER_STEM);
  try {
    return decompress(frame.readUInt8(CODEC_AT), payload);
  } catch {
    return null;
  }
}

function compress(content: Buffer): [codec: number, payload: Buffer] {
  if (content.length < DEFLATE_FROM_BYTES) return [CODEC.none, content];
  if (content.length < BROTLI_FROM_BYTES) return [CODEC.deflate, deflate(content)];
  const params = {
    [zlib.constants.BROTLI_PARAM_QUALITY]: BROTLI_QUALITY,
    [zlib.constants.BROTLI_PARAM_SIZE_HINT]: content.length,
  };
  return [CODEC.brotli, zlib.brotliCompressSync(content, { params })];
}

/** Setting up zlib's full window and buffers costs more than compressing a small record. */
function deflate(content: Buffer): Buffer {
  const windowBits = Math.min(15, Math.ceil(Math.log2(content.length + ZLIB_LOOKAHEAD_BYTES)));
  return zlib.deflateRawSync(content, { windowBits, memLevel: windowBits - 7, chunkSize: 2 * KIB });
}

function decompress(codec: number, payload: Buffer): Buffer | null {
  // A buffer near the size of the content is quick to make, and wastes little while it is held.
  const chunkSize = Math.min(MIB, Math.max(KIB, 4 * payload.length));
  const options = { maxOutputLength: MAX_CONTENT_BYTES, chunkSize };
  if (codec === CODEC.deflate) return zlib.inflateRawSync(payload, options);
  if (codec === CODEC.brotli) return zlib.brotliDecompressSync(payload, options);
  return codec === CODEC.none ? payload : null;
}

function replaceAll(bytes: Buffer, search: Buffer, replacement: Buffer): Buffer {
  const parts: Buffer[] = [];
  let from = 0;
  for (let at = bytes.indexOf(search); at !== -1; at = bytes.indexOf(search, from)) {
    parts.push(bytes.subarray(from, at), replacement);
    from = at + search.length;
  }
  return from === 0 ? bytes : Buffer.concat([...parts, bytes.subarray(from)]);
}
