import type { Dialect } from '../dialect';
import { parsePrompt } from './prompt';
import { CompletionReader } from './reader';

/** OpenAI Chat Completions, and the many vendors that copy it. */
export const openaiChat: Dialect = {
  name: 'openai-chat',
  provider: 'openai',
  generationPath: /\/chat\/completions$/,
  countingPath: null,
  parsePrompt,
  createReader: () => new CompletionReader(),
  endOfStream: '[DONE]',
};
