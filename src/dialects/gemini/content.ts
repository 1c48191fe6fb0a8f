import type { Block, MediaBlock, ToolResultBlock, ToolUseBlock } from '../../model/message';
import { asObject, asString, type Json, type JsonObject } from '../../util/json';
import { textBlocks, unknownBlock } from '../blocks';
import { asText, listOf, without } from '../fields';

const CODE_EXECUTION = 'code_execution';

/** Requests may spell any field in snake case. */
export function camelCased(value: Json | undefined): JsonObject {
  const toCamel = (key: string) => key.replace(/_[a-z]/g, (pair) => pair.slice(1).toUpperCase());
  const entries = Object.entries(asObject(value) ?? {});
  return Object.fromEntries(entries.map(([key, field]) => [toCamel(key), field]));
}

function media(source: JsonObject): MediaBlock {
  const mediaType = asString(source.mimeType) ?? null;
  return {
    type: mediaType?.startsWith('image/') ? 'image' : 'document',
    mediaType,
    data: asString(source.data) ?? null,
    reference: asString(source.fileUri) ?? null,
  };
}

function toolUse(call: JsonObject, runBy: ToolUseBlock['runBy']): ToolUseBlock {
  const name = asText(call.name) ?? asText(call.toolType)?.toLowerCase() ?? '';
  return { type: 'tool-use', id: asText(call.id) ?? null, name, input: call.args ?? {}, runBy };
}

/** A response is any object; by convention it is `{output}` or `{error}`. */
function responseText(response: Json | undefined): string | undefined {
  const values = Object.values(asObject(response) ?? {});
  return (values.length === 1 ? asString(values[0]) : undefined) ?? JSON.stringify(response);
}

function toolResult({ id, name, response, parts }: JsonObject): ToolResultBlock {
  return {
    type: 'tool-result',
    toolUseId: asText(id) ?? null,
    name: asText(name),
    content: [...textBlocks(responseText(response)), ...blocksOf(parts)],
    isError: Boolean(asObject(response)?.error),
  };
}

function codeRun(code: JsonObject): ToolUseBlock {
  return toolUse({ id: code.id, name: CODE_EXECUTION, args: without(code, 'id') }, 'server');
}

function codeResult({ id, output, outcome }: JsonObject): ToolResultBlock {
  const result = toolResult({ id, name: CODE_EXECUTION, response: { output: output ?? '' } });
  return { ...result, isError: (outcome ?? 'OUTCOME_OK') !== 'OUTCOME_OK' };
}

/** A part has no type: the field that it holds says what it is. */
const PARTS = new Map<string, (value: JsonObject) => Block>([
  ['inlineData', media],
  ['fileData', media],
  ['functionCall', (call) => toolUse(call, 'client')],
  ['toolCall', (call) => toolUse(call, 'server')],
  ['functionResponse', toolResult],
  ['toolResponse', toolResult],
  ['executableCode', codeRun],
  ['codeExecutionResult', codeResult],
]);

function convert(wire: Json): Block[] {
  if (typeof wire === 'string') return textBlocks(wire);
  const part = without(camelCased(wire), 'thoughtSignature');
  for (const [field, read] of PARTS) {
    if (asObject(part[field])) return [read(camelCased(part[field]))];
  }
  if (part.thought === true) return [{ type: 'reasoning', text: asString(part.text) ?? '' }];
  if (typeof part.text === 'string') return textBlocks(part.text);
  const [field] = Object.keys(part);
  return field === undefined ? [] : [unknownBlock(part, field)];
}

export function blocksOf(parts: Json | undefined): Block[] {
  return listOf(parts).flatMap(convert);
}
