import type { Block, ToolResultBlock, ToolUseBlock } from '../../model/message';
import { asObject, asString, type Json, type JsonObject } from '../../util/json';
import { parseArguments, textBlocks } from '../blocks';
import { asText, listOf, objectsOf, without } from '../fields';
import { contentBlocks } from '../openai-parts';

const CLIENT_TOOLS = new Set([
  'function',
  'custom',
  'custom_tool',
  'computer',
  'computer_use_preview',
  'local_shell',
  'shell',
  'apply_patch',
]);

/** The items that usually ask the client to run one of its own tools. */
export const CLIENT_CALL = /^(?:function|custom_tool)_call$/;

/** Who runs a tool, from its definition or from a call to it. */
export function runnerOf(wire: JsonObject): ToolUseBlock['runBy'] {
  if (wire.execution === 'client' || wire.execution === 'server') return wire.execution;
  const isHosted = asString(asObject(wire.environment)?.type)?.startsWith('container');
  const kind = (asString(wire.type) ?? 'function').replace(/_call$/, '');
  return CLIENT_TOOLS.has(kind) && !isHosted ? 'client' : 'server';
}

function idOf(item: JsonObject): string | null {
  return asText(item.call_id) ?? asText(item.id) ?? null;
}

function inputOf(item: JsonObject): Json {
  if (item.arguments !== undefined) return parseArguments(item.arguments);
  const bookkeeping = ['type', 'id', 'call_id', 'status', 'result', 'results', 'outputs', 'error'];
  return item.input ?? item.action ?? item.operation ?? without(item, ...bookkeeping);
}

function outputBlocks(output: Json | undefined): Block[] {
  return listOf(output).flatMap((part) => {
    const fields = asObject(part) ?? {};
    const printed = [fields.stdout, fields.stderr, fields.logs].filter(
      (text) => text !== undefined,
    );
    return printed.length > 0 ? printed.flatMap(textBlocks) : contentBlocks([part]);
  });
}

function hasFailed(item: JsonObject): boolean {
  const outcomes = objectsOf(item.output).map((part) => asObject(part.outcome));
  return (
    item.status === 'failed' ||
    Boolean(item.error) ||
    outcomes.some((outcome) => outcome?.type === 'timeout' || outcome?.exit_code)
  );
}

export function toolResultOf(item: JsonObject): ToolResultBlock {
  const error = asObject(item.error)?.message ?? item.error;
  const output = item.output ?? item.outputs ?? item.results ?? item.result ?? item.tools ?? error;
  const content = outputBlocks(output);
  return { type: 'tool-result', toolUseId: idOf(item), content, isError: hasFailed(item) };
}

function generatedImage(item: JsonObject, data: string): ToolResultBlock {
  const mediaType = `image/${asString(item.output_format) ?? 'png'}`;
  const content: Block[] = [{ type: 'image', mediaType, data, reference: null }];
  return { type: 'tool-result', toolUseId: idOf(item), content, isError: false };
}

/** The call of a hosted tool often holds its result as well. */
export function toolCallBlocks(item: JsonObject, type: string): Block[] {
  const use: ToolUseBlock = {
    type: 'tool-use',
    id: idOf(item),
    name: asText(item.name) ?? type.replace(/_call$/, ''),
    namespace: asText(item.namespace) ?? asText(item.server_label),
    input: inputOf(item),
    runBy: runnerOf(item),
  };
  const image = type === 'image_generation_call' ? asText(item.result) : undefined;
  if (image !== undefined) return [use, generatedImage(item, image)];
  const result = toolResultOf(item);
  const holdsResult = use.runBy === 'server' && (result.content.length > 0 || result.isError);
  return holdsResult ? [use, result] : [use];
}
