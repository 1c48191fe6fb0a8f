/** What HTTP, a proxy or tracing adds to a request, whoever sends it. */
const STANDARD =
  /^(host|connection|keep-alive|upgrade|te|expect|accept(-.+)?|content-.+|transfer-encoding|cache-control|pragma|priority|if-.+|range|date|user-agent|origin|(http-)?referer|sec-.+|via|forwarded|x-forwarded-.+|x-real-ip|traceparent|tracestate|baggage|sentry-trace|x-(client-)?request-id)$/;
/** What the agents and the SDKs in them send of their own accord, and our own. */
const OF_AGENTS =
  /^(x-)?(anthropic|claude|cc|openai|oai|chatgpt|codex|responsesapi|opencode|gemini|goog|vertex|amzn?|ms|copilot|stainless|tracepane)-|^(x-app|x-client-app|x-organization-uuid|x-server-timeout|x-title|x-initiator|originator|version|(session|conversation)_id)$/;

/** Whether a header, in lower case, is none that an agent sends unless its user adds it. */
export function isCustomHeader(name: string): boolean {
  return !STANDARD.test(name) && !OF_AGENTS.test(name);
}
