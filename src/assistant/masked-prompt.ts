import type { ChatPrompt } from '../model/assistant';
import { maskSecretShapes } from '../secrets/shapes';

/** A prompt as it may leave the machine. */
export function maskPrompt(
  { system, messages, tools }: ChatPrompt,
  mask: (text: string) => string = maskSecretShapes,
): ChatPrompt {
  return {
    system: mask(system),
    messages: messages.map((message) => ({ ...message, text: mask(message.text) })),
    tools,
  };
}
