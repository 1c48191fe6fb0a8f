import { writer } from '../../dialects/gemini/writer';
import { MINUTE } from '../../model/units';
import { guidance } from '../content/prose';
import { text } from '../thread';
import { MADE_UP_KEY, type Persona } from './persona';
import { toolbox } from './toolbox';

const { tools, invoke } = toolbox({
  read: 'read_file',
  search: 'grep_search',
  edit: 'replace',
  shell: 'run_shell_command',
});

/** It sends no id of any kind, so only its history holds a session together. */
export const geminiCli: Persona = {
  writer,
  provider: 'gemini',
  baseUrl: 'https://generativelanguage.googleapis.com',
  settings: { generationConfig: { thinkingConfig: { includeThoughts: true } } },
  caching: () => ({ ttlMs: 5 * MINUTE, reportsWrites: false }),
  system: () => [guidance('You help with software from the command line.', 14_000)],
  tools: () => tools,
  preamble: ({ workspace }) => [
    text(`<session_context>\nWorkspace Directories:\n- ${workspace}\n</session_context>`),
  ],
  requestHeaders: () => [
    ['user-agent', 'GeminiCLI-tui/0.72.0'],
    ['x-goog-api-key', MADE_UP_KEY],
  ],
  invoke,
};
