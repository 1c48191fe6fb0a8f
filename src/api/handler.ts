import type { Masker } from '../secrets/masker';
import type { Answer, PathParams, Route } from './routes';

/** A request to one route of the table, in a form that can pass between threads. */
export interface RouteCall {
  route: Route;
  params: Record<string, string>;
  query: Record<string, string>;
  body: string;
  /** In place of `body`, for a route that takes a file. Its `size` is 0 where it was not stated. */
  file: { stream: ReadableStream<Uint8Array>; size: number } | null;
}

export type RouteResult =
  | { kind: 'json'; status: number; body: string }
  | { kind: 'text'; body: string | Uint8Array }
  | { kind: 'file'; body: ReadableStream<Uint8Array> };

/** Answers the routes over history, on whichever thread it lives. */
export interface HistoryApi {
  routes(): Route[] | Promise<Route[]>;
  answer(call: RouteCall, signal: AbortSignal): Promise<RouteResult>;
}

export interface RouteRequest<R extends Route = never> extends Omit<RouteCall, 'route' | 'params'> {
  params: PathParams<R>;
  /** Ends when the caller leaves before the answer has begun. */
  signal: AbortSignal;
  /** For a route that cuts a text short, or answers with anything but JSON. */
  masker: Masker;
}

/** What a handler gives for each kind of answer in the table. */
type Given<Value> = Value extends string
  ? string | Uint8Array
  : Value extends Uint8Array
    ? ReadableStream<Uint8Array>
    : Value;

export type Handler<R extends Route> = (
  request: RouteRequest<R>,
) => Given<Answer<R>> | Promise<Given<Answer<R>>>;

export type Handlers = { [R in Route]?: Handler<R> };
