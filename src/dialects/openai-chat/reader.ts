import type { Block } from '../../model/message';
import { asNumber, asObject, tryParseJson, type Json, type JsonObject } from '../../util/json';
import { appendBlocks } from '../blocks';
import type { ReplyContent, ReplyReader } from '../dialect';
import { asText, objectsOf } from '../fields';
import { updatedUsage } from '../metering';
import { callPiecesOf, spokenBlocks, toolUseOf, type CallPiece } from './content';
import { meteringOf } from './usage';

function isSameTool(piece: CallPiece, call: CallPiece): boolean {
  const agree = (first?: string, second?: string) => !first || !second || first === second;
  return agree(piece.id, call.id) && agree(piece.name, call.name);
}

function opensNewArguments(piece: CallPiece, call: CallPiece): boolean {
  if (call.isFreeForm || !piece.input.startsWith('{') || !call.input.endsWith('}')) return false;
  const isPlaceholder = call.input === '{}' && piece.name === undefined;
  return !isPlaceholder && tryParseJson(call.input) !== undefined;
}

/** Pieces join by index, but some vendors send none, or give every call the same index and id. */
function continues(piece: CallPiece, call: CallPiece): boolean {
  if (!isSameTool(piece, call) || opensNewArguments(piece, call)) return false;
  if (piece.name === undefined || call.name === undefined) return true;
  return piece.index !== undefined || (piece.id !== undefined && call.id !== undefined);
}

/** One of the answers of a completion. There is more than one only when the request sets `n`. */
class Choice {
  private readonly spoken: Block[] = [];
  private readonly calls: CallPiece[] = [];
  private readonly byIndex = new Map<CallPiece['index'], CallPiece>();

  add(message: JsonObject, isWhole: boolean): boolean {
    const spoken = spokenBlocks(message);
    appendBlocks(this.spoken, spoken);
    const pieces = callPiecesOf(message);
    for (const piece of pieces) this.addPiece(piece, isWhole);
    return spoken.length > 0 || pieces.length > 0;
  }

  blocks(): Block[] {
    return [...this.spoken, ...this.calls.map(toolUseOf)];
  }

  private addPiece(piece: CallPiece, isWhole: boolean): void {
    const latest = piece.index === undefined ? this.calls.at(-1) : this.byIndex.get(piece.index);
    if (latest && !isWhole && continues(piece, latest)) {
      latest.id ??= piece.id;
      latest.name ??= piece.name;
      // Some vendors open a call with empty arguments, and then send the real ones.
      latest.input = (latest.input === '{}' && piece.input ? '' : latest.input) + piece.input;
    } else {
      // A second call of one tool may have said its name in a piece that joined the first.
      if (latest && !isWhole && piece.name === undefined && isSameTool(piece, latest)) {
        piece.id ??= latest.id;
        piece.name = latest.name;
      }
      this.calls.push(piece);
      this.byIndex.set(piece.index, piece);
    }
  }
}

export class CompletionReader implements ReplyReader {
  private id: string | undefined;
  private model: string | undefined;
  private serviceTier: string | undefined;
  private stopReason: string | undefined;
  private usage: JsonObject = {};
  private cost: Json | undefined;
  private readonly choices = new Map<number, Choice>();
  private sawWholeMessage = false;

  read(chunk: JsonObject): boolean {
    this.id ??= asText(chunk.id);
    this.model ??= asText(chunk.model);
    this.serviceTier = asText(chunk.service_tier) ?? this.serviceTier;
    const choices = objectsOf(chunk.choices);
    const usage = chunk.usage ?? asObject(chunk.x_groq)?.usage ?? choices[0]?.usage;
    this.usage = updatedUsage(this.usage, usage, ['prompt_tokens']);
    this.cost = chunk.cost ?? this.cost;
    return choices.map((choice) => this.readChoice(choice)).includes(true);
  }

  content(): ReplyContent {
    return {
      id: this.id ?? null,
      model: this.model ?? null,
      blocks: [...this.choices.values()].flatMap((choice) => choice.blocks()),
      stopReason: this.stopReason ?? null,
      metering: meteringOf(this.usage, this.serviceTier, this.cost),
      finished: this.sawWholeMessage || this.stopReason !== undefined,
    };
  }

  private readChoice(wire: JsonObject): boolean {
    this.stopReason = asText(wire.finish_reason) ?? this.stopReason;
    const index = asNumber(wire.index) ?? 0;
    const choice = this.choices.get(index) ?? new Choice();
    this.choices.set(index, choice);

    const delta = asObject(wire.delta);
    if (delta) return choice.add(delta, false);
    const message = asObject(wire.message);
    this.sawWholeMessage ||= message !== undefined;
    return choice.add(message ?? {}, true);
  }
}
