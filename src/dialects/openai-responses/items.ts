import type { Block, Message } from '../../model/message';
import { asArray, asObject, asString, type JsonObject } from '../../util/json';
import { unknownBlock } from '../blocks';
import { listOf } from '../fields';
import { contentBlocks, textsOf } from '../openai-parts';
import { roleOf } from '../prompt-parts';
import { toolCallBlocks, toolResultOf } from './tool-items';

/** Items of no known shape that the model writes; the others come from the client. */
const WRITTEN_BY_SERVER = new Set(['compaction', 'mcp_list_tools', 'mcp_approval_request']);

function asInjected(block: Block): Block {
  return block.type === 'text' ? { ...block, injected: true } : block;
}

/** Codex names the source of each part of a message: `user.text` is what the user typed. */
function messageBlocks(item: JsonObject): Block[] {
  const metadata = asObject(item.internal_chat_message_metadata_passthrough);
  const kinds = item.role === 'user' ? asArray(metadata?.content_item_kinds) : [];
  return listOf(item.content).flatMap((part, index) => {
    const [source] = (asString(kinds[index]) ?? 'user').split('.', 1);
    const blocks = contentBlocks([part]);
    return source === 'user' ? blocks : blocks.map(asInjected);
  });
}

/** A task or a result that one agent sends another. Its first block says who they are. */
function agentMessageBlocks({ author, recipient, content }: JsonObject): Block[] {
  const envelope = unknownBlock({ author, recipient }, 'agent_message');
  return [envelope, ...contentBlocks(content).map(asInjected)];
}

export function typeOf(item: JsonObject): string {
  return asString(item.type) ?? (item.role === undefined ? 'item_reference' : 'message');
}

export function readItem(item: JsonObject): Pick<Message, 'role' | 'blocks'> {
  const type = typeOf(item);
  if (type === 'message') return { role: roleOf(item.role), blocks: messageBlocks(item) };
  if (type === 'agent_message') return { role: 'user', blocks: agentMessageBlocks(item) };
  if (type === 'reasoning') {
    const text = [...textsOf(item.summary), ...textsOf(item.content)].join('\n\n');
    return { role: 'assistant', blocks: [{ type: 'reasoning', text }] };
  }
  if (type.endsWith('_call') || type === 'program') {
    return { role: 'assistant', blocks: toolCallBlocks(item, type) };
  }
  if (type.endsWith('_output')) {
    return {
      role: item.execution === 'server' ? 'assistant' : 'user',
      blocks: [toolResultOf(item)],
    };
  }
  const role = WRITTEN_BY_SERVER.has(type) ? 'assistant' : 'system';
  return { role, blocks: [unknownBlock(item, type)] };
}
