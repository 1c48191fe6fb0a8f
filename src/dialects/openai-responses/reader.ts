import type { ToolDefinition } from '../../model/message';
import { asObject, asString, type Json, type JsonObject } from '../../util/json';
import type { ReplyContent, ReplyReader } from '../dialect';
import { asText, objectsOf, overlay } from '../fields';
import { readItem, typeOf } from './items';
import { CLIENT_CALL } from './tool-items';
import { meteringOf } from './usage';

const LAST_EVENT = /^response\.(?:completed|incomplete|failed|cancelled|done)$/;

/** For each kind of delta: the item that it belongs to, and the field that it fills. */
const DELTAS = new Map<Json | undefined, { type: string; field: string }>([
  ['response.output_text.delta', { type: 'message', field: 'content' }],
  ['response.refusal.delta', { type: 'message', field: 'content' }],
  ['response.reasoning_text.delta', { type: 'reasoning', field: 'content' }],
  ['response.reasoning_summary_text.delta', { type: 'reasoning', field: 'summary' }],
  ['response.function_call_arguments.delta', { type: 'function_call', field: 'arguments' }],
  ['response.custom_tool_call_input.delta', { type: 'custom_tool_call', field: 'input' }],
  ['response.mcp_call_arguments.delta', { type: 'mcp_call', field: 'arguments' }],
  ['response.code_interpreter_call_code.delta', { type: 'code_interpreter_call', field: 'code' }],
]);

function placeOf(event: JsonObject): Json | undefined {
  return event.output_index ?? event.item_id ?? asObject(event.item)?.id;
}

/** A compaction's output repeats the user's messages, which the model did not write. */
function isGenerated(item: JsonObject): boolean {
  return typeOf(item) !== 'message' || (item.role ?? 'assistant') === 'assistant';
}

export class ResponseReader implements ReplyReader {
  private response: JsonObject = {};
  private readonly streamed: { item: JsonObject }[] = [];
  private readonly open = new Map<Json | undefined, { item: JsonObject }>();
  private latestPlace: Json | undefined;
  private finished = false;

  constructor(private readonly declared?: readonly ToolDefinition[]) {}

  read(event: JsonObject): boolean {
    const item = asObject(event.item);
    if (item) return this.readItemEvent(event, item);
    if (event.delta !== undefined) return this.readDelta(event);

    const isWholeBody = Array.isArray(event.output);
    const response = isWholeBody ? event : asObject(event.response);
    this.response = overlay(this.response, response);
    this.finished ||= isWholeBody || LAST_EVENT.test(asString(event.type) ?? '');
    return objectsOf(response?.output).length > 0;
  }

  content(): ReplyContent {
    const { id, model, status, incomplete_details: details, output } = this.response;
    // The ChatGPT backend ends with an empty `output`, having sent each item already.
    const final = this.finished ? objectsOf(output) : [];
    const streamed = this.streamed.map(({ item }) => item);
    const items = (final.length >= streamed.length ? final : streamed)
      .filter(isGenerated)
      .map((item) => (this.ranOnServer(item) ? { ...item, execution: 'server' } : item));
    const stopReason = asText(asObject(details)?.reason) ?? asText(status);
    return {
      id: asText(id) ?? null,
      model: asText(model) ?? null,
      blocks: items.flatMap((item) => readItem(item).blocks),
      stopReason: this.finished ? (stopReason ?? null) : null,
      metering: meteringOf(this.response, items),
      finished: this.finished,
    };
  }

  /** xAI reports the tools that it ran itself as calls to tools that the request never declared. */
  private ranOnServer({ type, name }: JsonObject): boolean {
    const { declared } = this;
    if (!declared || !CLIENT_CALL.test(asString(type) ?? '')) return false;
    if (declared.some((tool) => tool.runBy === 'client' && tool.name === name)) return false;
    const ranAny = Boolean(asObject(this.response.usage)?.num_server_side_tools_used);
    return ranAny || declared.some((tool) => tool.name === 'x_search');
  }

  private slotAt(place: Json | undefined, opening: JsonObject): { item: JsonObject } {
    let slot = this.open.get(place) ?? this.open.get(undefined);
    if (!slot) {
      slot = { item: opening };
      this.open.set(place, slot);
      this.streamed.push(slot);
      this.latestPlace = place;
    }
    return slot;
  }

  private readItemEvent(event: JsonObject, item: JsonObject): boolean {
    this.slotAt(placeOf(event), item).item = item;
    if (event.type !== 'response.output_item.done') return typeOf(item).endsWith('_call');
    this.open.delete(placeOf(event));
    this.open.delete(undefined);
    return item.type !== 'mcp_list_tools';
  }

  private readDelta(event: JsonObject): boolean {
    const delta = asText(event.delta);
    const target = DELTAS.get(event.type);
    if (delta === undefined || !target) return delta !== undefined;
    const place = placeOf(event) ?? this.latestPlace;
    const { item } = this.slotAt(place, { type: target.type, role: 'assistant' });
    item[target.field] = (asString(item[target.field]) ?? '') + delta;
    return true;
  }
}
