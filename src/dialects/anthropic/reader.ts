import { asArray, asObject, asString, type Json, type JsonObject } from '../../util/json';
import { hasServerToolUse, parseArguments } from '../blocks';
import type { ReplyContent, ReplyReader } from '../dialect';
import { asText, overlay } from '../fields';
import { updatedUsage } from '../metering';
import { blocksOf } from './content';
import { meteringOf, PROMPT_FIELDS, withFreeRefusals } from './usage';

/** The fields that a delta adds to, which have the same names in the delta and in its block. */
const GROWING_FIELDS = ['text', 'thinking', 'partial_json', 'content'];

function withParsedInput({ partial_json: json, ...block }: JsonObject): JsonObject {
  return json ? { ...block, input: parseArguments(json) } : block;
}

export class MessageReader implements ReplyReader {
  private message: JsonObject = {};
  private usage: JsonObject = {};
  private readonly blocks: JsonObject[] = [];
  /** The latest block at each index. Some gateways give every block the same one. */
  private readonly open = new Map<Json | undefined, JsonObject>();
  private finished = false;

  read(event: JsonObject): boolean {
    switch (event.type) {
      case 'message_start':
        return this.readMessage(asObject(event.message) ?? {});
      case 'content_block_start':
        return this.startBlock(event.index, asObject(event.content_block) ?? {});
      case 'content_block_delta':
        return this.extendBlock(event.index, asObject(event.delta) ?? {});
      case 'message_delta':
        this.message = overlay(this.message, event.delta);
        this.usage = updatedUsage(this.usage, event.usage, PROMPT_FIELDS);
        return false;
      case 'message_stop':
        this.finished = true;
        this.readBedrockCounts(asObject(event['amazon-bedrock-invocationMetrics']) ?? {});
        return false;
      default:
        if (!Array.isArray(event.content)) return false;
        this.finished = true;
        return this.readMessage(event);
    }
  }

  content(): ReplyContent {
    const blocks = blocksOf(this.blocks.map(withParsedInput));
    const stopReason = asString(this.message.stop_reason) ?? null;
    const metering = meteringOf(this.usage, hasServerToolUse(blocks));
    const fallbacks = this.blocks.filter(({ type }) => type === 'fallback');
    const isSilent = fallbacks.length === blocks.length;
    const refusal =
      stopReason === 'refusal' && isSilent ? (asObject(this.message.stop_details) ?? {}) : null;
    return {
      id: asText(this.message.id) ?? null,
      // A stream names its model before it knows that another will take over.
      model: asText(asObject(fallbacks.at(-1)?.to)?.model) ?? asText(this.message.model) ?? null,
      blocks,
      stopReason,
      metering: metering && withFreeRefusals(metering, fallbacks, refusal),
      finished: this.finished || stopReason !== null,
    };
  }

  private readMessage(message: JsonObject): boolean {
    this.message = message;
    if (asArray(message.content).length > 0) this.blocks.length = 0;
    this.usage = overlay(this.usage, message.usage);
    for (const [index, block] of asArray(message.content).entries()) {
      this.startBlock(index, asObject(block) ?? {});
    }
    return this.blocks.length > 0;
  }

  /** Bedrock adds its own counts to the last event. They fill in what the model's left out. */
  private readBedrockCounts(metrics: JsonObject): void {
    const counts = {
      input_tokens: metrics.inputTokenCount,
      cache_read_input_tokens: metrics.cacheReadInputTokenCount,
      cache_creation_input_tokens: metrics.cacheWriteInputTokenCount,
      output_tokens: metrics.outputTokenCount,
    };
    this.usage = overlay(counts, this.usage);
  }

  /** A block that deltas will fill opens empty, and that is not yet content. */
  private startBlock(index: Json | undefined, block: JsonObject): boolean {
    this.blocks.push(block);
    this.open.set(index, block);
    return Boolean(block.name ?? block.data) || GROWING_FIELDS.some((field) => block[field]);
  }

  private extendBlock(index: Json | undefined, delta: JsonObject): boolean {
    const block = this.open.get(index) ?? { type: asString(delta.type)?.replace('_delta', '') };
    if (!this.open.has(index)) this.startBlock(index, block);
    const grown = GROWING_FIELDS.filter((field) => asText(delta[field]));
    for (const field of grown) {
      block[field] = (asString(block[field]) ?? '') + (asString(delta[field]) ?? '');
    }
    // Hidden thinking arrives as a signature alone.
    return grown.length > 0 || Boolean(delta.signature);
  }
}
