import type { Block, ToolUseBlock } from '../../model/message';
import { asNumber, asObject, asString, type JsonObject } from '../../util/json';
import { parseArguments, textBlocks } from '../blocks';
import { asText, objectsOf } from '../fields';
import { contentBlocks } from '../openai-parts';

/** Vendors name the field differently, and some send the same text under two of the names. */
function reasoningBlocks(message: JsonObject): Block[] {
  const details = objectsOf(message.reasoning_details);
  const detailed = details.map((detail) => asText(detail.text) ?? asText(detail.summary) ?? '');
  const text = asText(message.reasoning_content) ?? asText(message.reasoning) ?? detailed.join('');
  return text === '' ? [] : [{ type: 'reasoning', text }];
}

/** What a message or a delta says, apart from its tool calls. */
export function spokenBlocks(message: JsonObject): Block[] {
  return [
    ...reasoningBlocks(message),
    ...contentBlocks(message.content),
    ...textBlocks(message.refusal),
    ...textBlocks(asObject(message.audio)?.transcript),
  ];
}

/** A tool call, or the piece of one that a delta holds. */
export interface CallPiece {
  index: number | undefined;
  id: string | undefined;
  name: string | undefined;
  input: string;
  isFreeForm: boolean;
}

function pieceOf(call: JsonObject): CallPiece {
  const custom = call.type === 'function' ? undefined : asObject(call.custom);
  const target = custom ?? asObject(call.function) ?? {};
  const input = target.arguments ?? target.input ?? '';
  return {
    index: asNumber(call.index),
    id: asText(call.id),
    name: asText(target.name),
    input: asString(input) ?? JSON.stringify(input),
    isFreeForm: custom !== undefined,
  };
}

export function callPiecesOf(message: JsonObject): CallPiece[] {
  const calls = [...objectsOf(message.tool_calls), { function: message.function_call }];
  return calls.map(pieceOf).filter((piece) => piece.id ?? piece.name ?? piece.input);
}

export function toolUseOf({ id, name, input, isFreeForm }: CallPiece): ToolUseBlock {
  return {
    type: 'tool-use',
    id: id ?? null,
    name: name ?? '',
    input: isFreeForm ? input : parseArguments(input),
    runBy: 'client',
  };
}

export function blocksOf(message: JsonObject): Block[] {
  if (message.role !== 'tool' && message.role !== 'function') {
    return [...spokenBlocks(message), ...callPiecesOf(message).map(toolUseOf)];
  }
  const toolUseId = asText(message.tool_call_id) ?? null;
  const content = contentBlocks(message.content);
  const isError = message.is_error === true;
  return [{ type: 'tool-result', toolUseId, name: asText(message.name), content, isError }];
}
