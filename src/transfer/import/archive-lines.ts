import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { KIB, MIB } from '../../model/units';
import { codeOf } from '../../util/errors';
import { BadFileError } from './checks';

const MAX_UNPACKED_BYTES = 16 * KIB * MIB;
const MAX_LINE_BYTES = 256 * MIB;
const MAX_HEADER_BYTES = 64 * KIB;
const NEWLINE = 0x0a;
export const NOT_OURS =
  'it is compressed, but is not a .tracepane file. Unpack it if it holds a HAR file.';

export async function* unpack(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  const unpacked = pipeline(Readable.from(bytes), createGunzip(), () => undefined);
  let size = 0;
  try {
    for await (const chunk of unpacked as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_UNPACKED_BYTES) throw new BadFileError('it unpacks to over 16 GB.', 413);
      yield chunk;
    }
  } catch (error) {
    if (codeOf(error) === 'Z_BUF_ERROR') throw new BadFileError('it is cut short.');
    if (codeOf(error) === 'Z_DATA_ERROR') throw new BadFileError('its contents are damaged.');
    throw error;
  }
}

/** Not `readline`, which would hold a line of any length. */
export async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;
  let isFirst = true;
  for await (let chunk of chunks) {
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE)) {
      yield Buffer.concat([...parts, chunk.subarray(0, end)]).toString();
      [parts, size, isFirst] = [[], 0, false];
      chunk = chunk.subarray(end + 1);
    }
    parts.push(chunk);
    size += chunk.length;
    if (isFirst && size > MAX_HEADER_BYTES) throw new BadFileError(NOT_OURS);
    if (size > MAX_LINE_BYTES) throw new BadFileError('one of its records is over 256 MB.', 413);
  }
  if (size > 0) yield Buffer.concat(parts).toString();
}
