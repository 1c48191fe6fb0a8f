import type { Dialect } from '../dialect';
import { cache } from '../openai-responses/cache';
import { corrupter } from './corrupter';
import { parsePrompt } from './prompt';
import { CompletionReader } from './reader';

/** OpenAI Chat Completions, and the many vendors that copy it. */
export const openaiChat: Dialect = {
  name: 'openai-chat',
  provider: 'openai',
  generationPath: /\/chat\/completions$/,
  countingPath: null,
  parsePrompt,
  corrupter,
  cache: {
    ...cache,
    settings: [...cache.settings, 'response_format', 'verbosity', 'reasoning_effort'],
  },
  createReader: () => new CompletionReader(),
  endOfStream: '[DONE]',
};
