import { Crc32 } from '@smithy/core/checksum';
import { EventStreamCodec } from '@smithy/core/event-streams';
import { asObject, asString, tryParseJson, type JsonObject } from '../util/json';

// AWS's binary event streams, in which Bedrock sends what other hosts send as server-sent events.

/** A frame opens with its own length, the length of its headers, and a checksum of the two. */
const PRELUDE_BYTES = 12;

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

export interface Frame {
  bytes: Buffer;
  /** The model's event, or the body of an exception. */
  data: Buffer;
  /** The kind of exception or error that the frame reports. */
  failure: string | null;
  /** The same frame around other data of the same length. */
  withData(data: Buffer): Uint8Array;
}

function hasPrelude(body: Uint8Array): boolean {
  const checksum = new Crc32();
  checksum.update(body.subarray(0, 8));
  return checksum.digestSync() === Buffer.from(body.subarray(8, PRELUDE_BYTES)).readUInt32BE();
}

/** No text starts with a zero byte, and the length of every frame under 16 MB does. */
export function isEventStream(body: Uint8Array): boolean {
  return body[0] === 0 && (body.length < PRELUDE_BYTES || hasPrelude(body));
}

function decodeFrame(bytes: Buffer): Frame {
  const { headers, body } = codec.decode(bytes);
  const header = (name: string) => headers[name]?.value.toString();
  const payload = Buffer.from(body);
  const failure = header(':exception-type') ?? header(':error-code') ?? null;
  const base64 = asString(asObject(tryParseJson(payload.toString()))?.bytes);
  if (base64 !== undefined) {
    const withData = (data: Buffer) => {
      const changed = payload.toString().replace(base64, data.toString('base64'));
      return codec.encode({ headers, body: Buffer.from(changed) });
    };
    return { bytes, data: Buffer.from(base64, 'base64'), failure, withData };
  }
  const message = header(':error-message');
  if (message === undefined) {
    return { bytes, data: payload, failure, withData: (body) => codec.encode({ headers, body }) };
  }
  const withData = (data: Buffer) => {
    const changed = { type: 'string', value: data.toString() } as const;
    return codec.encode({ headers: { ...headers, ':error-message': changed }, body });
  };
  return { bytes, data: Buffer.from(message), failure, withData };
}

/** The frames up to the first that is cut short or fails its checksum, and the bytes from there. */
export function readFrames(body: Uint8Array): { frames: Frame[]; rest: Buffer } {
  const frames: Frame[] = [];
  let rest = Buffer.from(body.buffer, body.byteOffset, body.length);
  while (rest.length >= PRELUDE_BYTES && rest.readUInt32BE() <= rest.length) {
    const length = rest.readUInt32BE();
    try {
      frames.push(decodeFrame(rest.subarray(0, length)));
    } catch {
      break;
    }
    rest = rest.subarray(length);
  }
  return { frames, rest };
}

/** A frame as the event that Anthropic's own host would have sent. */
export function eventOfFrame({ data, failure }: Frame): { name: string; data: string } {
  const text = data.toString();
  const fields: JsonObject = asObject(tryParseJson(text)) ?? { message: text };
  if (failure === null) return { name: asString(fields.type) ?? 'message', data: text };
  const error = { type: failure, message: fields.message ?? fields.Message ?? failure };
  return { name: 'error', data: JSON.stringify({ type: 'error', error }) };
}

export function frameOfEvent(data: string): Uint8Array {
  const text = (value: string) => ({ type: 'string', value }) as const;
  const headers = {
    ':event-type': text('chunk'),
    ':content-type': text('application/json'),
    ':message-type': text('event'),
  };
  const body = Buffer.from(JSON.stringify({ bytes: Buffer.from(data).toString('base64') }));
  return codec.encode({ headers, body });
}

/** A body for people to read: an event stream as server-sent events, and any other as it is. */
export function readableBody(body: Buffer): Buffer {
  if (!isEventStream(body)) return body;
  const events = readFrames(body).frames.map(eventOfFrame);
  return Buffer.from(events.map(({ name, data }) => `event: ${name}\ndata: ${data}\n\n`).join(''));
}

const LINE_START = Buffer.from('data: ');
const LINE_END = Buffer.from('\n\n');

/**
 * Lets a masker of server-sent events work on an event stream, whose text is in base64 under
 * checksums. The masker must keep lengths. A frame in which it changed nothing keeps its bytes.
 */
export class FrameUnwrapper {
  private unread: Buffer = Buffer.alloc(0);
  private readonly unwrapped: Frame[] = [];
  private returned: Buffer = Buffer.alloc(0);

  /** The text of the frames that these bytes complete. */
  unwrap(bytes: Uint8Array): Buffer {
    const { frames, rest } = readFrames(Buffer.concat([this.unread, bytes]));
    this.unread = rest;
    for (const frame of frames) this.unwrapped.push(frame);
    return Buffer.concat(frames.flatMap(({ data }) => [LINE_START, data, LINE_END]));
  }

  /** The frames that this masked text completes. */
  wrap(text: Buffer): Buffer {
    this.returned = Buffer.concat([this.returned, text]);
    const wrapped: Uint8Array[] = [];
    for (const frame of this.unwrapped) {
      const end = LINE_START.length + frame.data.length;
      if (this.returned.length < end + LINE_END.length) break;
      const data = this.returned.subarray(LINE_START.length, end);
      wrapped.push(data.equals(frame.data) ? frame.bytes : frame.withData(data));
      this.returned = this.returned.subarray(end + LINE_END.length);
    }
    this.unwrapped.splice(0, wrapped.length);
    return Buffer.concat(wrapped);
  }

  /** What is no whole frame cannot be searched, so all of it but its lengths is masked. */
  maskedRest(): Buffer {
    const rest = Buffer.from(this.unread);
    this.unread = Buffer.alloc(0);
    return rest.fill('*', Math.min(PRELUDE_BYTES, rest.length));
  }
}

/** Applies `mask`, which must keep lengths, to the text of a whole body of any framing. */
export function maskInsideFrames(body: Buffer, mask: (text: Buffer) => Buffer): Buffer {
  if (!isEventStream(body)) return mask(body);
  const frames = new FrameUnwrapper();
  return Buffer.concat([frames.wrap(mask(frames.unwrap(body))), frames.maskedRest()]);
}
