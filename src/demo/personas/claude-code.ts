import { writer } from '../../dialects/anthropic/writer';
import type { Tool } from '../../dialects/writer';
import { HOUR, MINUTE, toTimestamp, type EpochMs } from '../../model/units';
import type { Usage } from '../../model/usage';
import type { HeaderList } from '../../model/wire';
import { guidance } from '../content/prose';
import { text } from '../thread';
import { MADE_UP_KEY, tool, type Delegation, type Occasion, type Persona } from './persona';
import type { Quota, Reading } from './quota';
import { toolbox } from './toolbox';

const INPUT_TOKENS_A_MINUTE = 800_000;

const { tools, invoke } = toolbox({ read: 'Read', search: 'Grep', edit: 'Edit', shell: 'Bash' });
const ALL_TOOLS = [
  ...tools,
  tool('Agent', 'Hands a task to a subagent.', ['prompt', 'description', 'subagent_type'], 6000),
  tool('Write', 'Creates a file.', ['file_path', 'content']),
  tool('Glob', 'Lists the files that match a pattern.', ['pattern']),
  tool('WebFetch', 'Fetches a page, and answers a question about it.', ['url', 'prompt']),
];

export function mcpServer(server: string, subjects: string[]): Tool[] {
  return subjects.flatMap((subject) =>
    ['list', 'get', 'create', 'update'].map((verb) => {
      return tool(`mcp__${server}__${verb}_${subject}`, `Use it to ${verb} a ${subject}.`, ['id']);
    }),
  );
}

function requestClassOf({ purpose, agent }: Occasion): string {
  if (purpose === 'step') return agent.parent ? 'subagent' : 'main';
  return purpose === 'title' ? 'auxiliary' : 'compaction';
}

function hintHeaders(occasion: Occasion): HeaderList {
  const { agent, finishedTools } = occasion;
  const hints = {
    'session-id': occasion.sessionId,
    'request-class': requestClassOf(occasion),
    'prompt-id': occasion.turnId,
    'agent-id': agent.parent && agent.id,
    'agent-type': agent.parent && agent.name,
    'parent-agent-id': agent.parent?.parent && agent.parent.id,
    compaction: occasion.purpose === 'compaction' && 'auto',
    'prev-tool-durations': finishedTools.map((run) => `${run.name}=${run.durationMs}`).join(';'),
  };
  return Object.entries(hints).flatMap(([name, value]) => {
    return value ? [[`x-claude-code-${name}`, value] as const] : [];
  });
}

function windowHeaders({ lengthMs, used, resetSeconds }: Reading): HeaderList {
  const prefix = `anthropic-ratelimit-unified-${lengthMs === 5 * HOUR ? '5h' : '7d'}`;
  return [
    [`${prefix}-status`, used < 0.9 ? 'allowed' : 'allowed_warning'],
    [`${prefix}-utilization`, String(used)],
    [`${prefix}-reset`, String(resetSeconds)],
  ];
}

function keyLimitHeaders(at: EpochMs, { input, cacheWrite }: Usage): HeaderList {
  const prefix = 'anthropic-ratelimit-input-tokens';
  return [
    [`${prefix}-limit`, String(INPUT_TOKENS_A_MINUTE)],
    [`${prefix}-remaining`, String(INPUT_TOKENS_A_MINUTE - input - cacheWrite)],
    [`${prefix}-reset`, toTimestamp(at + MINUTE)],
  ];
}

/** On a subscription where there is a quota, and otherwise on an API key. */
export function claudeCode(quota: Quota | null): Persona {
  const login: HeaderList = [
    ['authorization', `Bearer sk-ant-oat01-${MADE_UP_KEY}`],
    ['anthropic-beta', 'oauth-2025-04-20'],
  ];
  return {
    writer,
    provider: 'anthropic',
    baseUrl: 'https://api.anthropic.com',
    settings: { max_tokens: 32_000, stream: true, output_config: { effort: 'medium' } },
    caching: ({ parent }) => ({ ttlMs: quota && !parent ? HOUR : 5 * MINUTE, reportsWrites: true }),
    system: (project, { name, parent }) => [
      guidance(`You are the ${name} agent of a coding assistant.`, parent ? 7000 : 16_000),
      `Primary working directory: ${project.workspace}\nPlatform: linux`,
    ],
    tools: ({ name }) => (name === 'Explore' ? tools : ALL_TOOLS),
    preamble({ workspace }) {
      const rules = guidance(`Contents of ${workspace}/CLAUDE.md:`, 2400);
      return [text(`<system-reminder>\n${rules}\n</system-reminder>`)];
    },
    requestHeaders: (occasion) => [
      ['user-agent', 'claude-cli/2.1.358 (external, cli)'],
      ['x-app', 'cli'],
      ['anthropic-version', '2023-06-01'],
      ...(quota ? login : [['x-api-key', `sk-ant-api03-${MADE_UP_KEY}`] as const]),
      ...hintHeaders(occasion),
    ],
    responseHeaders: (at, usage) =>
      quota ? quota.spend(at, usage).flatMap(windowHeaders) : keyLimitHeaders(at, usage),
    invoke,
    outputOf: ({ output, failed }) => (failed ? `Exit code 1\n${output}` : output),
  };
}

export const agentTool: Delegation = {
  invoke: ({ type, description, prompt }, inBackground) => ({
    name: 'Agent',
    input: { description, prompt, subagent_type: type, run_in_background: inBackground },
  }),
  briefing: (_child, { prompt }) => text(prompt),
  receipt: (child, report) =>
    `${report ?? 'It is at work in the background.'}\nagentId: ${child.id}`,
  notification(child, toolUseId, result) {
    const fields = { 'task-id': child.id, 'tool-use-id': toolUseId, status: 'completed', result };
    const elements = Object.entries(fields).map(([tag, value]) => `<${tag}>${value}</${tag}>`);
    return text(['<task-notification>', ...elements, '</task-notification>'].join('\n'));
  },
};
