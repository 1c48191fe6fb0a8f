import { HOUR, MINUTE } from '../../model/units';
import { asObject } from '../../util/json';
import type { CacheRules } from '../dialect';

const FIRST_GPT_WITH_FIXED_LIFETIME = 5.6;

/** Chat Completions has the same cache, and its own names for some of the settings. */
export const cache: CacheRules = {
  caching: 'automatic',
  models: /(^|\/)(gpt-(?!oss|3|4(-|$))|o\d|chatgpt|codex)/,
  settings: [
    'tool_choice',
    'prompt_cache_key',
    'text',
    'reasoning',
    'service_tier',
    'parallel_tool_calls',
  ],
  implicitTtl({ model, settings }) {
    if (asObject(settings.prompt_cache_options)?.ttl === '12h') return 12 * HOUR;
    if (settings.prompt_cache_retention === '24h') return 24 * HOUR;
    const version = Number(/gpt-(\d+(\.\d+)?)/.exec(model ?? '')?.[1]);
    return version >= FIRST_GPT_WITH_FIXED_LIFETIME ? 30 * MINUTE : null;
  },
};
