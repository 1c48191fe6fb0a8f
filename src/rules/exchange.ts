import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Logger } from '../model/logger';
import type { Tap } from '../model/recording';
import type { Accepted } from '../relay/accepted';
import { breakOff, writeHead } from '../relay/download';
import { keepRedirect } from '../relay/exchange';
import { headersForClient } from '../relay/headers';
import { Refusal } from '../relay/refusal';
import { Upload } from '../relay/upload';
import { messageOf } from '../util/errors';
import { BrokenOff, decodeBody, readWhole, Unreachable, type Answer } from './answer';
import { RuledCall, type CreateDecoder } from './call';
import { send } from './send';

interface Chain {
  needsBody(call: RuledCall): boolean;
  /** Gives an answer where the request is not to be sent. */
  apply(call: RuledCall): Promise<Answer | undefined>;
  createDecoder: CreateDecoder;
}

function watched(tap: Tap, watcher: Tap | undefined): Tap {
  if (!watcher) return tap;
  const both = [tap, watcher];
  return {
    requestData: (bytes) => both.forEach((each) => each.requestData(bytes)),
    requestEnd: (body) => both.forEach((each) => each.requestEnd(body)),
    responseStart: (...head) => both.forEach((each) => each.responseStart(...head)),
    responseData: (bytes) => both.forEach((each) => each.responseData(bytes)),
    end: (...how) => both.forEach((each) => each.end(...how)),
  };
}

/** One request and its response, while rules are on. */
export class RuledExchange {
  readonly #client = new AbortController();
  readonly #call: RuledCall;
  /** Null where it is not held, as plain HTTP never is, since that may be of any size. */
  #sent: Buffer | null = null;
  /** It opens when the rules are done, so a wait at a breakpoint is no part of the call's time. */
  #tap: Tap | undefined;

  constructor(
    private readonly accepted: Accepted,
    private readonly response: ServerResponse,
    private readonly rules: Chain,
    private readonly logger: Logger,
  ) {
    this.#call = new RuledCall(accepted, this.#client.signal, rules.createDecoder);
    response.on('close', () => response.writableFinished || this.#client.abort());
  }

  /** `passOn` takes a request whose body no rule reads, with the head that the rules gave it. */
  start(passOn: (accepted: Accepted) => void): void {
    this.#run(passOn).catch((error: unknown) => this.#fail(error));
  }

  async #run(passOn: (accepted: Accepted) => void): Promise<void> {
    const call = this.#call;
    if (call.route && this.rules.needsBody(call)) await this.#readRequest();
    const local = await this.rules.apply(call);
    call.signal.throwIfAborted();
    if (!local && !this.#sent) {
      passOn(this.#changed());
      return;
    }
    const tap = this.#openTap({ isSent: !local });
    if (!this.#sent) {
      await new Promise<void>((done) => new Upload(this.accepted.request, tap).drain(done));
    }

    const answer = local ?? (await call.exchange(() => this.#send()));
    const recorded: Answer = { ...answer, body: this.#record(answer.body, tap) };
    const altered = call.alterations.reduceRight((given, alter) => alter(given), recorded);
    tap.responseStart(
      answer.status,
      answer.headers,
      call.marks.length > 0 ? call.marks : undefined,
    );
    await this.#deliver(altered);
    // A fault may have left the rest of the reply unread.
    tap.end('aborted');
  }

  async #readRequest(): Promise<void> {
    const call = this.#call;
    this.#sent = await readWhole(this.accepted.request);
    const decoded = decodeBody([this.#sent], call.createDecoder('request', call.headers));
    call.text = await readWhole(decoded).then(String, () => null);
  }

  #changed(): Accepted {
    const { accepted } = this;
    const { target, headers, changes, watcher } = this.#call;
    const openTap: Accepted['openTap'] = (transport) =>
      watched(accepted.openTap(transport, changes), watcher);
    return { ...accepted, target, headers, route: accepted.routeTo(target.server), openTap };
  }

  #replacedBody(): Buffer | undefined {
    const { isBodyReplaced, text } = this.#call;
    return isBodyReplaced ? Buffer.from(text ?? '') : undefined;
  }

  #openTap({ isSent }: { isSent: boolean }): Tap {
    if (this.#tap) return this.#tap;
    const call = this.#call;
    const { changes } = call;
    const tap = isSent
      ? watched(this.accepted.openTap('http', changes), call.watcher)
      : this.accepted.openTap('http', { marks: changes.marks });
    call.marks = [];
    if (this.#sent) {
      tap.requestData(this.#sent);
      tap.requestEnd(isSent ? this.#replacedBody() : undefined);
    }
    return (this.#tap = tap);
  }

  #send(): Promise<Answer> {
    const { target, headers, signal } = this.#call;
    const body = this.#replacedBody() ?? this.#sent;
    const request = { method: 'POST', path: target.path, headers, body };
    return send(this.accepted.routeTo(target.server), request, signal);
  }

  async *#record(body: Answer['body'], tap: Tap): AsyncGenerator<Buffer> {
    for await (const bytes of body) {
      tap.responseData(bytes);
      yield bytes;
    }
    tap.end('complete');
  }

  async #deliver({ status, statusText = '', headers, body }: Answer): Promise<void> {
    const { response } = this;
    const { signal } = this.#client;
    const passed = keepRedirect(this.accepted.target, status, headersForClient(headers));
    writeHead(
      response,
      status,
      statusText,
      passed.filter(([name]) => !/^trailer$/i.test(name)),
    );
    response.write(Buffer.alloc(0));
    for await (const bytes of body) {
      if (!response.write(bytes)) await once(response, 'drain', { signal });
    }
    response.end();
  }

  #fail(error: unknown): void {
    const { response } = this;
    const tap = this.#openTap({ isSent: false });
    if (this.#client.signal.aborted || this.accepted.request.socket.destroyed) {
      tap.end('aborted');
    } else if (error instanceof BrokenOff) {
      breakOff(response, error.how);
      tap.end('reset', error.message);
    } else {
      const isOurs = !(error instanceof Unreachable);
      const cause = isOurs ? `A rule failed: ${messageOf(error)}` : error.message;
      if (isOurs) this.logger.error(cause);
      if (response.headersSent) breakOff(response, 'close');
      else new Refusal(502, this.#call.head.provider, cause).send(response);
      tap.end('unreachable', [cause, ...this.#call.marks.map(({ note }) => note)].join(' '));
    }
    this.#client.abort();
  }
}
