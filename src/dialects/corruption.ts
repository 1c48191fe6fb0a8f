import type { JsonObject } from '../util/json';

export interface ToolUse {
  name: string;
  arguments: string;
}

/** A way to spoil a reply, in terms that every dialect has. Ids, model and usage stay. */
export interface Corruption {
  /** Takes the place of all text and tool calls. */
  text?: string;
  tool?: (use: ToolUse) => ToolUse;
  /** A reply with a tool call says that it ran out of tokens. */
  isCutShort?: boolean;
  repeatsReasoning?: boolean;
}

/** Applies corruptions in one dialect. Both functions may change what they are given. */
export interface Corrupter {
  whole(reply: JsonObject, corruption: Corruption): JsonObject;
  /** Gives the function that turns each event of one stream into those that go on. */
  stream(corruption: Corruption): (event: JsonObject) => JsonObject[];
}

export const REPEATS = { delta: 8, whole: 64 };

/** Repeats the text in a field, if there is any. */
export function repeatIn(holder: JsonObject | undefined, field: string, times: number): void {
  const text = holder?.[field];
  if (holder && typeof text === 'string') holder[field] = text.repeat(times);
}

/** Numbers the blocks or items of a stream without gaps, though some are dropped. */
export class Renumbering {
  readonly #kept = new Map<unknown, number>();

  keep(index: unknown): number {
    this.#kept.set(index, this.#kept.size);
    return this.#kept.size - 1;
  }

  of(index: unknown): number | undefined {
    return this.#kept.get(index);
  }
}
