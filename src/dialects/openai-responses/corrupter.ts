import { asObject, asString, type JsonObject } from '../../util/json';
import { Renumbering, REPEATS, repeatIn, type Corrupter, type Corruption } from '../corruption';
import { objectsOf } from '../fields';
import { itemEvents, TOOL_CALLS } from './writer';

const LAST_EVENTS: unknown[] = ['response.completed', 'response.incomplete'];
const REASONING_DELTA = /^response\.reasoning(_summary)?_text\.delta$/;

function isReplaced({ type }: JsonObject, { text }: Corruption): boolean {
  const isClientsTool = /^(function|custom_tool|(local_)?shell|apply_patch|computer)_call$/;
  return text !== undefined && (type === 'message' || isClientsTool.test(asString(type) ?? ''));
}

function spoiledItem(item: JsonObject, { tool, isCutShort }: Corruption): JsonObject {
  const field = TOOL_CALLS.get(item.type)?.field;
  if (!tool || field === undefined) return item;
  const use = tool({ name: asString(item.name) ?? '', arguments: asString(item[field]) ?? '' });
  return {
    ...item,
    name: use.name,
    [field]: use.arguments,
    ...(isCutShort && { status: 'incomplete' }),
  };
}

function messageItem(response: JsonObject, text: string): JsonObject {
  const id = `msg_${asString(response.id) ?? 'fault'}`;
  const content = [{ type: 'output_text', text, annotations: [] }];
  return { type: 'message', id, role: 'assistant', status: 'completed', content };
}

function spoiledResponse(
  response: JsonObject,
  corruption: Corruption,
  hadTool: boolean,
): JsonObject {
  const kept = objectsOf(response.output).filter((item) => !isReplaced(item, corruption));
  const output = kept.map((item) => spoiledItem(item, corruption));
  if (corruption.text) output.push(messageItem(response, corruption.text));
  const cut = { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } };
  return { ...response, output, ...(corruption.isCutShort && hadTool && cut) };
}

function whole(response: JsonObject, corruption: Corruption): JsonObject {
  const items = objectsOf(response.output);
  if (corruption.repeatsReasoning) {
    const thoughts = items.filter(({ type }) => type === 'reasoning');
    const parts = thoughts.flatMap(({ summary, content }) => [summary, content].flatMap(objectsOf));
    for (const part of parts) repeatIn(part, 'text', REPEATS.whole);
  }
  return spoiledResponse(
    response,
    corruption,
    items.some(({ type }) => TOOL_CALLS.has(type)),
  );
}

function stream(corruption: Corruption) {
  const indexes = new Renumbering();
  /** The tool calls, whose events are made anew from the finished item. */
  const held = new Set<number>();
  let sequence = 0;

  function itemEvent(event: JsonObject): JsonObject[] {
    const item = asObject(event.item);
    if (item && isReplaced(item, corruption)) return [];
    const index = indexes.of(event.output_index) ?? (item && indexes.keep(event.output_index));
    if (index === undefined) return [];
    if (corruption.tool && TOOL_CALLS.has(item?.type)) held.add(index);
    if (corruption.repeatsReasoning && REASONING_DELTA.test(asString(event.type) ?? '')) {
      repeatIn(event, 'delta', REPEATS.delta);
    }
    if (!held.has(index)) return [{ ...event, output_index: index }];
    const isDone = item && event.type === 'response.output_item.done';
    return isDone ? itemEvents(spoiledItem(item, corruption), index) : [];
  }

  function lastEvents(event: JsonObject): JsonObject[] {
    const { text } = corruption;
    const response = spoiledResponse(asObject(event.response) ?? {}, corruption, held.size > 0);
    const type = response.status === 'incomplete' ? 'response.incomplete' : event.type;
    return [
      ...(text ? itemEvents(messageItem(response, text), indexes.keep('text')) : []),
      { ...event, type, response },
    ];
  }

  function spoil(event: JsonObject): JsonObject[] {
    if (event.output_index !== undefined) return itemEvent(event);
    return LAST_EVENTS.includes(event.type) ? lastEvents(event) : [event];
  }

  return (event: JsonObject) =>
    spoil(event).map((each) => ({ ...each, sequence_number: sequence++ }));
}

export const corrupter: Corrupter = { whole, stream };
