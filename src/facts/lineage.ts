import type { Block, Message, Prompt, Reply } from '../model/message';

// Which call does a request continue? Each call is filed under keys for its request and its reply,
// and `findContinued` asks for them. The recorder, the reader, replay and budgets all go by it.

const OPENING_LENGTH = 80;

/** A request's history, named. Figures-only journals store these names, so they must not change. */
export interface Lineage {
  prompt: Prompt;
  /** Entry n stands for the first n + 1 messages. */
  prefixes: string[];
  /** The key of its whole history, unless the server holds some of that. */
  historyKey: string | null;
  /** The keys to file the request under. */
  offers: string[];
  /** The likeliest key of the call that it continues: its history up to the last reply. */
  parentKey: string | null;
}

export interface Continuation<Target> {
  target: Target;
  /** How many of the request's messages that call carried too. */
  shared: number;
}

export function lineageOf(prompt: Prompt): Lineage {
  const { messages, previousResponseId, conversationId } = prompt;
  const prefixes = prefixKeysOf(messages);
  const historyKey = isHeldByServer(prompt) ? null : (prefixes.at(-1) ?? null);
  const tail = tailStart(messages);
  const lastAnswered = messages.findLastIndex(({ role }, at) => at < tail && role !== 'assistant');
  return {
    prompt,
    prefixes,
    historyKey,
    offers: [historyKey, conversationId].filter((key) => key !== null),
    parentKey: previousResponseId ?? conversationId ?? prefixes[lastAnswered] ?? null,
  };
}

/** The keys to file a reply under: its id, and the history with the words that answered it. */
export function replyKeysOf(historyKey: string | null, reply: Pick<Reply, 'id' | 'blocks'>) {
  const opening = openingOf(reply.blocks);
  const answered = historyKey && opening && answeredKey(historyKey, opening);
  return [reply.id, answered].flatMap((key) => (key ? key : []));
}

/** The latest call that a request continues. `lookUp` gives what was filed under a key. */
export function findContinued<Target>(
  { prompt, prefixes, parentKey }: Lineage,
  lookUp: (key: string, shared: number) => Target | undefined,
): Continuation<Target> | null {
  if (isHeldByServer(prompt)) {
    const target = lookUp(parentKey ?? '', 0);
    return target === undefined ? null : { target, shared: 0 };
  }
  for (let shared = prefixes.length - 1; shared > 0; shared--) {
    const key = prefixes[shared - 1] ?? '';
    const target = lookUp(key, shared);
    if (target === undefined) continue;
    // Threads that began with the same words are told apart by the reply that each got.
    const opening = quotedOpening(prompt.messages, shared);
    return { target: lookUp(answeredKey(key, opening), shared) ?? target, shared };
  }
  return null;
}

export function isHeldByServer(prompt: Prompt): boolean {
  return prompt.previousResponseId !== null || prompt.conversationId !== null;
}

/** Where the messages after the last reply begin. A trailing reply is a prefill, not an answer. */
export function tailStart(messages: readonly Message[]): number {
  const lastAsked = messages.findLastIndex(({ role }) => role !== 'assistant');
  return messages.findLastIndex(({ role }, at) => at < lastAsked && role === 'assistant') + 1;
}

/** The messages of a prompt that the previous one did not carry, wherever they stand. */
export function newMessagesOf(prompt: Prompt, previous: Prompt | null): Message[] {
  if (!previous || isHeldByServer(prompt)) return prompt.messages;
  const carried = new Map<string, number>();
  for (const { hash } of previous.messages) carried.set(hash, (carried.get(hash) ?? 0) + 1);
  return prompt.messages.filter(({ hash }) => {
    const left = carried.get(hash) ?? 0;
    carried.set(hash, left - 1);
    return left <= 0;
  });
}

function answeredKey(historyKey: string, opening: string): string {
  return `${historyKey} ${hashText(opening, FIRST_PRIME)}`;
}

/** The first words or tool call of a reply, which clients send back unchanged. */
function openingOf(blocks: readonly Block[]): string {
  for (const block of blocks) {
    if (block.type === 'tool-use') return block.id ?? block.name;
    const words = block.type === 'text' ? block.text.trim().slice(0, OPENING_LENGTH) : '';
    if (words !== '') return words;
  }
  return '';
}

function quotedOpening(messages: readonly Message[], from: number): string {
  for (const { role, blocks } of messages.slice(from)) {
    const opening = role === 'assistant' ? openingOf(blocks) : '';
    if (opening !== '') return opening;
  }
  return '';
}

const FIRST_PRIME = 0x01000193;
const SECOND_PRIME = 0x5bd1e995;

/** A history up to one of its messages. */
interface Prefix {
  key: string;
  /** The key of the history before that message. */
  follows: string;
  high: number;
  low: number;
}

const NO_PREFIX: Prefix = { key: '', follows: '', high: 0, low: 0 };

/** A message nearly always comes again after the same history. */
const lastPrefixes = new WeakMap<Message, Prefix>();

function prefixKeysOf(messages: readonly Message[]): string[] {
  let prefix = NO_PREFIX;
  return messages.map((message) => {
    const known = lastPrefixes.get(message);
    prefix = known?.follows === prefix.key ? known : extended(prefix, message);
    if (prefix !== known) lastPrefixes.set(message, prefix);
    return prefix.key;
  });
}

/** Message hashes are already strong, so two lanes of cheap mixing name a long history quickly. */
function extended(before: Prefix, { hash }: Message): Prefix {
  const mix = (lane: number, shift: number, prime: number, factor: number) =>
    Math.imul(lane ^ (lane >>> shift) ^ hashText(hash, prime), factor) + 1;
  const high = mix(before.high, 15, FIRST_PRIME, 0x85ebca6b);
  const low = mix(before.low, 13, SECOND_PRIME, 0xc2b2ae35);
  return { key: String((high >>> 11) * 2 ** 32 + (low >>> 0)), follows: before.key, high, low };
}

function hashText(text: string, prime: number): number {
  let hash = prime;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), prime);
  return hash;
}
