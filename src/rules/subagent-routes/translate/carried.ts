import { objectsOf } from '../../../dialects/fields';
import { asObject, asString, tryParseJson, type Json, type JsonObject } from '../../../util/json';

// Some hosts sign their reasoning, and want it back with the next request. A Messages client returns
// a thinking block's signature unread, so that carries it, and the relay keeps nothing.

const PREFIX = 'carried:';

/** Gemini 3 refuses a tool call without its signature. Google documents this value for one that is lost. */
const NO_SIGNATURE = { google: { thought_signature: 'skip_thought_signature_validator' } };
const SIGNING_MODEL = /(^|\/)gemini-([3-9]|\d\d)/;

/** What a Chat Completions reply holds that Messages has no field for. */
export class Carried {
  /** Gemini's `extra_content`, by the id of its tool call. */
  readonly #calls = new Map<string, Json>();
  /** OpenRouter's form of the same. */
  readonly #details: JsonObject[] = [];
  /** The reasoning items of the Responses API. */
  readonly #items: JsonObject[] = [];
  #latestId = '';

  /** Takes a whole message, or one delta of a stream. */
  add(said: JsonObject): void {
    for (const call of objectsOf(said.tool_calls)) {
      this.#latestId = asString(call.id) || this.#latestId;
      if (call.extra_content && !this.#calls.has(this.#latestId)) {
        this.#calls.set(this.#latestId, call.extra_content);
      }
    }
    const details = objectsOf(said.reasoning_details);
    this.#details.push(...details.filter(({ type }) => type === 'reasoning.encrypted'));
    this.#items.push(...objectsOf(said.reasoning_items));
  }

  /** One thinking block with no text, or none. */
  blocks(): JsonObject[] {
    const [details, items] = [this.#details, this.#items];
    if (this.#calls.size + details.length + items.length === 0) return [];
    const state = JSON.stringify({ calls: Object.fromEntries(this.#calls), details, items });
    const signature = PREFIX + Buffer.from(state).toString('base64');
    return [{ type: 'thinking', thinking: '', signature }];
  }
}

/** What the blocks of an earlier reply carry. */
export function carriedBy(blocks: JsonObject[]) {
  const states = blocks.flatMap((block): JsonObject[] => {
    const signature = asString(block.signature);
    if (!signature?.startsWith(PREFIX)) return [];
    const text = Buffer.from(signature.slice(PREFIX.length), 'base64').toString();
    return [asObject(tryParseJson(text)) ?? {}];
  });
  return {
    calls: new Map(states.flatMap(({ calls }) => Object.entries(asObject(calls) ?? {}))),
    details: states.flatMap(({ details }) => objectsOf(details)),
    items: states.flatMap(({ items }) => objectsOf(items)),
  };
}

/** The `extra_content` of a reply's first tool call, where none is carried under its id. */
export function firstCallExtra(carried: ReturnType<typeof carriedBy>, model: string) {
  const isLost = carried.calls.size === 0 && carried.details.length === 0;
  return carried.calls.get('') ?? (isLost && SIGNING_MODEL.test(model) ? NO_SIGNATURE : undefined);
}
