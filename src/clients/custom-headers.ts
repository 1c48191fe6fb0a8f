import { CLIENTS } from '.';

/** What HTTP, a proxy or tracing adds to a request, whoever sends it. */
const STANDARD_HEADER =
  /^(host|connection|keep-alive|upgrade|te|expect|accept(-.+)?|content-.+|transfer-encoding|cache-control|pragma|priority|if-.+|range|date|user-agent|origin|(http-)?referer|sec-.+|via|forwarded|x-forwarded-.+|x-real-ip|traceparent|tracestate|baggage|sentry-trace|x-(client-)?request-id)$/;
/** What the providers' SDKs send of their own accord, and our own. */
const SDK_HEADER =
  /^(x-)?(anthropic|openai|oai|chatgpt|gemini|goog|vertex|amzn?|ms|copilot|stainless|tracepane)-|^(x-server-timeout|x-title|x-initiator)$/;

/** Whether a header, in lower case, is none that an agent sends unless its user adds it. */
export function isCustomHeader(name: string): boolean {
  if (STANDARD_HEADER.test(name) || SDK_HEADER.test(name)) return false;
  return !CLIENTS.some(({ ownHeaders }) => ownHeaders?.test(name));
}
