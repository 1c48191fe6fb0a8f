import type { ServerResponse } from 'node:http';
import type { Dispatcher } from 'undici';
import type { Tap } from '../model/recording';
import { headerValue, type HeaderList } from '../model/wire';
import { headersForClient, serializeHead, withoutHeaders } from './headers';
import { reset } from './network/sockets';

const NO_BYTES = Buffer.alloc(0);
const STATUSES_WITHOUT_BODY = [204, 304];

export function writeHead(
  response: ServerResponse,
  status: number,
  statusText: string,
  headers: HeaderList,
): void {
  // undici read the status text as UTF-8, and Node writes it as Latin-1.
  const reason = Buffer.from(statusText).toString('latin1');
  response.sendDate = false;
  response.writeHead(status, reason, headers.flat());
}

/** Ends a client's connection, once what was written to it has left. */
export function breakOff(response: ServerResponse, how: 'reset' | 'close'): void {
  const { socket } = response;
  if (!socket) response.destroy();
  else if (how === 'close') socket.destroySoon();
  else socket.write(NO_BYTES, () => reset(socket));
}

/**
 * A response on its way to the client and the tap, at the client's pace. What one read of the
 * upstream's socket brought goes out as one write, before anything else runs.
 */
export class Download {
  #chunks: Buffer[] = [];
  #flushIsDue = false;
  #upstream: Dispatcher.DispatchController | null = null;

  constructor(
    private readonly response: ServerResponse,
    private readonly tap: Tap,
  ) {}

  /** Whether the head that was passed on is the whole response. */
  get endsWithHead(): boolean {
    return this.response.headersSent && STATUSES_WITHOUT_BODY.includes(this.response.statusCode);
  }

  /** An interim response, such as 103 Early Hints. */
  inform(status: number, statusText: string, headers: HeaderList): void {
    if (this.response.req.httpVersion === '1.0') return;
    this.response.socket?.write(serializeHead(`HTTP/1.1 ${status} ${statusText}`, headers));
  }

  start(
    upstream: Dispatcher.DispatchController,
    status: number,
    statusText: string,
    headers: HeaderList,
  ): void {
    let passed = headersForClient(headers);
    // Node throws where trailers are announced and cannot be sent.
    if (!this.#canHaveTrailers(status, headers)) passed = withoutHeaders(passed, 'trailer');
    writeHead(this.response, status, statusText, passed);
    this.response.on('drain', () => this.#upstream?.resume());
    this.#upstream = upstream;
    this.#flushSoon();
  }

  write(bytes: Buffer): void {
    this.#chunks.push(bytes);
    this.#flushSoon();
  }

  end(trailers: HeaderList): void {
    this.#upstream = null;
    if (trailers.length > 0) this.response.addTrailers(trailers as [string, string][]);
    const bytes = this.#take();
    this.response.end(bytes);
    this.#copy(bytes);
  }

  /** Sends what has arrived, then ends the connection as the upstream's ended. */
  breakOff(how: 'reset' | 'close'): void {
    this.#flush();
    this.#upstream = null;
    breakOff(this.response, how);
  }

  #canHaveTrailers(status: number, headers: HeaderList): boolean {
    const { method, httpVersion } = this.response.req;
    if (method === 'HEAD' || httpVersion === '1.0') return false;
    const hasLength = headerValue(headers, 'content-length') !== undefined;
    return !hasLength && !STATUSES_WITHOUT_BODY.includes(status);
  }

  #flushSoon(): void {
    if (this.#flushIsDue) return;
    this.#flushIsDue = true;
    queueMicrotask(() => this.#flush());
  }

  #flush(): void {
    if (!this.#flushIsDue) return;
    const bytes = this.#take();
    // With no bytes this still sends the head, which `flushHeaders` would garble as UTF-8.
    if (!this.response.write(bytes)) this.#upstream?.pause();
    this.#copy(bytes);
  }

  #take(): Buffer {
    const chunks = this.#chunks;
    this.#chunks = [];
    this.#flushIsDue = false;
    return chunks.length > 1 ? Buffer.concat(chunks) : (chunks[0] ?? NO_BYTES);
  }

  #copy(bytes: Buffer): void {
    if (bytes.length > 0) this.tap.responseData(bytes);
  }
}
