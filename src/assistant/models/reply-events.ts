import { createParser } from 'eventsource-parser';
import { errorIn } from '../../dialects/errors';
import type { ChatEvent } from '../../model/assistant';
import { textOf } from '../../model/message';
import { asObject, tryParseJson, type JsonObject } from '../../util/json';
import { WIRES, type WireName } from './wires';

const OUT_OF_TOKENS = ['max_tokens', 'length'];

async function* eventData(body: AsyncIterable<Uint8Array>): AsyncIterable<string> {
  const decoder = new TextDecoder();
  const arrived: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => arrived.push(data) });
  for await (const chunk of body) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* arrived.splice(0);
  }
  // Some servers leave out the blank line after their last event.
  parser.feed('\n\n');
  yield* arrived;
}

/** A reply's text as it comes, then its tool calls. Throws, after the text, if it is not whole. */
export async function* replyEvents(
  wire: WireName,
  body: AsyncIterable<Uint8Array>,
): AsyncIterable<ChatEvent> {
  const reader = WIRES[wire].dialect.createReader();
  const events: JsonObject[] = [];
  let text = '';
  let sawEnd = false;
  for await (const data of eventData(body)) {
    sawEnd ||= data.trim() === '[DONE]';
    const event = asObject(tryParseJson(data)) ?? {};
    const error = errorIn(event);
    if (error) throw new Error(error.message);
    // A reader writes into the events that it is given.
    events.push(structuredClone(event));
    reader.read(event);
    const added = textOf(reader.content().blocks).slice(text.length);
    if (added) yield { type: 'text', text: added };
    text += added;
  }

  const { finished, stopReason, blocks } = reader.content();
  const toolCalls = blocks
    .filter((block) => block.type === 'tool-use')
    .map(({ id, name, input }, index) => ({ id: id ?? `call_${index}`, name, input }));
  if (OUT_OF_TOKENS.includes(stopReason ?? '')) throw new Error("The model's output limit cut it.");
  if (text === '' && toolCalls.length === 0) {
    throw new Error('The server streamed no text. Check the base URL and the model.');
  }
  if (!finished && !sawEnd) throw new Error('The answer broke off.');
  if (toolCalls.length === 0) return;
  yield {
    type: 'tool-calls',
    toolCalls,
    original: WIRES[wire].original({ events, text, toolCalls }),
  };
}
