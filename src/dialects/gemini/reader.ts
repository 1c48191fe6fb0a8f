import type { Block, ToolUseBlock } from '../../model/message';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../util/json';
import { appendBlocks } from '../blocks';
import type { ReplyContent, ReplyReader } from '../dialect';
import { asText, objectsOf } from '../fields';
import { blocksOf } from './content';
import { meteringOf } from './usage';

const PATH_STEP = /\.([^.[]+)|\['([^']*)'\]|\[(\d+)\]/g;

type Step = string | number;

function stepsOf(jsonPath: string): Step[] {
  return [...jsonPath.matchAll(PATH_STEP)].map(([, name, quoted, index]) => {
    return name ?? quoted ?? Number(index);
  });
}

function merged(current: Json | undefined, [step, ...rest]: Step[], value: Json): Json {
  if (step === undefined) {
    return typeof value === 'string' ? (asString(current) ?? '') + value : value;
  }
  if (typeof step === 'number') {
    const list = Array.isArray(current) ? current : [];
    const index = Math.min(step, list.length);
    list[index] = merged(list[index], rest, value);
    return list;
  }
  const fields = asObject(current) ?? {};
  const own = Object.hasOwn(fields, step) ? fields[step] : undefined;
  // Plain assignment would let a field named `__proto__` through.
  const field = { value: merged(own, rest, value), enumerable: true, writable: true };
  return Object.defineProperty(fields, step, field);
}

/** Vertex can stream a function's arguments, each piece with the path where it belongs. */
function withPartialArgument(input: Json, piece: JsonObject): Json {
  const value = piece.stringValue ?? piece.numberValue ?? piece.boolValue ?? null;
  return merged(input, stepsOf(asString(piece.jsonPath) ?? ''), value);
}

/** Every chunk of a stream has the shape of a whole response. */
export class CandidateReader implements ReplyReader {
  private id: string | undefined;
  private model: string | undefined;
  private stopReason: string | undefined;
  private usage: JsonObject = {};
  private readonly blocks: Block[] = [];
  private readonly queries = new Set<Json>();
  private openCall: ToolUseBlock | undefined;

  read(event: JsonObject): boolean {
    const chunk = asObject(event.response) ?? event;
    this.id ??= asText(chunk.responseId);
    this.model ??= asText(chunk.modelVersion);
    this.stopReason ??= asText(asObject(chunk.promptFeedback)?.blockReason);
    const usage = asObject(chunk.usageMetadata);
    // A count of zero only fills the place.
    const isFirst = usage?.promptTokenCount !== undefined && !this.usage.promptTokenCount;
    if (usage && (usage.promptTokenCount || isFirst)) this.usage = usage;
    return objectsOf(chunk.candidates)
      .map((candidate) => this.readCandidate(candidate))
      .includes(true);
  }

  content(): ReplyContent {
    return {
      id: this.id ?? null,
      model: this.model ?? null,
      blocks: this.blocks,
      stopReason: this.stopReason ?? null,
      metering: meteringOf(this.usage, this.model, this.queries.size),
      finished: this.stopReason !== undefined,
    };
  }

  private readCandidate(candidate: JsonObject): boolean {
    this.stopReason = asText(candidate.finishReason) ?? this.stopReason;
    for (const query of asArray(asObject(candidate.groundingMetadata)?.webSearchQueries)) {
      if (query) this.queries.add(query);
    }
    const parts = objectsOf(asObject(candidate.content)?.parts);
    return parts.map((part) => this.readPart(part)).includes(true);
  }

  private readPart(part: JsonObject): boolean {
    const blocks = blocksOf(part);
    const call = asObject(part.functionCall);
    const [block] = blocks;
    if (call && block?.type === 'tool-use') this.readCall(call, block);
    else appendBlocks(this.blocks, blocks);
    return blocks.length > 0;
  }

  private readCall(call: JsonObject, block: ToolUseBlock): void {
    const use = block.name === '' ? (this.openCall ?? block) : block;
    if (use === block) this.blocks.push(block);
    use.input = objectsOf(call.partialArgs).reduce(withPartialArgument, use.input);
    this.openCall = call.willContinue === true ? use : undefined;
  }
}
