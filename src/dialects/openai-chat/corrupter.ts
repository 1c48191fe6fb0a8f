import { asObject, asString, type JsonObject } from '../../util/json';
import { REPEATS, repeatIn, type Corrupter, type Corruption, type ToolUse } from '../corruption';
import { objectsOf } from '../fields';

function repeatReasoning(said: JsonObject, times: number): void {
  repeatIn(said, 'reasoning_content', times);
  repeatIn(said, 'reasoning', times);
}

function useOf(call: JsonObject): ToolUse {
  const { name, arguments: given } = asObject(call.function) ?? {};
  return { name: asString(name) ?? '', arguments: asString(given) ?? '' };
}

/** Spoils a choice whose tool calls are whole. `said` is its message or its last delta. */
function finish(
  choice: JsonObject,
  said: JsonObject,
  { text, tool, isCutShort }: Corruption,
): void {
  const calls = objectsOf(said.tool_calls);
  if (text !== undefined) {
    Object.assign(said, { content: text, tool_calls: undefined, refusal: undefined });
    choice.finish_reason = 'stop';
  } else if (tool && calls.length > 0) {
    said.tool_calls = calls.map((call) => ({ ...call, function: { ...tool(useOf(call)) } }));
    if (isCutShort) choice.finish_reason = 'length';
  }
}

function whole(completion: JsonObject, corruption: Corruption): JsonObject {
  for (const choice of objectsOf(completion.choices)) {
    const message = asObject(choice.message) ?? {};
    if (corruption.repeatsReasoning) repeatReasoning(message, REPEATS.whole);
    finish(choice, message, corruption);
  }
  return completion;
}

/** Even a name may come in pieces. */
function addPiece(calls: JsonObject[], piece: JsonObject): void {
  const call = calls.findLast(
    ({ index, id }) => index === piece.index && (!piece.id || piece.id === id),
  );
  if (!call) {
    calls.push(piece);
    return;
  }
  const [before, added] = [useOf(call), useOf(piece)];
  call.function = { name: before.name + added.name, arguments: before.arguments + added.arguments };
}

function stream(corruption: Corruption) {
  /** The tool calls of each choice, which are collected until it finishes. */
  const held = new Map<unknown, JsonObject[]>();

  function spoil(choice: JsonObject): void {
    const delta = (choice.delta = asObject(choice.delta) ?? {});
    if (corruption.repeatsReasoning) {
      repeatReasoning(delta, REPEATS.delta);
      return;
    }
    const calls = held.get(choice.index) ?? [];
    held.set(choice.index, calls);
    for (const piece of objectsOf(delta.tool_calls)) addPiece(calls, piece);
    delta.tool_calls = choice.finish_reason && calls.length > 0 ? calls.splice(0) : undefined;
    if (corruption.text !== undefined)
      Object.assign(delta, { content: undefined, refusal: undefined });
    if (choice.finish_reason) finish(choice, delta, corruption);
  }

  return (chunk: JsonObject): JsonObject[] => {
    objectsOf(chunk.choices).forEach(spoil);
    return [chunk];
  };
}

export const corrupter: Corrupter = { whole, stream };
