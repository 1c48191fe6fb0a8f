import type { Dialect } from '../dialect';
import { parsePrompt } from './prompt';
import { InteractionReader } from './reader';

/** Gemini's Interactions API, on the Gemini API and on Vertex. */
export const geminiInteractions: Dialect = {
  name: 'gemini-interactions',
  provider: 'gemini',
  generationPath:
    /\/v1(?:(?:alpha|beta)\d*(?:\/projects\/[^/]+\/locations\/[^/]+)?)?\/interactions$/,
  countingPath: null,
  parsePrompt,
  cache: { caching: 'best-effort', settings: [] },
  createReader: () => new InteractionReader(),
};
