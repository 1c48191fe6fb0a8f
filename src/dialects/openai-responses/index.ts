import type { Dialect } from '../dialect';
import { parsePrompt } from './prompt';
import { ResponseReader } from './reader';

/** OpenAI Responses, over HTTP or a WebSocket. */
export const openaiResponses: Dialect = {
  name: 'openai-responses',
  provider: 'openai',
  generationPath: /\/responses(?:\/compact)?$/,
  countingPath: /\/responses\/input_tokens$/,
  parsePrompt,
  createReader: (prompt) => new ResponseReader(prompt?.tools),
};
