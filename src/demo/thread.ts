import type { DraftRequest } from '../dialects/writer';
import type { Block, Message } from '../model/message';
import type { Tokens } from '../model/units';

const CHARACTERS_PER_TOKEN = 3.7;
const TOKENS_PER_BLOCK = 4;
const IMAGE_TOKENS = 300;

export type Entry = Pick<Message, 'role' | 'blocks'>;

/** The last link of a conversation. Links never change, so a call can keep the one it sent. */
export interface Thread {
  entry: Entry;
  previous: Thread | null;
  /** Of the whole conversation up to here. */
  tokens: Tokens;
}

/** A request whose messages are links that it shares with the calls before it. */
export type Request = Omit<DraftRequest, 'messages'> & { history: Thread | null };

export function text(words: string): Block {
  return { type: 'text', text: words };
}

export function tokensIn(words: string): Tokens {
  return Math.ceil(words.length / CHARACTERS_PER_TOKEN);
}

function tokensOfBlock(block: Block): Tokens {
  switch (block.type) {
    case 'text':
    case 'reasoning':
      return tokensIn(block.text);
    case 'tool-use':
      return tokensIn(block.name + JSON.stringify(block.input));
    case 'tool-result':
      return tokensOf(block.content);
    case 'unknown':
      return tokensIn(JSON.stringify(block.raw));
    default:
      return IMAGE_TOKENS;
  }
}

export function tokensOf(blocks: readonly Block[]): Tokens {
  return blocks.reduce((sum, block) => sum + TOKENS_PER_BLOCK + tokensOfBlock(block), 0);
}

export function extend(previous: Thread | null, entry: Entry): Thread {
  return { entry, previous, tokens: (previous?.tokens ?? 0) + tokensOf(entry.blocks) };
}

/** Oldest first. */
export function linksOf(history: Thread | null): Thread[] {
  const links: Thread[] = [];
  for (let link = history; link; link = link.previous) links.push(link);
  return links.reverse();
}
