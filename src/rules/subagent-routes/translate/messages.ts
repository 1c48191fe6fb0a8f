import { objectsOf } from '../../../dialects/fields';
import { asObject, asString, type Json, type JsonObject } from '../../../util/json';
import { carriedBy, firstCallExtra } from './carried';

/** Who is to read the messages. */
export interface Reader {
  model: string;
  /** They go on to the Responses API, which alone takes its reasoning items back. */
  isResponses: boolean;
  nameOf(toolName: string): string;
}

/** Signs thinking that came as `reasoning_content`, which the hosts that send it want back. */
export const RETURNED_THINKING = 'reasoning_content';

/** Claude Code's first system block is meant for Anthropic's billing, and changes between calls. */
const ATTRIBUTION = 'x-anthropic-billing-header:';

function blocksOf(content: Json | undefined): JsonObject[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : objectsOf(content);
}

function textPart(text: string): JsonObject {
  return { type: 'text', text };
}

function isText(part: JsonObject): boolean {
  return part.type === 'text';
}

function joinTexts(parts: JsonObject[]): string {
  return parts.flatMap((part) => (isText(part) && asString(part.text)) || []).join('\n\n');
}

function mediaParts({ type, source: wire, title }: JsonObject): JsonObject[] {
  const source = asObject(wire) ?? {};
  const data = asString(source.data) ?? '';
  if (source.type === 'text') return [textPart(data)];
  const inline =
    source.type === 'base64' && `data:${asString(source.media_type) ?? ''};base64,${data}`;
  const url = inline || asString(source.url);
  if (type === 'image' && url) return [{ type: 'image_url', image_url: { url } }];
  if (inline)
    return [{ type: 'file', file: { filename: title ?? 'document.pdf', file_data: inline } }];
  return [textPart('[A file that this model cannot be sent.]')];
}

function partsOf(block: JsonObject): JsonObject[] {
  switch (block.type) {
    case 'text':
      return block.text ? [textPart(asString(block.text) ?? '')] : [];
    case 'image':
    case 'document':
      return mediaParts(block);
    case 'tool_reference':
      return [textPart(`The tool ${asString(block.tool_name) ?? ''} can be called.`)];
    default:
      return [];
  }
}

function assistantMessage(blocks: JsonObject[], reader: Reader): JsonObject {
  const carried = carriedBy(blocks);
  const firstExtra = firstCallExtra(carried, reader.model);
  const calls = blocks
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, name, input }, index) => ({
      id,
      type: 'function',
      function: {
        name: reader.nameOf(asString(name) ?? ''),
        arguments: JSON.stringify(input ?? {}),
      },
      extra_content:
        carried.calls.get(asString(id) ?? '') ?? (index === 0 ? firstExtra : undefined),
    }));
  const thoughts = blocks.filter(({ signature }) => signature === RETURNED_THINKING);
  return {
    role: 'assistant',
    content: joinTexts(blocks) || (calls.length > 0 ? null : '...'),
    reasoning_content: thoughts.map(({ thinking }) => asString(thinking)).join('') || undefined,
    reasoning_details: carried.details.length > 0 ? carried.details : undefined,
    reasoning_items: reader.isResponses ? carried.items : undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

/** What stands between two replies: the tools' results, then all that was said as one message. */
function askingMessages(blocks: JsonObject[]): JsonObject[] {
  const results: JsonObject[] = [];
  const said: JsonObject[] = [];
  for (const block of blocks) {
    if (block.type !== 'tool_result') {
      said.push(...partsOf(block));
      continue;
    }
    const parts = blocksOf(block.content).flatMap(partsOf);
    // A tool message holds only text, so its images go with the user's message.
    const media = parts.filter((part) => !isText(part));
    const text =
      joinTexts(parts) || (media.length > 0 ? 'The result is attached below.' : 'No output.');
    const content = block.is_error === true ? `Error: ${text}` : text;
    results.push({ role: 'tool', tool_call_id: block.tool_use_id, content });
    said.push(...media);
  }
  if (said.length === 0) return results;
  return [...results, { role: 'user', content: said.every(isText) ? joinTexts(said) : said }];
}

/** Many hosts take a system message only at the start, so a later one goes as the user's. */
export function chatMessagesOf(request: JsonObject, reader: Reader): JsonObject[] {
  const stretches: { isReply: boolean; blocks: JsonObject[] }[] = [];
  for (const { role, content } of objectsOf(request.messages)) {
    const isReply = role === 'assistant';
    if (stretches.at(-1)?.isReply !== isReply) stretches.push({ isReply, blocks: [] });
    stretches.at(-1)?.blocks.push(...blocksOf(content));
  }
  const system = joinTexts(
    blocksOf(request.system).filter(({ text }) => !asString(text)?.startsWith(ATTRIBUTION)),
  );
  return [
    ...(system === '' ? [] : [{ role: 'system', content: system }]),
    ...stretches.flatMap(({ isReply, blocks }): JsonObject[] => {
      return isReply ? [assistantMessage(blocks, reader)] : askingMessages(blocks);
    }),
  ];
}
