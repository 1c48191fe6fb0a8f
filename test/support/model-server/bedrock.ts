import { crc32 } from 'node:zlib';
import { anthropic } from './anthropic';
import type { Dialect, StreamEvent } from './dialect';

const INVOKE = /\/model\/(.+)\/invoke(-with-response-stream)?(?:\?|$)/;
const STRING_HEADER = 7;
const EXCEPTIONS: Record<number, string> = {
  200: 'modelStreamErrorException',
  400: 'validationException',
  403: 'accessDeniedException',
  429: 'throttlingException',
};

function integer(value: number, size: number): Buffer {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

function withChecksum(...parts: Buffer[]): Buffer {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([bytes, integer(crc32(bytes), 4)]);
}

/** One message of an AWS event stream, written from the format's specification. */
export function awsFrame(headers: Record<string, string>, payload: string): Buffer {
  const fields = Object.entries(headers).flatMap(([name, value]) => [
    integer(name.length, 1),
    Buffer.from(name),
    integer(STRING_HEADER, 1),
    integer(Buffer.byteLength(value), 2),
    Buffer.from(value),
  ]);
  const [head, body] = [Buffer.concat(fields), Buffer.from(payload)];
  const prelude = withChecksum(integer(16 + head.length + body.length, 4), integer(head.length, 4));
  return withChecksum(prelude, head, body);
}

export function bedrockFrame({ name = '', data }: StreamEvent): Buffer {
  const json = { ':content-type': 'application/json' };
  if (name.endsWith('Exception')) {
    return awsFrame(
      { ':exception-type': name, ...json, ':message-type': 'exception' },
      JSON.stringify(data),
    );
  }
  // Bedrock pads each chunk, so that its size does not tell its text.
  const chunk = { bytes: Buffer.from(JSON.stringify(data)).toString('base64'), p: 'abcdefgh' };
  return awsFrame(
    { ':event-type': 'chunk', ...json, ':message-type': 'event' },
    JSON.stringify(chunk),
  );
}

/** A reply names the model as Anthropic does. An application profile stands for Sonnet. */
function modelAt(url: string): string {
  const id = decodeURIComponent(INVOKE.exec(url)?.[1] ?? '');
  return /claude-[\w-]+?(?=(?:-v\d+(?::\d+)?)?$)/.exec(id)?.[0] ?? 'claude-sonnet-4-6';
}

export const bedrock: Dialect = {
  ...anthropic,
  path: INVOKE,
  read: (body, url) => ({
    ...anthropic.read(body, url),
    model: modelAt(url),
    stream: INVOKE.exec(url)?.[2] !== undefined,
  }),
  events: (answer, request) =>
    anthropic.events(answer, request).filter(({ name }) => name !== 'ping'),
  error: ({ status, message, type = EXCEPTIONS[status] ?? 'internalServerException' }) => {
    return { name: type, data: { message } };
  },
};
