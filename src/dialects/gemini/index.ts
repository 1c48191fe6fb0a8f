import type { Dialect } from '../dialect';
import { parsePrompt } from './prompt';
import { CandidateReader } from './reader';

/** The Gemini API, Vertex, and Code Assist, which wraps the same bodies in an envelope. */
export const gemini: Dialect = {
  name: 'gemini',
  provider: 'gemini',
  generationPath: /:(?:streamG|g)enerateContent$/,
  countingPath: /:countTokens$/,
  parsePrompt,
  cache: { caching: 'best-effort', settings: [] },
  createReader: () => new CandidateReader(),
};
