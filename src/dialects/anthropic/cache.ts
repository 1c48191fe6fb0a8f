import type { CacheRules } from '../dialect';

export const cache: CacheRules = {
  caching: 'explicit',
  models: /claude/,
  settings: ['speed', 'tool_choice', 'thinking', 'output_config'],
  minimumPrefix(model) {
    if (/opus-4[-.][56]|haiku/.test(model)) return 4096;
    return /opus-4[-.]7/.test(model) ? 2048 : 1024;
  },
};
