import { randomUUID } from 'node:crypto';
import { errorBody } from '../../../dialects/anthropic/writer';
import type { ReplyContent } from '../../../dialects/dialect';
import type { ReplyError, ToolUseBlock } from '../../../model/message';
import { asObject, type JsonObject } from '../../../util/json';

/** What the translation of a reply must know of its request. */
export interface Translation {
  host: string;
  model: string;
  toolNames: Map<string, string>;
  wantsStream: boolean;
}

function newId(prefix: string): string {
  return prefix + randomUUID().replaceAll('-', '');
}

export function messageId(id: string | null | undefined): string {
  return id || newId('msg_');
}

/** Arguments that are no object go under `raw`, so that the tool refuses them and the model retries. */
export function toolUsesOf({ blocks, stopReason }: ReplyContent, { toolNames }: Translation) {
  const isWhole = ({ input }: ToolUseBlock) => stopReason !== 'length' || asObject(input);
  return blocks
    .filter((block) => block.type === 'tool-use')
    .filter(isWhole)
    .map(({ id, name, input }) => ({
      type: 'tool_use',
      id: id ?? newId('toolu_'),
      name: toolNames.get(name) ?? name,
      input: asObject(input) ?? (input ? { raw: input } : {}),
    }));
}

/** Some hosts finish with `stop` after a tool call, so the content decides. */
export function stopReasonOf({ stopReason, blocks }: ReplyContent): string {
  if (stopReason === 'length') return 'max_tokens';
  if (stopReason === 'content_filter') return 'refusal';
  return blocks.some(({ type }) => type === 'tool-use') ? 'tool_use' : 'end_turn';
}

export function errorOf(status: number, error: ReplyError, { host }: Translation): JsonObject {
  // Claude Code compacts the conversation when it reads these words.
  const cause = error.type === 'context_length_exceeded' ? 'prompt is too long: ' : '';
  const advice = status === 401 ? ' Its key is set in rules.upstreams.' : '';
  return errorBody(status, `${cause}${host} answered: ${error.message}${advice}`);
}
