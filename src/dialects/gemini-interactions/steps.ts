import type { Block, Message } from '../../model/message';
import { asObject, asString, type Json, type JsonObject } from '../../util/json';
import { parseArguments, textBlocks, unknownBlock } from '../blocks';
import { asText, listOf } from '../fields';
import { textsOf } from '../openai-parts';
import { roleOf } from '../prompt-parts';

const MEDIA_TYPES = new Set(['image', 'audio', 'video', 'document']);

function resultBlocks(result: Json | undefined): Block[] {
  return listOf(result).flatMap((part) => {
    const isContent = typeof part === 'string' || asObject(part)?.type !== undefined;
    return isContent ? blocksOf(part) : textBlocks(JSON.stringify(part));
  });
}

function toolBlock(step: JsonObject, type: string): Block {
  if (type.endsWith('_result')) {
    return {
      type: 'tool-result',
      toolUseId: asText(step.call_id) ?? null,
      name: asText(step.name),
      content: resultBlocks(step.result),
      isError: step.is_error === true,
    };
  }
  return {
    type: 'tool-use',
    id: asText(step.id) ?? null,
    name: asText(step.name) ?? type.replace(/_call$/, ''),
    namespace: asText(step.server_name),
    input: parseArguments(step.arguments),
    runBy: type === 'function_call' ? 'client' : 'server',
  };
}

/** The blocks of a step, of a piece of content, or of a list of either. */
export function blocksOf(wire: Json | undefined): Block[] {
  return listOf(wire).flatMap((element): Block[] => {
    const step = asObject(element);
    if (!step) return textBlocks(element);
    const type = asString(step.type) ?? '';
    if (type === 'text') return textBlocks(step.text);
    if (type === 'thought') return [{ type: 'reasoning', text: textsOf(step.summary).join('') }];
    if (type.endsWith('_call') || type.endsWith('_result')) return [toolBlock(step, type)];
    if (MEDIA_TYPES.has(type)) {
      const media = {
        mediaType: asString(step.mime_type) ?? null,
        data: asString(step.data) ?? null,
        reference: asString(step.uri) ?? null,
      };
      return [{ type: type === 'image' ? 'image' : 'document', ...media }];
    }
    const holdsContent = type === 'model_output' || step.content !== undefined;
    return holdsContent ? blocksOf(step.content) : [unknownBlock(step)];
  });
}

export function speakerOf(wire: Json): Message['role'] {
  const { type, role } = asObject(wire) ?? {};
  if (role !== undefined || type === 'function_result') return roleOf(role);
  const isModels = /^(?:model_output|thought)$|_(?:call|result)$/.test(asString(type) ?? '');
  return isModels ? 'assistant' : 'user';
}
