import { asObject, asString, tryParseJson, type JsonObject } from '../../util/json';
import { Renumbering, REPEATS, repeatIn, type Corrupter, type Corruption } from '../corruption';
import { objectsOf } from '../fields';
import { atOnce } from '../writer';
import { MessageStream } from './writer';

function isReplaced({ type }: JsonObject, { text }: Corruption): boolean {
  return text !== undefined && (type === 'text' || type === 'tool_use');
}

function restate(stop: JsonObject, corruption: Corruption, hadTool: boolean): void {
  const reason = corruption.isCutShort && hadTool ? 'max_tokens' : undefined;
  const stop_reason = corruption.text === undefined ? reason : 'end_turn';
  if (stop_reason) Object.assign(stop, { stop_reason, stop_sequence: null });
}

function whole(message: JsonObject, corruption: Corruption): JsonObject {
  const { text, tool, repeatsReasoning } = corruption;
  const content = objectsOf(message.content).filter((block) => !isReplaced(block, corruption));
  const toolUses = content.filter(({ type }) => type === 'tool_use');
  for (const block of toolUses) {
    const use = tool?.({
      name: asString(block.name) ?? '',
      arguments: JSON.stringify(block.input),
    });
    if (use)
      Object.assign(block, { name: use.name, input: tryParseJson(use.arguments) ?? use.arguments });
  }
  if (repeatsReasoning) for (const block of content) repeatIn(block, 'thinking', REPEATS.whole);
  if (text) content.push({ type: 'text', text });
  restate(message, corruption, toolUses.length > 0);
  return { ...message, content };
}

function blockEvents(index: number, block: JsonObject): JsonObject[] {
  return new MessageStream(atOnce, index).block(block);
}

function stream(corruption: Corruption) {
  const { text, tool, repeatsReasoning } = corruption;
  const indexes = new Renumbering();
  /** Tool calls, which are collected until they are whole. */
  const held = new Map<number, { block: JsonObject; json: string }>();

  function blockEvent(event: JsonObject): JsonObject[] {
    const started = asObject(event.content_block);
    const delta = asObject(event.delta);
    if (started && isReplaced(started, corruption)) return [];
    const index = started ? indexes.keep(event.index) : indexes.of(event.index);
    if (index === undefined) return [];
    if (tool && started?.type === 'tool_use') held.set(index, { block: started, json: '' });
    if (repeatsReasoning) repeatIn(delta, 'thinking', REPEATS.delta);

    const call = held.get(index);
    if (!call || !tool) return [{ ...event, index }];
    call.json += asString(delta?.partial_json) ?? '';
    if (event.type !== 'content_block_stop') return [];
    const use = tool({ name: asString(call.block.name) ?? '', arguments: call.json });
    return blockEvents(index, { ...call.block, name: use.name, input: use.arguments });
  }

  return (event: JsonObject): JsonObject[] => {
    if (asString(event.type)?.startsWith('content_block_')) return blockEvent(event);
    if (event.type !== 'message_delta') return [event];
    restate(asObject(event.delta) ?? {}, corruption, held.size > 0);
    if (!text) return [event];
    return [...blockEvents(indexes.keep('text'), { type: 'text', text }), event];
  };
}

export const corrupter: Corrupter = { whole, stream };
