import { productOf, type Client } from '../client';
import { findInOpening, readTaskTool, withoutElements } from '../prompt-text';

/** What it says in the user's name around a compaction. */
const INJECTED = /^What did we do so far\?$|Continue if you have next steps, or stop and ask/;

/** How its edit tools fail. OpenAI's formats have no flag for a tool's error. */
const FAILURE =
  /^(Error: )?(Could not find oldString|Found multiple matches for oldString|oldString (cannot|not found)|No changes to apply|Refusing replacement|File \S.* not found|Path is a directory|apply_patch verification failed|patch rejected|The \w+ tool was called with invalid|The user has specified a rule|\[?Tool execution (aborted|was interrupted))/;
const FAILURE_LENGTH = 1000;

export const openCode: Client = {
  name: 'OpenCode',
  recognises: (headers) => productOf(headers) === 'opencode',
  read(_headers, prompt) {
    if (prompt.tools.length > 0) return { kind: 'step' };
    if (findInOpening(prompt, /(title generator)/i)) return { kind: 'side', purpose: 'title' };
    return { kind: findInOpening(prompt, /^You are .{0,80}(summari)/) ? 'compaction' : 'step' };
  },
  typedText: (text) => (INJECTED.test(text) ? '' : withoutElements(text, ['system-reminder'])),
  workspaceOf: (prompt) => findInOpening(prompt, /working directory: (.+)/i),
  spawnOf: (toolUse) => (toolUse.name === 'task' ? readTaskTool(toolUse, 'subagent') : null),
  spawnedAgentOf: (resultText) => /^<task id="([^"]+)"/.exec(resultText)?.[1] ?? null,
  isFailure: (resultText) => FAILURE.test(resultText.slice(0, FAILURE_LENGTH)),
  isDeclined: (text) => /^(Error: )?The user (rejected permission|dismissed this)/.test(text),
  canRewind: true,
  ownHeaders: /^(x-)?opencode-/,
  threadHeader: 'x-opencode-session',
  instructionFile: { heading: /^Instructions from: ([^\n]{1,500})$/ },
  recipe: ({ Anthropic, OpenAI }) => ({
    variables: { ANTHROPIC_BASE_URL: `${Anthropic}/v1`, OPENAI_BASE_URL: OpenAI },
    command: 'opencode',
  }),
};
