import { textOf, type Message, type Prompt } from '../../model/message';
import { headerValue, type HeaderList } from '../../model/wire';
import { asObject } from '../../util/json';
import { productOf, type Client, type Reading } from '../client';
import {
  findInOpening,
  lastUserText,
  lastUserTexts,
  readTaskTool,
  withoutElements,
} from '../prompt-text';
import { definitionsOf, passages } from './passages';
import { claudePlan } from './plan';
import { worktreeMoves } from './worktrees';

const SPAWNING_TOOLS = ['Agent', 'Task'];
const INJECTED_ELEMENTS = [
  'system-reminder',
  'task-notification',
  'tools-used-before-summary',
  'local-command-caveat',
  'local-command-stdout',
  'local-command-stderr',
  'bash-stdout',
  'bash-stderr',
  'command-message',
  'ide_opened_file',
  'ide_selection',
  'available-deferred-tools',
  'user-prompt-submit-hook',
];
const INTERRUPTION = '[Request interrupted by user';
/** A command that the client runs itself opens with one tag, and one for the model with another. */
const LOCAL_COMMAND = '<command-name>';
const PROMPT_COMMAND = '<command-message>';
const INJECTED_OPENINGS = [
  INTERRUPTION,
  'This session is being continued from',
  'Base directory for this skill',
  '[SYSTEM NOTIFICATION',
  'Stop hook feedback',
  'Caveat: The messages below were generated',
];
const DECLINED =
  /^(The user doesn't want to (proceed|take this action)|\[Request interrupted by user|Permission for this tool use was denied)/;
const COMMAND_TAGS = /<\/?(command-name|command-args|bash-input)>/g;
const SIDE_QUESTION = /^<system-reminder>\s*This is a side question/;
const SUMMARY_ORDER = /create a detailed summary of/i;
/** The order to summarise is some 6 KB long; a user who asks for a summary is briefer. */
const SUMMARY_ORDER_LENGTH = 2000;

function hint(headers: HeaderList, name: string): string | undefined {
  return headerValue(headers, `x-claude-code-${name}`);
}

/** Side calls may use the main model, so only their shape tells them apart. */
function sidePurpose(prompt: Prompt): string | null {
  const [onlyTool, secondTool] = prompt.tools;
  if (onlyTool?.name === 'web_search' && !secondTool) return 'web search';

  const lastText = lastUserText(prompt);
  if (lastText.startsWith('[SUGGESTION MODE')) return 'suggestion';
  if (lastUserTexts(prompt).some((text) => SIDE_QUESTION.test(text))) return 'side question';
  if (onlyTool) return null;

  const format = asObject(asObject(prompt.settings.output_config)?.format);
  if (asObject(asObject(format?.schema)?.properties)?.title) return 'title';
  if (prompt.settings.max_tokens === 1) return 'quota check';
  if (/^\s*Web page content:/.test(lastText)) return 'web fetch';
  const hasTranscript = prompt.messages.some(({ blocks }) => /^<transcript>/m.test(textOf(blocks)));
  return !prompt.stream && hasTranscript ? 'classifier' : null;
}

function classify(headers: HeaderList, prompt: Prompt): Pick<Reading, 'kind' | 'purpose'> {
  const requestClass = hint(headers, 'request-class');
  if (requestClass === 'compaction') return { kind: 'compaction' };
  if (requestClass === 'auxiliary')
    return { kind: 'side', purpose: sidePurpose(prompt) ?? 'helper' };
  if (requestClass) return { kind: 'step' };

  const lastText = lastUserText(prompt);
  if (lastText.length > SUMMARY_ORDER_LENGTH && SUMMARY_ORDER.test(lastText)) {
    return { kind: 'compaction' };
  }
  const purpose = sidePurpose(prompt);
  return purpose ? { kind: 'side', purpose } : { kind: 'step' };
}

function toolDurations(headers: HeaderList): Reading['toolDurations'] {
  const entries = hint(headers, 'prev-tool-durations')?.matchAll(/([^=;]+)=(\d+)/g) ?? [];
  return [...entries].map(([, name = '', ms]) => ({ name, durationMs: Number(ms) }));
}

function typedText(text: string): string {
  if (text.startsWith(LOCAL_COMMAND)) return '';
  const rest = withoutElements(text, INJECTED_ELEMENTS);
  if (INJECTED_OPENINGS.some((opening) => rest.startsWith(opening))) return '';
  return rest.replace(COMMAND_TAGS, '').trim();
}

function isCommandOutput(texts: readonly string[], at: number): boolean {
  const before = texts[at - 1] ?? '';
  // A local command may print nothing, and no call is made without a prompt after it.
  const isLast = at === texts.length - 1;
  return before.startsWith(PROMPT_COMMAND) || (before.startsWith(LOCAL_COMMAND) && !isLast);
}

/** Text beside tool results is the client's own, such as a loaded skill, unless the user broke in. */
function mayHoldPrompt(messages: readonly Message[]): boolean {
  const blocks = messages.flatMap((message) => message.blocks);
  const interrupted = blocks.some((b) => b.type === 'text' && b.text.startsWith(INTERRUPTION));
  return interrupted || !blocks.some((block) => block.type === 'tool-result');
}

export const claudeCode: Client = {
  name: 'Claude Code',
  recognises: (headers) => productOf(headers) === 'claude-cli' || !!hint(headers, 'session-id'),
  read: (headers, prompt) => ({
    ...classify(headers, prompt),
    agentKey: hint(headers, 'agent-id'),
    parentAgentKey: hint(headers, 'parent-agent-id'),
    agentName: hint(headers, 'agent-type'),
    turnKey: hint(headers, 'prompt-id'),
    toolDurations: toolDurations(headers),
  }),
  typedText,
  isCommandOutput,
  mayHoldPrompt,
  workspaceOf: (prompt) => findInOpening(prompt, /working directory: (.+)/i),
  moves: worktreeMoves,
  spawnOf: (toolUse) =>
    SPAWNING_TOOLS.includes(toolUse.name) ? readTaskTool(toolUse, 'general-purpose') : null,
  // The child's own text comes first, indented, and may quote other agents' ids.
  spawnedAgentOf: (text) => [...text.matchAll(/^agentId: (\w+)/gm)].at(-1)?.[1] ?? null,
  isDeclined: (text) => DECLINED.test(text),
  canRewind: true,
  ownHeaders: /^(x-)?(claude|cc)-|^x-(app|client-app|organization-uuid)$/,
  threadHeader: 'x-claude-code-session-id',
  instructionFile: {
    heading: /^Contents of ([^\n]{1,500}?\.md)(?: \([^\n]{0,200}\))?:$/,
    ending: '</system-reminder>',
  },
  passages,
  definitionsOf,
  // In an editor's terminal.
  builtInServers: ['ide'],
  plan: claudePlan,
  subagents: {
    idOf: (headers) => hint(headers, 'agent-id'),
    nameOf(headers) {
      const type = hint(headers, 'agent-type');
      return type === 'custom' ? undefined : type;
    },
    definitionOf: (name) => `.claude/agents/${name}.md`,
  },
  recipe: ({ Anthropic }) => ({
    variables: { ANTHROPIC_BASE_URL: Anthropic, CLAUDE_CODE_GATEWAY_HINT_HEADERS: '1' },
    command: 'claude',
  }),
};
