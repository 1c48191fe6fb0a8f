import { localZone } from '../model/calendar';
import { asObject, asString, tryParseJson } from '../util/json';
import type { Answer, PathParams, Query, Route, RouteGiving, Routes } from './routes';

export interface ApiRequest {
  method: string;
  path: string;
  body?: string;
  /** Sees the answer's body as it comes. */
  onText?: (text: string) => void;
}

export interface ApiResponse {
  /** 0 when the engine did not answer; `body` then says why. */
  status: number;
  body: string;
}

/** How a caller reaches the engine: a socket, `fetch`, or messages to the editor. */
export type Requester = (request: ApiRequest, signal?: AbortSignal) => Promise<ApiResponse>;

/** A parameter that may be left out may also be null. */
type Nullable<Fields> = {
  [Name in keyof Fields]: undefined extends Fields[Name] ? Fields[Name] | null : Fields[Name];
};

type Body<R extends Route> = Routes[R] extends { body: infer Value } ? { body: Value } : object;

/** Those that the route names fill its path, `body` is its body, and the rest are its query. */
export type Params<R extends Route> = PathParams<R> & Nullable<Query<R>> & Body<R>;

/** TypeScript finds a stray field only in a literal. This finds it in a variable or a spread too. */
export type Exact<R extends Route, Given> = Given &
  Record<Exclude<keyof Given, keyof Params<R>>, never>;

type Arguments<R extends Route, Given> =
  object extends Params<R>
    ? [params?: Exact<R, Given>, signal?: AbortSignal]
    : [params: Exact<R, Given>, signal?: AbortSignal];

type JsonRoute = Exclude<Route, RouteGiving<string | Uint8Array>>;
type PathOfGet<R> = R extends `GET ${infer Path}` ? Path : never;

const NAMES_A_TIME = /(since|until):/i;

/** The engine answered with an error status. The message is its own. */
export class RefusedError extends Error {
  constructor(
    readonly status: number,
    body: string,
  ) {
    const reason = asString(asObject(tryParseJson(body))?.error) ?? body;
    super(reason || `The engine answered with status ${status}.`);
  }
}

function encode(route: Route, params: object): ApiRequest {
  const [method = '', template = ''] = route.split(' ');
  const unused = new Map<string, unknown>(Object.entries(params));
  const body = unused.get('body');
  unused.delete('body');
  const path = template.replace(/:(\w+)/g, (_, name: string) => {
    const value = unused.get(name);
    unused.delete(name);
    return encodeURIComponent(String(value));
  });
  const query = new URLSearchParams();
  for (const [name, value] of unused) {
    if ((value ?? '') !== '') query.set(name, String(value));
  }
  // A filter's days are the caller's, wherever the engine runs.
  if (NAMES_A_TIME.test(query.get('q') ?? '') && !query.has('timeZone'))
    query.set('timeZone', localZone());
  return {
    method,
    path: query.size > 0 ? `${path}?${query.toString()}` : path,
    body: typeof body === 'string' || body === undefined ? body : JSON.stringify(body),
  };
}

/** For a caller that sends a request itself, to stream a file or to keep its address. */
export function requestOf<R extends Route, const Given extends Params<R>>(
  route: R,
  params: Exact<R, Given>,
): ApiRequest {
  return encode(route, params);
}

/** The one place where an answer's text is taken on trust, as the type that its route gives. */
export function answerOf<R extends JsonRoute>(_: R, text: string): Answer<R> {
  return (text === '' ? undefined : JSON.parse(text)) as Answer<R>;
}

/** Calls the routes of the table. Each method throws a `RefusedError` for any status but success. */
export class Api {
  constructor(
    private readonly requester: Requester,
    private readonly always: { mask?: true } = {},
  ) {}

  /** The same engine, masking the secrets in all that it gives: for text that will leave. */
  masked(): Api {
    return new Api(this.requester, { mask: true });
  }

  /** The same engine, with every request ended by one signal. */
  until(signal: AbortSignal): Api {
    return new Api((request) => this.requester(request, signal), this.always);
  }

  async get<Path extends PathOfGet<JsonRoute>, const Given extends Params<`GET ${Path}`>>(
    path: Path,
    ...[params, signal]: Arguments<`GET ${Path}`, Given>
  ): Promise<Answer<`GET ${Path}`>> {
    const route = `GET ${path}` as const;
    return answerOf(route, await this.request(route, params, signal));
  }

  async send<R extends JsonRoute, const Given extends Params<R>>(
    route: R,
    ...[params, signal]: Arguments<R, Given>
  ): Promise<Answer<R>> {
    return answerOf(route, await this.request(route, params, signal));
  }

  text<R extends RouteGiving<string>, const Given extends Params<R>>(
    route: R,
    params: Exact<R, Given>,
    signal?: AbortSignal,
    onText?: ApiRequest['onText'],
  ): Promise<string> {
    return this.request(route, params, signal, onText);
  }

  private async request(
    route: Route,
    params: object | undefined,
    signal?: AbortSignal,
    onText?: ApiRequest['onText'],
  ): Promise<string> {
    const request = { ...encode(route, { ...params, ...this.always }), onText };
    const { status, body } = await this.requester(request, signal);
    if (status < 200 || status >= 300) throw new RefusedError(status, body);
    return body;
  }
}
