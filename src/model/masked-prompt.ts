import type { ChatPrompt } from './assistant';
import { maskSecretShapes } from './secret-shapes';

/** A prompt as it may leave the machine. */
export function maskPrompt({ system, messages, tools }: ChatPrompt): ChatPrompt {
  return {
    system: maskSecretShapes(system),
    messages: messages.map((message) => ({ ...message, text: maskSecretShapes(message.text) })),
    tools,
  };
}
