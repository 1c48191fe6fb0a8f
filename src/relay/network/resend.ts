import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import type { DiagnosticsChannel, Dispatcher } from 'undici';
import { MIB, SECOND } from '../../model/units';
import { howItBroke } from './failure';

// A server may close an idle connection just as a request is written to it. Such a request was never
// taken up, so it is sent again. Any other break may have cost money, and is the client's to retry.

/** No server closes a connection for being idle sooner than this. */
const SHORTEST_IDLE_TIME = SECOND;
/** A close that crossed the request arrives within one round trip. */
const LONGEST_ROUND_TRIP = SECOND;
const MAX_KEPT_BYTES = 64 * MIB;

type Handler = Required<Dispatcher.DispatchHandler>;
type Body = Dispatcher.DispatchOptions['body'];

const idleSince = new WeakMap<Socket, number>();

/** A handler is not told its socket. undici publishes it right after `onRequestStart`. */
let onSocket: ((socket: Socket) => void) | null = null;
subscribe('undici:client:sendHeaders', (message) => {
  onSocket?.((message as DiagnosticsChannel.ClientSendHeadersMessage).socket);
  onSocket = null;
});

/** A streamed body that can be read again from its start, until `forget`. */
class Rewindable {
  #kept: Buffer[] | null = [];
  #keptBytes = 0;
  reader: Readable;

  constructor(private readonly source: Readable) {
    this.reader = this.#fromStart();
    source.on('data', (bytes: Buffer) => {
      this.#keptBytes += bytes.length;
      if (this.#keptBytes > MAX_KEPT_BYTES) this.forget();
      this.#kept?.push(bytes);
      if (!this.reader.push(bytes)) source.pause();
    });
    source.on('end', () => this.reader.push(null));
    source.on('close', () => source.readableEnded || this.reader.destroy());
  }

  get isWhole(): boolean {
    return this.#kept !== null;
  }

  forget(): void {
    this.#kept = null;
  }

  rewind(): void {
    this.reader = this.#fromStart();
  }

  #fromStart(): Readable {
    const reader = new Readable({ read: () => this.source.resume() });
    // The same error reaches the handler through undici.
    reader.on('error', () => undefined);
    for (const bytes of this.#kept ?? []) reader.push(bytes);
    if (this.source.readableEnded) reader.push(null);
    return reader;
  }
}

/** Stands between undici and a handler, which sees nothing of a request that had to be sent again. */
export class Resender implements Dispatcher.DispatchHandler {
  readonly #stream: Rewindable | null;
  #socket: Socket | null = null;
  /** A break before this time is the close of an idle connection. */
  #resendUntil = 0;

  constructor(
    private readonly body: Body,
    private readonly handler: Dispatcher.DispatchHandler,
    private readonly dispatch: (body: Body, handler: Dispatcher.DispatchHandler) => void,
  ) {
    this.#stream = body instanceof Readable ? new Rewindable(body) : null;
  }

  send(): void {
    this.#resendUntil = 0;
    this.dispatch(this.#stream?.reader ?? this.body, this);
  }

  onRequestStart(...start: Parameters<Handler['onRequestStart']>): void {
    this.handler.onRequestStart?.(...start);
    // An abort means that nothing is written, and so nothing published.
    onSocket = start[0].aborted ? null : (socket) => this.#takeSocket(socket);
  }

  onRequestUpgrade(...upgrade: Parameters<Handler['onRequestUpgrade']>): void {
    this.handler.onRequestUpgrade?.(...upgrade);
  }

  onResponseStart(...head: Parameters<Handler['onResponseStart']>): void {
    this.#resendUntil = 0;
    this.#stream?.forget();
    this.handler.onResponseStart?.(...head);
  }

  onResponseData(controller: Dispatcher.DispatchController, bytes: Buffer): void {
    this.handler.onResponseData?.(controller, bytes);
  }

  onResponseEnd(...end: Parameters<Handler['onResponseEnd']>): void {
    if (this.#socket) idleSince.set(this.#socket, performance.now());
    this.handler.onResponseEnd?.(...end);
  }

  onResponseError(controller: Dispatcher.DispatchController, error: Error): void {
    const wasClosedAsIdle = performance.now() < this.#resendUntil && howItBroke(error) !== null;
    if (!wasClosedAsIdle || this.#stream?.isWhole === false) {
      this.handler.onResponseError?.(controller, error);
      return;
    }
    this.#stream?.rewind();
    // Later, since undici is about to close a pool that has lost its last connection.
    setImmediate(() => this.send());
  }

  #takeSocket(socket: Socket): void {
    this.#socket = socket;
    const now = performance.now();
    if (now - (idleSince.get(socket) ?? now) >= SHORTEST_IDLE_TIME) {
      this.#resendUntil = now + LONGEST_ROUND_TRIP;
    } else {
      this.#stream?.forget();
    }
  }
}
