import { errorIn } from '../../../dialects/errors';
import { objectsOf } from '../../../dialects/fields';
import type { WireEvent } from '../../../dialects/writer';
import { asObject, asString, tryParseJson, type Json, type JsonObject } from '../../../util/json';
import { isStream, readWhole, type Answer } from '../../answer';
import { rewriteEvents, rewriteWhole } from '../../events';

// Some models take tools only in the Responses API. These functions put it behind the shapes of Chat
// Completions, so that there is one translation to and from Messages.

const MIN_OUTPUT_TOKENS = 16;
const REFUSED_FOR_REASONING = /reasoning[_.]effort|\/responses/;
const LAST_EVENTS: (Json | undefined)[] = ['response.completed', 'response.incomplete'];
const TEXT_DELTAS: (Json | undefined)[] = ['response.output_text.delta', 'response.refusal.delta'];

/** Reads an error, and gives it back with whether the Responses API would have taken the request. */
export async function checkRefusal(answer: Answer): Promise<[Answer, boolean]> {
  if (answer.status !== 400 && answer.status !== 404) return [answer, false];
  const body = await readWhole(answer.body);
  return [{ ...answer, body: [body] }, REFUSED_FOR_REASONING.test(body.toString())];
}

function inputPart({ type, text, image_url, file }: JsonObject): JsonObject {
  if (type === 'text') return { type: 'input_text', text };
  if (type === 'file') return { type: 'input_file', ...asObject(file) };
  return { type: 'input_image', image_url: asObject(image_url)?.url, detail: 'auto' };
}

function inputItems(message: JsonObject): JsonObject[] {
  const { role, content } = message;
  if (role === 'tool') {
    return [{ type: 'function_call_output', call_id: message.tool_call_id, output: content }];
  }
  const parts = Array.isArray(content) ? objectsOf(content).map(inputPart) : content;
  const calls = objectsOf(message.tool_calls).map((call) => {
    return { type: 'function_call', call_id: call.id, ...asObject(call.function) };
  });
  const said = parts ? [{ role, content: parts }] : [];
  return [...objectsOf(message.reasoning_items), ...said, ...calls];
}

export function toResponsesRequest(chat: JsonObject): JsonObject {
  const { model, stream, parallel_tool_calls, max_completion_tokens: limit } = chat;
  const forced = asObject(asObject(chat.tool_choice)?.function);
  const format = asObject(asObject(chat.response_format)?.json_schema);
  // Unlike Chat Completions, it would otherwise make every optional parameter a required one.
  const tools = objectsOf(chat.tools).map((tool) => {
    return { type: 'function', ...asObject(tool.function), strict: false };
  });
  return {
    model,
    stream,
    input: objectsOf(chat.messages).flatMap(inputItems),
    tools,
    tool_choice: forced ? { type: 'function', ...forced } : chat.tool_choice,
    parallel_tool_calls,
    max_output_tokens: typeof limit === 'number' ? Math.max(limit, MIN_OUTPUT_TOKENS) : undefined,
    text: format && { format: { type: 'json_schema', ...format, strict: false } },
    store: false,
    include: ['reasoning.encrypted_content'],
  };
}

/** The tool calls and reasoning of finished items, as the fields of a message. */
function unspoken(items: JsonObject[]): JsonObject {
  const calls = items.filter(({ type }) => type === 'function_call');
  return {
    tool_calls: calls.map(({ call_id: id, name, arguments: input }) => {
      return { id, type: 'function', function: { name, arguments: input } };
    }),
    reasoning_items: items.filter((item) => item.type === 'reasoning' && item.encrypted_content),
  };
}

function finishReason({ status, incomplete_details: details }: JsonObject): string {
  if (status !== 'incomplete') return 'stop';
  return asObject(details)?.reason === 'content_filter' ? 'content_filter' : 'length';
}

function completion(response: JsonObject, choice: JsonObject): JsonObject {
  const { id, model, service_tier } = response;
  const wire = asObject(response.usage);
  const usage = wire && {
    ...wire,
    prompt_tokens: wire.input_tokens,
    prompt_tokens_details: wire.input_tokens_details,
    completion_tokens: wire.output_tokens,
    completion_tokens_details: wire.output_tokens_details,
  };
  return { id, model, service_tier, usage, choices: [choice] };
}

function chunkOf(event: JsonObject): JsonObject {
  if (errorIn(event)) return event;
  const response = asObject(event.response) ?? {};
  if (LAST_EVENTS.includes(event.type)) {
    return completion(response, { delta: {}, finish_reason: finishReason(response) });
  }
  if (TEXT_DELTAS.includes(event.type)) return completion({}, { delta: { content: event.delta } });
  const finished = event.type === 'response.output_item.done' ? asObject(event.item) : undefined;
  return completion(response, { delta: finished ? unspoken([finished]) : {} });
}

function wholeCompletion(text: string): string {
  const response = asObject(tryParseJson(text));
  if (!response || errorIn(response) || !Array.isArray(response.output)) return text;
  const items = objectsOf(response.output);
  const parts = items.flatMap(({ type, content }) =>
    type === 'message' ? objectsOf(content) : [],
  );
  const content = parts.map((part) => asString(part.text ?? part.refusal)).join('');
  const message = { role: 'assistant', content, ...unspoken(items) };
  return JSON.stringify(completion(response, { message, finish_reason: finishReason(response) }));
}

/** A decoded answer of the Responses API, as Chat Completions would have given it. */
export function asChatAnswer(answer: Answer, wantsStream: boolean): Answer {
  if (answer.status !== 200) return answer;
  const event = ({ data }: WireEvent): WireEvent[] => {
    const fields = asObject(tryParseJson(data));
    return fields ? [{ data: JSON.stringify(chunkOf(fields)) }] : [];
  };
  const body = isStream(answer, wantsStream)
    ? rewriteEvents(answer.body, { event })
    : rewriteWhole(answer.body, wholeCompletion);
  return { ...answer, body };
}
