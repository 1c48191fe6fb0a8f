import {
  MessageStream,
  wireBlock,
  wireMessage,
  wireUsage,
} from '../../../dialects/anthropic/writer';
import { errorIn } from '../../../dialects/errors';
import { objectsOf } from '../../../dialects/fields';
import { spokenBlocks } from '../../../dialects/openai-chat/content';
import { CompletionReader } from '../../../dialects/openai-chat/reader';
import { eventOf, type WireEvent } from '../../../dialects/writer';
import type { Block } from '../../../model/message';
import { asObject, asString, tryParseJson, type JsonObject } from '../../../util/json';
import type { EventRewriter } from '../../events';
import { Carried } from './carried';
import { RETURNED_THINKING } from './messages';
import { errorOf, messageId, stopReasonOf, toolUsesOf, type Translation } from './reply';

const CUT_SHORT = { type: null, message: 'The stream ended before the reply did.' };

export function isSpoken({ type }: Block): boolean {
  return type === 'text' || type === 'reasoning';
}

export function signatureOf(said: JsonObject): string {
  return said.reasoning_content ? RETURNED_THINKING : 'reasoning';
}

/** What the one choice of a chunk or a whole completion says. */
export function saidIn(chunk: JsonObject): JsonObject {
  const [choice] = objectsOf(chunk.choices);
  return asObject(choice?.delta ?? choice?.message) ?? {};
}

/**
 * Chat Completions chunks in, Messages events out. Text flows at once. Tool calls wait for the end,
 * because the pieces of parallel ones interleave and a Messages block must be sent whole.
 */
export class StreamTranslator implements EventRewriter {
  readonly #reader = new CompletionReader();
  readonly #carried = new Carried();
  readonly #stream = new MessageStream();
  #state: 'unopened' | 'flowing' | 'over' = 'unopened';

  constructor(private readonly translation: Translation) {}

  event({ data }: WireEvent): WireEvent[] {
    if (data.trim() === '[DONE]') return this.end();
    const chunk = asObject(tryParseJson(data));
    if (!chunk || this.#state === 'over') return [];
    const error = errorIn(chunk);
    if (error) return this.#finish([errorOf(500, error, this.translation)]);

    this.#reader.read(chunk);
    const events: JsonObject[] = [];
    if (this.#state === 'unopened') {
      const model = asString(chunk.model) || this.translation.model;
      events.push(...this.#stream.start(wireMessage(messageId(asString(chunk.id)), model)));
      this.#state = 'flowing';
    }
    const said = saidIn(chunk);
    this.#carried.add(said);
    for (const block of spokenBlocks(said).filter(isSpoken)) {
      events.push(...this.#stream.say(wireBlock(block, signatureOf(said))));
    }
    // The client's idle timer must not run out while a long tool call is collected.
    return (events.length > 0 ? events : [{ type: 'ping' }]).map(eventOf);
  }

  end(): WireEvent[] {
    if (this.#state === 'over') return [];
    const reply = this.#reader.content();
    if (!reply.finished) return this.#finish([errorOf(500, CUT_SHORT, this.translation)]);
    const toolUses = toolUsesOf(reply, this.translation);
    // A client takes a last block of thinking for a reply without an answer.
    const blocks = toolUses.length > 0 ? [...this.#carried.blocks(), ...toolUses] : [];
    return this.#finish([
      ...blocks.flatMap((block) => this.#stream.block(block)),
      ...this.#stream.end(stopReasonOf(reply), wireUsage(reply.metering)),
    ]);
  }

  #finish(events: JsonObject[]): WireEvent[] {
    this.#state = 'over';
    return events.map(eventOf);
  }
}
