import { asArray, type Json, type JsonObject } from '../../../util/json';

/** In characters, and far above any context window. It bounds the memory that one file can take. */
const MAX_SIZE = 16_000_000;
const MESSAGE_OVERHEAD = 2000;

/** The messages that an agent had at one moment. Later histories share it, as rows share parents. */
export class History {
  static readonly EMPTY = new History(null, [], 0, false);
  /** Stands for messages that the transcript does not hold. */
  static readonly LOST = new History(null, [], 0, true);

  private constructor(
    private readonly earlier: History | null,
    private latest: JsonObject[],
    private size: number,
    readonly lacksStart: boolean,
  ) {}

  static of(messages: JsonObject[]): History {
    return new History(null, messages, 0, false);
  }

  get messages(): JsonObject[] {
    const parts = [this.latest];
    for (let part = this.earlier; part; part = part.earlier) parts.push(part.latest);
    const messages: JsonObject[] = [];
    for (const part of parts.reverse()) for (const message of part) messages.push(message);
    return messages;
  }

  /** The client sends the rows between two replies as one message, where they have one role. */
  with(role: string, blocks: Json[]): History {
    if (this.size > MAX_SIZE && role === 'user') return History.LOST.with(role, blocks);
    const size = this.size + sizeOf(blocks) + MESSAGE_OVERHEAD;
    const [last] = this.latest;
    if (this.earlier && last?.role === role && role !== 'assistant') {
      const content = [...asArray(last.content), ...blocks];
      return new History(this.earlier, [{ role, content }], size, this.lacksStart);
    }
    return new History(this, [{ role, content: blocks }], size, this.lacksStart);
  }

  /** A reply can go on after the results of its first tools, and then grows where it stands. */
  extend(blocks: Json[]): void {
    this.latest = this.latest.map((it) => ({
      ...it,
      content: [...asArray(it.content), ...blocks],
    }));
    this.size += sizeOf(blocks);
  }
}

export function blocksIn(content: Json | undefined): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content);
}

export function sizeOf(value: Json | undefined): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 1;
  let size = 0;
  for (const inner of Object.values(value)) size += sizeOf(inner);
  return size;
}
