import type { Client } from './client';
import type { Block, Message, TextBlock } from '../model/message';

/** The texts of a user message, less those that the wire marks as the client's own. */
export function userTextsOf({ role, blocks }: Message): TextBlock[] {
  if (role !== 'user') return [];
  return blocks.flatMap((block) => (block.type === 'text' && !block.injected ? block : []));
}

/** What the user typed in a message, by the block that holds it. */
export function typedTextsOf(message: Message, client: Client): Map<Block, string> {
  const typed = new Map<Block, string>();
  if (client.mayHoldPrompt?.([message]) === false) return typed;

  const blocks = userTextsOf(message);
  const texts = blocks.map(({ text }) => text);
  blocks.forEach((block, at) => {
    const text = client.isCommandOutput?.(texts, at) ? '' : client.typedText(block.text);
    if (text !== '') typed.set(block, text);
  });
  return typed;
}
