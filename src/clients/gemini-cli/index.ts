import { asObject } from '../../util/json';
import { productOf, type Client } from '../client';
import { argumentOf, findInOpening, withoutElements } from '../prompt-text';

/** What it says in the user's name to keep the model going. */
const NUDGE = /^(Please continue\.$|\[?System: (Potential loop|You previously|You successfully))/;

export const geminiCli: Client = {
  name: 'Gemini CLI',
  recognises: (headers) => productOf(headers).startsWith('GeminiCLI'),
  read(_headers, prompt) {
    if (prompt.tools.length > 0) return { kind: 'step' };
    if (findInOpening(prompt, /(<state_snapshot>)/)) return { kind: 'compaction' };
    // Model routing and loop detection ask for a verdict in JSON.
    const format = asObject(prompt.settings.generationConfig)?.responseMimeType;
    return format === 'application/json'
      ? { kind: 'side', purpose: 'classifier' }
      : { kind: 'step' };
  },
  typedText: (text) =>
    NUDGE.test(text) ? '' : withoutElements(text, ['session_context', 'state_snapshot']),
  closingTool: 'complete_task',
  workspaceOf: (prompt) => findInOpening(prompt, /Workspace Directories:\W*?- (.+)/),
  spawnOf(toolUse) {
    if (toolUse.name !== 'invoke_agent') return null;
    const name = argumentOf(toolUse, 'agent_name') ?? 'subagent';
    return { name, description: null, task: argumentOf(toolUse, 'prompt') };
  },
  isDeclined: (text) => /^(\{"error":")?\[Operation Cancelled\]/.test(text),
  instructionFile: {
    heading: /^--- Context from: ([^\n]{1,500}) ---$/,
    ending: '--- End of Context from',
  },
  recipe: ({ Gemini }) => ({ variables: { GOOGLE_GEMINI_BASE_URL: Gemini }, command: 'gemini' }),
};
