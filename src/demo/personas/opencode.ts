import { writer } from '../../dialects/openai-chat/writer';
import { HOUR } from '../../model/units';
import { guidance } from '../content/prose';
import { text } from '../thread';
import { MADE_UP_KEY, tool, type Delegation, type Identity, type Persona } from './persona';
import { toolbox } from './toolbox';

const { tools, invoke } = toolbox(
  { read: 'read', search: 'grep', edit: 'edit', shell: 'bash' },
  { path: 'filePath', before: 'oldString', after: 'newString' },
);
const ALL_TOOLS = [...tools, tool('task', 'Starts a subagent.', ['prompt', 'subagent_type'])];

function sessionOf({ id }: Identity): string {
  return `ses_${id}`;
}

export const openCode: Persona = {
  writer,
  provider: 'openai',
  baseUrl: 'https://api.deepseek.com',
  settings: { stream: true, stream_options: { include_usage: true } },
  caching: () => ({ ttlMs: HOUR, reportsWrites: false }),
  system: ({ workspace }, { name }) => [
    guidance(`You are the ${name} agent in a terminal.\nWorking directory: ${workspace}`, 9000),
  ],
  tools: ({ parent }) => (parent ? tools : ALL_TOOLS),
  preamble: () => [],
  requestHeaders: ({ agent }) => [
    ['user-agent', 'opencode/1.19.5'],
    ['authorization', `Bearer ${MADE_UP_KEY}`],
    ['x-session-affinity', sessionOf(agent)],
    ...(agent.parent ? [['x-parent-session-id', sessionOf(agent.parent)] as const] : []),
  ],
  invoke,
};

export const taskTool: Delegation = {
  invoke: ({ type, description, prompt }) => {
    return { name: 'task', input: { description, prompt, subagent_type: type } };
  },
  briefing: (_child, { prompt }) => text(prompt),
  receipt: (child, report) => `<task id="${sessionOf(child)}">\n${report ?? ''}\n</task>`,
  notification: (child, _toolUseId, report) => text(taskTool.receipt(child, report)),
};
