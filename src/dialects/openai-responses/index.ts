import type { Dialect } from '../dialect';
import { cache } from './cache';
import { corrupter } from './corrupter';
import { parsePrompt } from './prompt';
import { ResponseReader } from './reader';

/** OpenAI Responses, over HTTP or a WebSocket. */
export const openaiResponses: Dialect = {
  name: 'openai-responses',
  provider: 'openai',
  generationPath: /\/responses(?:\/compact)?$/,
  countingPath: /\/responses\/input_tokens$/,
  parsePrompt,
  corrupter,
  cache,
  createReader: (prompt) => new ResponseReader(prompt?.tools),
};
