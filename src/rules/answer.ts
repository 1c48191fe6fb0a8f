import { headerValue, type HeaderList } from '../model/wire';
import { withoutHeaders } from '../relay/headers';
import type { Refusal } from '../relay/refusal';

/** A response on its way through the rules. Its body is read once, at the reader's pace. */
export interface Answer {
  status: number;
  statusText?: string;
  headers: HeaderList;
  body: AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** The upstream broke off, and the client's connection is to end in the same way. */
export class BrokenOff extends Error {
  constructor(
    readonly how: 'reset' | 'close',
    cause: string,
  ) {
    super(cause);
  }
}

export class Unreachable extends Error {}

/** Undoes the content coding of one body. It never throws: `gap` says what went wrong. */
export interface Decoder {
  gap: string | null;
  write(bytes: Buffer): Promise<Buffer>;
  end(isWhole: boolean): Promise<Buffer>;
  destroy(): void;
}

/** Headers that no longer hold once the body has changed. */
const OF_THE_BYTES = [
  'content-length',
  'content-encoding',
  'content-md5',
  'content-digest',
  'repr-digest',
  'digest',
  'etag',
];

export function forNewBody(headers: HeaderList): HeaderList {
  return withoutHeaders(headers, ...OF_THE_BYTES);
}

export function withHeader(headers: HeaderList, name: string, value: string): HeaderList {
  return [...withoutHeaders(headers, name), [name, value]];
}

export function jsonAnswer(status: number, body: object, headers: HeaderList = []): Answer {
  return {
    status,
    headers: [['content-type', 'application/json'], ...headers],
    body: [Buffer.from(JSON.stringify(body))],
  };
}

export function refusalAnswer(refusal: Refusal): Answer {
  return jsonAnswer(refusal.status, refusal.body());
}

/** Some backends send a stream with no content type, and then the request decides. */
export function isStream({ headers }: Answer, wasAskedFor: boolean): boolean {
  const type = headerValue(headers, 'content-type') ?? '';
  return /event-?stream/i.test(type) || (wasAskedFor && !/json/i.test(type));
}

export async function* decodeBody(body: Answer['body'], decoder: Decoder): AsyncGenerator<Buffer> {
  try {
    for await (const bytes of body) {
      const decoded = await decoder.write(bytes);
      if (decoded.length > 0) yield decoded;
    }
    yield await decoder.end(true);
    if (decoder.gap !== null) throw new BrokenOff('close', decoder.gap);
  } finally {
    decoder.destroy();
  }
}

export async function readWhole(body: Answer['body']): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const bytes of body) chunks.push(bytes);
  return Buffer.concat(chunks);
}
