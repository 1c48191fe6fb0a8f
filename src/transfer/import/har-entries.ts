import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { getManyValues, none } from 'stream-chain/defs.js';
import { Assembler } from 'stream-json/core/assembler.js';
import { jsonParser } from 'stream-json/core/parser.js';
import { KIB, MIB } from '../../model/units';
import { asObject, asString, type Json } from '../../util/json';
import { BadFileError } from './checks';

const MAX_ENTRY_LENGTH = 256 * MIB;
/** However large a chunk arrives, this much is parsed at a time. */
const SLICE_BYTES = 64 * KIB;

export interface HarItem {
  entry: Json;
  /** For messages: "entry 3". */
  place: string;
  /** The name of the tool that wrote the file. */
  creator: string;
}

/** The entries of a HAR file as it is read. Only the current one is in memory. */
export async function* entriesIn(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<HarItem> {
  const parse = jsonParser({ streamValues: false, maxPackedLength: Infinity });
  const assembler = new Assembler<Json>();
  let log: Json | undefined;
  let count = 0;
  let entryLength = 0;

  function tokensOf(text: string | typeof none) {
    try {
      const tokens = parse(text as string);
      return tokens === none ? [] : getManyValues(tokens);
    } catch {
      // The parser's own message is of no use without a position.
      if (text === none) throw new BadFileError('it is cut short.');
      throw new BadFileError(`it is not valid JSON${count > 0 ? ` after entry ${count}` : ''}.`);
    }
  }

  for await (const text of textOf(bytes)) {
    entryLength += text === none ? 0 : text.length;
    if (entryLength > MAX_ENTRY_LENGTH)
      throw new BadFileError(`entry ${count + 1} is over 256 MB.`, 413);
    for (const token of tokensOf(text)) {
      assembler.consume(token);
      const { current, depth } = assembler;
      if (depth === 2 && assembler.path[0] === 'log') log = current;
      if (depth !== 3 || !Array.isArray(current) || assembler.path.join() !== 'log,entries')
        continue;
      const creator = asString(asObject(asObject(log)?.creator)?.name) ?? '';
      for (const entry of current.splice(0)) yield { entry, place: `entry ${++count}`, creator };
      entryLength = 0;
    }
  }
  if (!Array.isArray(asObject(log)?.entries)) {
    throw new BadFileError('it is JSON, but not HAR: it has no log.entries.');
  }
}

/** The file's text, and then the parser's sign for its end. */
async function* textOf(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string | typeof none> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let hasBegun = false;
  for await (const chunk of bytes) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8');
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      const text = decoder.decode(chunk.subarray(at, at + SLICE_BYTES), { stream: true });
      if (!hasBegun && /^\s*[^\s{[]/.test(text)) {
        throw new BadFileError('it is neither a .tracepane nor a HAR file.');
      }
      hasBegun ||= /\S/.test(text);
      yield text;
    }
  }
  yield none;
}
