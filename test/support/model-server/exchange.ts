import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';

/** A request as it came and its response as it left. Over a WebSocket, a frame and its answers. */
export interface Exchange {
  transport: 'http' | 'websocket';
  startedAt: number;
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  rawHeaders: string[];
  /** After content decoding. */
  body: string;
  status: number | null;
  /** Over a WebSocket, a frame a line. From Bedrock, its frames as server-sent events. */
  response: string;
  /** The connection closed before the response was whole. */
  cutShort: boolean;
}

export function exchangeOf(
  request: IncomingMessage,
  transport: Exchange['transport'],
  body: string,
): Exchange {
  const { method = '', url = '', headers, rawHeaders } = request;
  const unanswered = { status: null, response: '', cutShort: false };
  return {
    transport,
    startedAt: Date.now(),
    method,
    url,
    headers,
    rawHeaders,
    body,
    ...unanswered,
  };
}
