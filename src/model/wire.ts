import type { Checkout } from './checkout';
import type { RuleMark } from './rules';
import type { TranscriptNote } from './transcript';
import type { EpochMs, Ms } from './units';

/** The path segment of a base URL that says whose upstream a request is for. */
export type Provider = 'anthropic' | 'openai' | 'gemini';

/** The name of a folder in `src/dialects`, such as `anthropic` or `openai-chat`. */
export type DialectName = string;

/** Headers in wire order, with their own letter case and repeats. */
export type HeaderList = readonly (readonly [name: string, value: string])[];

/** The first value of a header. `name` must be lower case. */
export function headerValue(headers: HeaderList, name: string): string | undefined {
  const found = headers.find(([key]) => key.length === name.length && key.toLowerCase() === name);
  return found?.[1];
}

/** The window or launch that a call came from, as it was then. */
export interface CallOrigin {
  id: string;
  kind: 'window' | 'launch';
  /** The workspace folder, or the directory of a launch outside the editor. */
  workspace: string | null;
}

/** What went upstream in place of the request that the client sent. */
export interface ForwardedHead {
  url: string;
  headers: HeaderList;
  model: string | null;
}

/** A request as its client sent it, and where it was bound. */
export interface RequestHead {
  method: string;
  /** The upstream's full URL, query included. */
  url: string;
  provider: Provider;
  headers: HeaderList;
  /** Over a WebSocket the request is one frame, and the response is its frames, one a line. */
  transport: 'http' | 'websocket';
  origin: CallOrigin | null;
  /** Set by the recorder for a model call that was made in a repository. */
  checkout?: Checkout;
  /** Set by the recorder where it stored outlines, with no text, in place of the bodies. */
  figuresOnly?: boolean;
  /** Set where the call was read from a transcript. It then has no headers, and its URL is a stand-in. */
  transcript?: TranscriptNote;
  marks?: RuleMark[];
  /** Set where a rule changed the request. */
  forwarded?: ForwardedHead;
}

export interface ResponseHead {
  status: number;
  headers: HeaderList;
  /** Since the start of the call. */
  atMs: Ms;
  /** Those that came after the request was sent. */
  marks?: RuleMark[];
}

/** How the transfer ended. Whether the call succeeded also depends on the status and the body. */
export type Ending = 'complete' | 'unreachable' | 'aborted' | 'reset';

export interface CallEnd {
  ending: Ending;
  atMs: Ms;
  cause?: string;
}

/** The first `bytes` of the decoded response had arrived by `atMs`. */
export interface Arrival {
  bytes: number;
  atMs: Ms;
}

/** A call's wire facts, without its bodies. */
export interface WireCall {
  id: string;
  startedAt: EpochMs;
  /** Names the recorder that saw it: a call of an earlier run that has no end was interrupted. */
  run: string;
  request: RequestHead;
  /** Told from the credentials before they are masked. */
  subscription: boolean;
  response: ResponseHead | null;
  end: CallEnd | null;
  requestBytes: number;
  responseBytes: number;
  /** What the record lacks and why, in words for the user: a limit, a bad encoding, damage. */
  gaps: string[];
}

export function marksOf({ request, response }: WireCall): RuleMark[] {
  return [...(request.marks ?? []), ...(response?.marks ?? [])];
}

/** Where a call really went. */
export function upstreamUrlOf(request: RequestHead): string {
  return request.forwarded?.url ?? request.url;
}
