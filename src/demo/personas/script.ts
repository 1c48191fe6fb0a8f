import { writer } from '../../dialects/anthropic/writer';
import { guidance } from '../content/prose';
import { MADE_UP_KEY, type Persona } from './persona';
import { toolbox } from './toolbox';

const { tools, invoke } = toolbox({ read: 'view', search: 'find', edit: 'patch', shell: 'run' });

/** Someone's own review script, which neither streams nor asks for caching. */
export const reviewScript: Persona = {
  writer,
  provider: 'anthropic',
  baseUrl: 'https://api.anthropic.com',
  settings: { max_tokens: 4096 },
  caching: () => null,
  system: () => [guidance("Review the day's changes against this checklist.", 30_000)],
  tools: () => tools.slice(0, 2),
  preamble: () => [],
  requestHeaders: () => [
    ['user-agent', 'Anthropic/JS 1.25.0'],
    ['anthropic-version', '2023-06-01'],
    ['x-api-key', `sk-ant-api03-${MADE_UP_KEY}`],
  ],
  invoke,
};
