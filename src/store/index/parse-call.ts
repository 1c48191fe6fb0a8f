import { parsePrompt, parseReply, routeOf, type ResponseBytes, type Route } from '../../dialects';
import { asObject } from '../../model/json';
import type { Prompt, Reply } from '../../model/message';
import type { Price } from '../../model/usage';
import { upstreamUrlOf } from '../../model/wire';
import type { Pricer } from '../../pricing';
import type { ParsedCall } from '../../trace/digest-call';
import type { ParsedRequest } from '../../trace/digest-request';
import { outlinedReplyOf, requestOutlineOf } from '../figures-only/reading';
import type { StoredCall } from '../journal/reader';

const NOT_JSON = 'The request body is not a JSON object, so it is shown raw.';

const REPLAYED: Price = { basis: 'replay', totalUsd: 0, lines: [], notes: [] };

/** What a call is read against, beside its own bytes. */
export interface ParseContext {
  pricer: Pricer;
  /** The recorder's current run. */
  run: string;
}

export function routeOfCall({ request }: StoredCall): Route | null {
  return routeOf(request.transport === 'websocket' ? 'POST' : request.method, request.url);
}

export function promptOf(call: StoredCall): Prompt | null {
  if (call.request.figuresOnly) return null;
  const route = routeOfCall(call);
  const body = route && asObject(call.requestJson());
  return body ? parsePrompt(route.dialect, body, call.request.url) : null;
}

export function responseOf(call: StoredCall): ResponseBytes | null {
  if (!call.response) return null;
  const { transport } = call.request;
  const { status } = call.response;
  return { status, body: call.responseBody(), arrivals: call.arrivals(), transport };
}

export function replyOf(call: StoredCall, prompt = promptOf(call)): Reply | null {
  if (call.request.figuresOnly) return outlinedReplyOf(call);
  const route = routeOfCall(call);
  const response = route && responseOf(call);
  return response
    ? parseReply(route.dialect, response, { prompt, subscription: call.subscription })
    : null;
}

export function isReplayed({ request }: StoredCall): boolean {
  return request.marks?.some(({ rule }) => rule === 'replay') ?? false;
}

export type StoredRequest = ParsedRequest & { wire: StoredCall };

export function parseRequest(call: StoredCall): StoredRequest {
  return { wire: call, generation: routeOfCall(call)?.generation ?? false, prompt: promptOf(call) };
}

export function parseCall(
  { wire: call, generation, prompt }: StoredRequest,
  journalId: string,
  { pricer, run }: ParseContext,
): ParsedCall {
  const reply = replyOf(call, prompt);
  const priced = priceCall(call, prompt, generation ? reply : null, pricer);
  // A body that is still arriving cannot be read to its end, which is no problem yet.
  const replyProblems = generation && call.end?.ending === 'complete' ? reply?.problems : [];
  const isUnread = generation && !prompt && !call.request.figuresOnly;
  const requestProblems = isUnread && call.gaps.length === 0 ? [NOT_JSON] : [];
  return {
    wire: call,
    journalId,
    dialect: routeOfCall(call)?.dialect ?? null,
    reply,
    ...priced,
    contextWindow: priced.model
      ? pricer.contextWindow(priced.model, upstreamUrlOf(call.request))
      : null,
    interrupted: call.end === null && call.run !== run,
    lastByteMs: call.end?.atMs ?? call.arrivals().at(-1)?.atMs ?? 0,
    problems: [...call.gaps, ...requestProblems, ...(replyProblems ?? [])],
  };
}

/** A rule's choice of model and upstream counts as the request. */
function priceCall(call: StoredCall, prompt: Prompt | null, reply: Reply | null, pricer: Pricer) {
  const named = (prompt ?? requestOutlineOf(call))?.model ?? null;
  const asked = call.request.forwarded?.model ?? named;
  const metering = reply?.metering ?? null;
  if (isReplayed(call)) return { model: asked, price: metering ? REPLAYED : null };
  // A translated reply may carry the client's name for the model, which is not what answered.
  const answered = reply?.model === named ? null : (reply?.model ?? null);
  const url = upstreamUrlOf(call.request);
  return pricer.priceAnswer({ asked, answered, url, metering, at: call.startedAt });
}
