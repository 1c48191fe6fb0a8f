import type { Block, MediaBlock, ToolResultBlock, ToolUseBlock } from '../../model/message';
import { asObject, asString, type Json, type JsonObject } from '../../util/json';
import { textBlocks, unknownBlock } from '../blocks';
import { asText, listOf } from '../fields';

function media(type: MediaBlock['type'], block: JsonObject): Block[] {
  const source = asObject(block.source) ?? {};
  if (source.type === 'text') return textBlocks(source.data);
  if (source.type === 'content') return blocksOf(source.content);
  const mediaType = asString(source.media_type) ?? null;
  const reference = asString(source.url) ?? asString(source.file_id) ?? null;
  return [{ type, mediaType, data: asString(source.data) ?? null, reference }];
}

function toolUse(block: JsonObject): ToolUseBlock {
  const namespace = asString(block.server_name);
  return {
    type: 'tool-use',
    id: asText(block.id) ?? null,
    name: asString(block.name) ?? '',
    ...(namespace && { namespace }),
    input: block.input ?? {},
    runBy: block.type === 'tool_use' ? 'client' : 'server',
  };
}

function toolResult(block: JsonObject): ToolResultBlock {
  const outcome = asObject(block.content);
  const isErrorType = asString(outcome?.type)?.endsWith('_error') === true;
  return {
    type: 'tool-result',
    toolUseId: asString(block.tool_use_id) ?? null,
    content: blocksOf(block.content),
    isError: block.is_error === true || isErrorType || Boolean(outcome?.return_code),
  };
}

function convert(wire: Json): Block[] {
  if (typeof wire === 'string') return textBlocks(wire);
  const block = asObject(wire) ?? {};
  switch (block.type) {
    case 'text':
      return textBlocks(block.text);
    case 'thinking':
    case 'redacted_thinking':
      return [{ type: 'reasoning', text: asString(block.thinking) ?? '' }];
    case 'image':
    case 'document':
      return media(block.type, block);
    case 'tool_use':
    case 'server_tool_use':
    case 'mcp_tool_use':
      return [toolUse(block)];
    default:
      return [
        asString(block.type)?.endsWith('tool_result') ? toolResult(block) : unknownBlock(wire),
      ];
  }
}

/** Content is a string, a block or a list of blocks. */
export function blocksOf(content: Json | undefined): Block[] {
  return listOf(content).flatMap(convert);
}
