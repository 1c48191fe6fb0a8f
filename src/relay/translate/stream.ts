import { errorIn } from '../../dialects/errors';
import { objectsOf } from '../../dialects/fields';
import { spokenBlocks } from '../../dialects/openai-chat/content';
import { CompletionReader } from '../../dialects/openai-chat/reader';
import { asObject, asString, tryParseJson, type JsonObject } from '../../model/json';
import { eventOf, type EventRewriter, type WireEvent } from '../ruled/events';
import { Carried } from './carried';
import { RETURNED_THINKING } from './messages';
import {
  emptyMessage,
  errorOf,
  stopReasonOf,
  toolUsesOf,
  usageOf,
  type Translation,
} from './reply';

const CUT_SHORT = { type: null, message: 'The stream ended before the reply did.' };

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
  #out: JsonObject[] = [];
  #state: 'unopened' | 'flowing' | 'over' = 'unopened';
  #index = -1;
  #open: JsonObject | null = null;

  constructor(private readonly translation: Translation) {}

  event({ data }: WireEvent): WireEvent[] {
    if (data.trim() === '[DONE]') return this.end();
    const chunk = asObject(tryParseJson(data));
    if (!chunk || this.#state === 'over') return [];
    const error = errorIn(chunk);
    if (error) return this.#finish(errorOf(500, error, this.translation));

    this.#reader.read(chunk);
    if (this.#state === 'unopened') {
      const model = asString(chunk.model) || this.translation.model;
      this.#out.push({
        type: 'message_start',
        message: emptyMessage(asString(chunk.id) || null, model),
      });
      this.#state = 'flowing';
    }
    const said = saidIn(chunk);
    this.#carried.add(said);
    this.#say(said);
    // The client's idle timer must not run out while a long tool call is collected.
    return this.#out.length > 0 ? this.#take() : [eventOf({ type: 'ping' })];
  }

  end(): WireEvent[] {
    if (this.#state === 'over') return [];
    const reply = this.#reader.content();
    if (!reply.finished) return this.#finish(errorOf(500, CUT_SHORT, this.translation));
    const toolUses = toolUsesOf(reply, this.translation);
    // A client takes a last block of thinking for a reply without an answer.
    if (toolUses.length > 0) this.#carried.blocks().forEach((block) => this.#start(block));
    for (const { input, ...block } of toolUses) {
      this.#start({ ...block, input: {} });
      this.#add({ type: 'input_json_delta', partial_json: JSON.stringify(input) });
    }
    this.#stop();
    const delta = { stop_reason: stopReasonOf(reply), stop_sequence: null };
    this.#out.push({ type: 'message_delta', delta, usage: usageOf(reply.metering) });
    return this.#finish({ type: 'message_stop' });
  }

  #say(said: JsonObject): void {
    for (const block of spokenBlocks(said)) {
      if (block.type === 'text') {
        if (this.#open?.type !== 'text') this.#start({ type: 'text', text: '' });
        this.#add({ type: 'text_delta', text: block.text });
      } else if (block.type === 'reasoning') {
        const signature = signatureOf(said);
        if (this.#open?.type !== 'thinking')
          this.#start({ type: 'thinking', thinking: '', signature });
        this.#add({ type: 'thinking_delta', thinking: block.text });
      }
    }
  }

  #start(block: JsonObject): void {
    this.#stop();
    this.#open = block;
    const opening = block.type === 'thinking' ? { ...block, signature: '' } : block;
    this.#out.push({ type: 'content_block_start', index: ++this.#index, content_block: opening });
  }

  #add(delta: JsonObject): void {
    this.#out.push({ type: 'content_block_delta', index: this.#index, delta });
  }

  #stop(): void {
    if (!this.#open) return;
    const { signature } = this.#open;
    if (signature) this.#add({ type: 'signature_delta', signature });
    this.#out.push({ type: 'content_block_stop', index: this.#index });
    this.#open = null;
  }

  #finish(last: JsonObject): WireEvent[] {
    this.#state = 'over';
    this.#out.push(last);
    return this.#take();
  }

  #take(): WireEvent[] {
    return this.#out.splice(0).map(eventOf);
  }
}
