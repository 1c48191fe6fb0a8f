import type { Dialect } from '../dialect';
import { cache } from './cache';
import { corrupter } from './corrupter';
import { parsePrompt } from './prompt';
import { MessageReader } from './reader';

const GENERATION_PATHS = [
  // OpenAI's Assistants API has a `/threads/<id>/messages` of its own.
  /(?<!\/threads\/[^/]+)\/messages$/,
  /\/(?:anthropic\/models\/|claude)[^/]*:(?:streamR|r)awPredict$/,
  // Bedrock serves other makers' formats at the same paths. A profile's name does not say whose.
  /\/model\/.*(?:claude|application-inference-profile|provisioned-model).*\/invoke(?:-with-response-stream)?$/,
];

/** Anthropic Messages: direct, through Foundry, and through Vertex and Bedrock, whose paths name the model. */
export const anthropic: Dialect = {
  name: 'anthropic',
  provider: 'anthropic',
  generationPath: new RegExp(GENERATION_PATHS.map(({ source }) => source).join('|')),
  countingPath: /\/messages\/count_tokens$|\/count-tokens:rawPredict$|\/model\/.+\/count-tokens$/,
  parsePrompt,
  corrupter,
  cache,
  createReader: () => new MessageReader(),
};
