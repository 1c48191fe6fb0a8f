import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createParser } from 'eventsource-parser';
import { Api, type ApiRequest, type ApiResponse, RefusedError, requestOf } from '../api/client';
import { type Status, TOKEN_HEADER } from '../model/api';
import type { Ms } from '../model/units';
import type { Provider } from '../model/wire';
import { NoAnswerError, send, VerifyingAgent } from './connection';
import type {
  Launch,
  LaunchRegistration,
  LaunchState,
  OriginRoute,
  WindowEvent,
  WindowRegistration,
  WindowState,
} from './control';
import { baseUrlOf, type EngineFile } from './engine-file';
import { readBody } from './read-body';

export interface RequestOptions {
  method?: string;
  /** JSON text. */
  body?: string;
  /** A file, in place of `body`. */
  upload?: { stream: Readable; bytes?: number };
  signal?: AbortSignal;
  /** For `request`: sees the answer's body as it comes. */
  onText?: (text: string) => void;
}

export interface EventStream {
  /** Resolves when the stream ends for any reason: `close()`, a stop, an upgrade, a crash. */
  closed: Promise<void>;
  close(): void;
}

/** Talks to one engine. Get one from `findEngine` or `ensureEngine`. */
export class EngineClient {
  readonly api = new Api((request, signal) => this.answer(request, signal));
  private readonly agent: VerifyingAgent;

  /** With a `timeout`, a request that has no answer by then rejects with a `NoAnswerError`. */
  constructor(
    readonly file: EngineFile,
    private readonly timeout?: Ms,
  ) {
    this.agent = new VerifyingAgent(file, timeout);
  }

  baseUrl(provider: Provider, originId?: string): string {
    return baseUrlOf(this.file, provider, originId);
  }

  /** Gives the answer whatever its status, and rejects only when there is none. */
  async request(path: string, options?: RequestOptions): Promise<{ status: number; body: Buffer }> {
    const response = await this.open(path, options);
    return { status: response.statusCode ?? 0, body: await readBody(response, options?.onText) };
  }

  async answer({ path, ...options }: ApiRequest, signal?: AbortSignal): Promise<ApiResponse> {
    const { status, body } = await this.request(path, { ...options, signal });
    return { status, body: body.toString() };
  }

  /** Gives the answer's JSON, and rejects with a `RefusedError` on an error status. */
  async json<T>(path: string, options?: RequestOptions): Promise<T> {
    const body = await text(await this.stream(path, options));
    return (body === '' ? undefined : JSON.parse(body)) as T;
  }

  /** Gives the answer's body as it comes, and rejects as `json` does. */
  async stream(path: string, options?: RequestOptions): Promise<IncomingMessage> {
    const response = await this.open(path, options);
    const status = response.statusCode ?? 0;
    if (status >= 400) throw new RefusedError(status, await text(response));
    return response;
  }

  status(): Promise<Status> {
    return this.api.get('/api/status');
  }

  registerWindow(id: string, window: WindowRegistration): Promise<WindowState> {
    return this.api.send('PUT /api/windows/:id', { id, body: window });
  }

  async windows(): Promise<WindowState[]> {
    return (await this.api.get('/api/windows')).windows;
  }

  registerLaunch(launch: LaunchRegistration): Promise<LaunchState> {
    return this.api.send('POST /api/launches', { body: launch });
  }

  /** Gives a launch back the passwords that were not saved with it. */
  restoreLaunch(id: string, route: OriginRoute): Promise<void> {
    return this.api.send('PATCH /api/launches/:id', { id, body: route });
  }

  /** For a launch that ends before its process does. */
  endLaunch(id: string): Promise<void> {
    return this.api.send('DELETE /api/launches/:id', { id });
  }

  async launches(): Promise<Launch[]> {
    return (await this.api.get('/api/launches')).launches;
  }

  /** Opens the event stream. With a window's id, that window counts as alive while it is open. */
  async events(onEvent: (event: WindowEvent) => void, windowId?: string): Promise<EventStream> {
    const response = await this.stream(requestOf('GET /api/events', { window: windowId }).path);
    const parser = createParser({
      onEvent: ({ data }) => onEvent(JSON.parse(data) as WindowEvent),
    });
    response.setEncoding('utf8').on('data', (chunk: string) => parser.feed(chunk));
    return {
      closed: new Promise((resolve) => response.once('close', resolve)),
      close: () => response.destroy(),
    };
  }

  /** Ends its connections and streams. Idle ones never keep a process alive. */
  close(): void {
    this.agent.destroy();
  }

  private open(path: string, { method, body, upload, signal }: RequestOptions = {}) {
    const { host, port, apiToken } = this.file;
    const type = upload ? 'application/octet-stream' : 'application/json';
    const length = upload?.bytes === undefined ? {} : { 'content-length': upload.bytes };
    const headers = { [TOKEN_HEADER]: apiToken, 'content-type': type, ...length };
    const answer = send(
      { host, port, path, method, headers, signal, agent: this.agent },
      upload?.stream ?? body,
    );
    return this.timeout === undefined ? answer : this.inTime(answer, this.timeout);
  }

  private inTime(answer: Promise<IncomingMessage>, timeout: Ms): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        reject(new NoAnswerError(this.file));
        this.close();
      }, timeout);
      answer.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }
}
