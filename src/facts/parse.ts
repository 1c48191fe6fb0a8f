import { parsePrompt, parseReply, routeOf, type ResponseBytes, type Route } from '../dialects';
import type { Prompt, Reply } from '../model/message';
import { upstreamUrlOf, type Arrival, type RequestHead, type WireCall } from '../model/wire';
import { asObject, tryParseJson, type Json } from '../util/json';
import type { Charge } from './facts';
import { outlinedReplyOf } from './outline';

const NOT_JSON = 'The request body is not a JSON object, so it is shown raw.';
const EARLY_COUNT = 'The transcript has the count of output tokens from before the reply ended.';

/** A call with its bodies, as a journal gives it. */
export interface RecordedCall extends WireCall {
  requestBody(): Buffer;
  requestJson(): Json | undefined;
  forwardedBody(): Buffer;
  responseBody(): Buffer;
  arrivals(): Arrival[];
}

export function routeOfRequest({ transport, method, url }: RequestHead): Route | null {
  return routeOf(transport === 'websocket' ? 'POST' : method, url);
}

/** `readBody` is called only where the request has a dialect. */
export function promptIn(head: RequestHead, readBody: () => Json | undefined): Prompt | null {
  const route = routeOfRequest(head);
  const body = route && asObject(readBody());
  return body ? parsePrompt(route.dialect, body, head.url) : null;
}

export function promptOf(call: RecordedCall): Prompt | null {
  return call.request.figuresOnly ? null : promptIn(call.request, () => call.requestJson());
}

/** The provider bills, and sees, what a rule made of the request. */
export function sentPromptOf(call: RecordedCall, prompt: Prompt): Prompt {
  const { forwarded } = call.request;
  const route = routeOfRequest(call.request);
  if (!route || !forwarded || call.gaps.length > 0) return prompt;
  const body = asObject(tryParseJson(call.forwardedBody().toString()));
  return body ? parsePrompt(route.dialect, body, forwarded.url) : prompt;
}

export function responseOf(call: RecordedCall): ResponseBytes | null {
  if (!call.response) return null;
  const { transport } = call.request;
  const { status } = call.response;
  return { status, body: call.responseBody(), arrivals: call.arrivals(), transport };
}

export function replyOf(call: RecordedCall, prompt = promptOf(call)): Reply | null {
  const reply = storedReplyOf(call, prompt);
  const { transcript } = call.request;
  if (!reply || !transcript) return reply;
  const { metering } = reply;
  const bound = transcript.isOutputPartial && { lowerBound: EARLY_COUNT };
  return { ...reply, metering: metering && { ...metering, ...bound }, firstContentMs: null };
}

function storedReplyOf(call: RecordedCall, prompt: Prompt | null): Reply | null {
  if (call.request.figuresOnly) return outlinedReplyOf(call);
  const route = routeOfRequest(call.request);
  const response = route && responseOf(call);
  const { subscription } = call;
  return response ? parseReply(route.dialect, response, { prompt, subscription }) : null;
}

export function isReplayed({ marks }: RequestHead): boolean {
  return marks?.some(({ rule }) => rule === 'replay') ?? false;
}

/** `named` is the client's choice of model. A rule's choice of model and upstream comes before it. */
export function chargeOf(head: RequestHead, named: string | null, reply: Reply | null): Charge {
  const [url = ''] = upstreamUrlOf(head).split('?', 1);
  const generated = routeOfRequest(head)?.generation ? reply : null;
  return {
    asked: head.forwarded?.model ?? named,
    // A translated reply may carry the client's name for the model, which is not what answered.
    answered: generated?.model === named ? null : (generated?.model ?? null),
    url,
    metering: generated?.metering ?? null,
    isReplayed: isReplayed(head),
  };
}

/** What the record lacks, and what of it could not be read, in words for the user. */
export function problemsOf(call: WireCall, prompt: Prompt | null, reply: Reply | null): string[] {
  if (!routeOfRequest(call.request)?.generation) return call.gaps;
  const isUnread = !prompt && !call.request.figuresOnly && call.gaps.length === 0;
  // A body that is still arriving cannot be read to its end, which is no problem yet.
  const ofReply = call.end?.ending === 'complete' ? reply?.problems : [];
  return [...call.gaps, ...(isUnread ? [NOT_JSON] : []), ...(ofReply ?? [])];
}
