import type { ServerResponse } from 'node:http';
import type { Dispatcher } from 'undici';
import type { Tap } from '../model/recording';
import type { Ending, HeaderList } from '../model/wire';
import type { Accepted } from './accepted';
import { Download } from './download';
import { headerList } from './headers';
import { describeBreak, howItBroke } from './network/failure';
import { Refusal } from './refusal';
import type { Target } from './target/resolve';
import { Upload } from './upload';

type Controller = Dispatcher.DispatchController;

/** One request and its response, between a client and an upstream. It ends exactly once. */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly #upload: Upload;
  readonly #download: Download;
  /** Set once there is a connection. */
  #upstream: Controller | null = null;
  #ended = false;

  constructor(
    protected readonly accepted: Accepted,
    private readonly response: ServerResponse,
    private readonly tap: Tap,
  ) {
    this.#upload = new Upload(accepted.request, tap);
    this.#download = new Download(response, tap);
    response.on('close', () => this.#onClientGone());
  }

  start(upgrade?: string): void {
    const { request, target, headers, route } = this.accepted;
    const method = request.method ?? 'GET';
    try {
      route.dispatch(
        { method, path: target.path, headers, body: this.#upload.body, upgrade },
        this,
      );
    } catch (error) {
      this.#answerUnreachable(error);
    }
  }

  onRequestStart(upstream: Controller): void {
    this.#upstream = upstream;
    if (this.#ended) this.#cancelUpstream();
  }

  onResponseStart(upstream: Controller, status: number, _: unknown, statusText = ''): void {
    const headers = headerList(upstream.rawHeaders);
    if (status < 200) {
      this.#download.inform(status, statusText, headers);
      return;
    }
    const passed = keepRedirect(this.accepted.target, status, headers);
    this.#download.start(upstream, status, statusText, passed);
    this.tap.responseStart(status, headers);
  }

  onResponseData(_: Controller, bytes: Buffer): void {
    this.#download.write(bytes);
  }

  onResponseEnd(upstream: Controller): void {
    this.#download.end(headerList(upstream.rawTrailers));
    this.#end('complete');
  }

  onResponseError(upstream: Controller, error: Error): void {
    if (this.#ended) return;
    // A 304 may state the length of the body that it leaves out, which undici takes for a cut.
    if (this.#download.endsWithHead) {
      this.onResponseEnd(upstream);
      return;
    }
    const how = this.#upstream && howItBroke(error);
    if (how || this.response.headersSent) {
      this.#download.breakOff(how ?? 'close');
      this.#end('reset', describeBreak(error));
    } else {
      this.#answerUnreachable(error);
    }
  }

  /** The connection now speaks another protocol, and is no longer this exchange's. */
  protected release(): void {
    this.#ended = true;
  }

  #onClientGone(): void {
    if (this.#ended) return;
    this.#end('aborted');
    this.#cancelUpstream();
  }

  #cancelUpstream(): void {
    this.#upstream?.abort(new Error('The client left.'));
  }

  #answerUnreachable(error: unknown): void {
    const { accepted, response, tap } = this;
    const { route, target } = accepted;
    const cause = route.failed(error);
    this.#ended = true;
    if (target.fallback && this.#upload.body === null) {
      const detour = { target: target.fallback, route: accepted.routeTo(target.fallback.server) };
      new Exchange({ ...accepted, ...detour }, response, tap).start();
      return;
    }
    // Many clients read no answer until they have sent everything.
    this.#upload.drain(() => {
      new Refusal(502, target.provider, cause).send(this.response);
      this.tap.end('unreachable', cause);
    });
  }

  #end(ending: Ending, cause?: string): void {
    this.#ended = true;
    this.#upload.drain(() => this.tap.end(ending, cause));
  }
}

/**
 * The client resolves a gateway's redirect to `/v1/...` against our address, which would send the
 * gateway's key to the default upstream. This is the one header that the relay rewrites.
 */
export function keepRedirect({ mount }: Target, status: number, headers: HeaderList): HeaderList {
  if (mount === null || status < 300 || status >= 400) return headers;
  return headers.map(([name, value]) => {
    const isRooted = name.toLowerCase() === 'location' && /^\/(?!\/)/.test(value);
    return [name, isRooted ? mount + value : value];
  });
}
