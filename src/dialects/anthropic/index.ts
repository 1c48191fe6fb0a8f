import type { Dialect, CacheRules } from '../dialect';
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

const cache: CacheRules = {
  caching: 'explicit',
  models: /claude/,
  settings: ['speed', 'tool_choice', 'thinking', 'output_config'],
  lookBack: 20,
  minimumPrefix(model) {
    if (/(opus|fable)-5/.test(model)) return 512;
    if (/opus-4[-.][56]|haiku/.test(model)) return 4096;
    return /opus-4[-.]7/.test(model) ? 2048 : 1024;
  },
};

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
