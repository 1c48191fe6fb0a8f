import type { Writable } from 'node:stream';
import { PerMessageDeflate, Receiver } from 'ws';
import { MIB } from '../../model/units';
import type { Side } from '../pipe';

/** `ws` exports these, and its typings leave them out. */
declare module 'ws' {
  export const Receiver: new (options: object) => Writable;
  export class PerMessageDeflate {
    constructor(options: object);
    accept(parameters: object[]): void;
    cleanup(): void;
  }
}

/** The limit on one message, and on the bytes that wait to be decoded. */
const MAX_BYTES = 128 * MIB;

export interface MessageListener {
  message(from: Side, bytes: Buffer): void;
  /** The last event. `code` is that of the first close frame, if there was one. */
  closed(by: Side, code: number | null): void;
  /** The last event: nothing more can be decoded. */
  failed(error: Error): void;
}

/**
 * Reads the messages of both directions out of a copy of a WebSocket's bytes. Inflating is
 * asynchronous, so both wait in one queue, and an answer never overtakes its question.
 */
export class MessageReader {
  readonly #receivers: Record<Side, Writable>;
  readonly #inflaters: PerMessageDeflate[] = [];
  #queue = Promise.resolve();
  #waitingBytes = 0;
  #closeFrame: { by: Side; code: number } | undefined;
  #ended = false;

  constructor(private readonly listener: MessageListener) {
    this.#receivers = { client: this.#receiver('client'), upstream: this.#receiver('upstream') };
  }

  data(from: Side, bytes: Buffer): void {
    if (this.#ended) return;
    this.#waitingBytes += bytes.length;
    if (this.#waitingBytes > MAX_BYTES) {
      this.#fail(new Error('the messages came faster than they could be decoded'));
      return;
    }
    // The receiver unmasks in place, and the original may not have been sent yet.
    const copy = from === 'client' ? Buffer.from(bytes) : bytes;
    this.#queue = this.#queue.then(() => this.#decode(from, copy));
  }

  closed(by: Side): void {
    this.#queue = this.#queue.then(() => {
      if (this.#end())
        this.listener.closed(this.#closeFrame?.by ?? by, this.#closeFrame?.code ?? null);
    });
  }

  /** Acts at a moment when every byte that has passed has also been told to the listener. */
  afterDecoding(act: () => void): void {
    void this.#queue.then(() => {
      if (this.#ended || this.#waitingBytes === 0) act();
      else this.afterDecoding(act);
    });
  }

  async #decode(from: Side, bytes: Buffer): Promise<void> {
    const receiver = this.#receivers[from];
    if (!this.#ended && receiver.writable) await new Promise((done) => receiver.write(bytes, done));
    this.#waitingBytes -= bytes.length;
  }

  #receiver(from: Side): Writable {
    const options = { isServer: from === 'client', maxPayload: MAX_BYTES };
    // The largest window, kept between messages, inflates whatever the two ends agreed on.
    const inflater = new PerMessageDeflate(options);
    inflater.accept([{}]);
    this.#inflaters.push(inflater);

    const extensions = { 'permessage-deflate': inflater };
    return new Receiver({ ...options, extensions, skipUTF8Validation: true })
      .on('message', (bytes: Buffer) => this.#ended || this.listener.message(from, bytes))
      .on('conclude', (code: number) => (this.#closeFrame ??= { by: from, code }))
      .on('error', (error) => this.#fail(error));
  }

  #fail(error: Error): void {
    if (this.#end()) this.listener.failed(error);
  }

  /** True the first time. */
  #end(): boolean {
    if (this.#ended) return false;
    this.#ended = true;
    void this.#queue.then(() => this.#inflaters.forEach((inflater) => inflater.cleanup()));
    return true;
  }
}
