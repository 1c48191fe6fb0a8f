import type { Tool } from '../../dialects/writer';
import { writer } from '../../dialects/openai-responses/writer';
import type { Block } from '../../model/message';
import { HOUR, MINUTE } from '../../model/units';
import type { HeaderList } from '../../model/wire';
import type { Operation } from '../content/actions';
import { guidance } from '../content/prose';
import { MADE_UP_KEY, tool } from './persona';
import type { Delegation, Identity, Occasion, Persona } from './persona';
import type { Quota, Reading } from './quota';

/** Codex's one free-text tool, which runs a script. */
const SCRIPT_TOOL = 'exec';
const COLLABORATION = 'collaboration';
const TOOLS: Tool[] = [
  { name: SCRIPT_TOOL, namespace: 'functions', description: guidance('Runs a script.', 9000) },
  ...[
    tool('spawn_agent', 'Starts another agent.', ['task_name', 'message'], 4000),
    tool('send_message', 'Writes to another agent.', ['target', 'message']),
  ].map((member) => ({ ...member, namespace: COLLABORATION })),
];

function scriptFor(operation: Operation): string {
  const run = (cmd: string) => `text(await tools.exec_command(${JSON.stringify({ cmd })}));`;
  switch (operation.kind) {
    case 'read': {
      const { path, offset, limit } = operation;
      return run(`nl -ba ${path} | sed -n '${offset},${offset + limit - 1}p'`);
    }
    case 'search':
      return run(`rg -n ${operation.pattern}`);
    case 'shell':
      return run(operation.command);
    case 'edit': {
      const change = [operation.before.replace(/^/gm, '-'), operation.after.replace(/^/gm, '+')];
      const update = [`*** Update File: ${operation.path}`, '@@', ...change];
      const patch = ['*** Begin Patch', ...update, '*** End Patch'].join('\n');
      return `text(await tools.apply_patch(${JSON.stringify(patch)}));`;
    }
  }
}

function pathOf({ name, parent }: Identity): string {
  return parent ? `${pathOf(parent)}/${name}` : '/root';
}

function threadHeaders({ sessionId, agent, turnId }: Occasion): HeaderList {
  const threadOf = ({ id, parent }: Identity) => (parent ? id : sessionId);
  const metadata = {
    agent_name: pathOf(agent),
    turn_id: turnId,
    request_kind: 'turn',
    thread_source: agent.parent ? 'subagent' : 'user',
  };
  return [
    ['session-id', sessionId],
    ['thread-id', threadOf(agent)],
    ['x-codex-turn-metadata', JSON.stringify(metadata)],
    ...(agent.parent ? [['x-codex-parent-thread-id', threadOf(agent.parent)] as const] : []),
  ];
}

function windowHeaders({ lengthMs, used, resetSeconds }: Reading): HeaderList {
  const prefix = `x-codex-${lengthMs === 5 * HOUR ? 'primary' : 'secondary'}`;
  return [
    [`${prefix}-used-percent`, String(Math.round(100 * used))],
    [`${prefix}-window-minutes`, String(lengthMs / MINUTE)],
    [`${prefix}-reset-at`, String(resetSeconds)],
  ];
}

/** On a ChatGPT login where there is a quota, and otherwise on an API key. */
export function codex(quota: Quota | null): Persona {
  return {
    writer,
    provider: 'openai',
    baseUrl: quota ? 'https://chatgpt.com/backend-api/codex' : 'https://api.openai.com/v1',
    settings: { stream: true, store: false, reasoning: { effort: 'medium', summary: 'auto' } },
    caching: () => ({ ttlMs: 30 * MINUTE, reportsWrites: true }),
    system: () => [guidance('You work with the user in their repository.', 18_000)],
    tools: () => TOOLS,
    preamble({ workspace }) {
      const context = `<environment_context>\n<cwd>${workspace}</cwd>\n</environment_context>`;
      return [{ type: 'text', text: context, injected: true }];
    },
    requestHeaders: (occasion) => [
      ['user-agent', 'codex-tui/0.177.3'],
      ['originator', 'codex-tui'],
      ['authorization', `Bearer ${MADE_UP_KEY}`],
      ...(quota ? [['chatgpt-account-id', 'demo-account'] as const] : []),
      ...threadHeaders(occasion),
    ],
    responseHeaders: (at, usage) => quota?.spend(at, usage).flatMap(windowHeaders) ?? [],
    invoke: (operation) => ({ name: SCRIPT_TOOL, input: scriptFor(operation) }),
    outputOf: ({ output, failed }) => `Process exited with code ${failed ? 1 : 0}\n${output}`,
  };
}

function agentMessage(author: Identity | null, recipient: Identity | null, text: string): Block {
  const [from, to] = [author, recipient].map((agent) => agent && pathOf(agent));
  const raw = { author: from, recipient: to, content: [{ type: 'input_text', text }] };
  return { type: 'unknown', wireType: 'agent_message', raw };
}

export const collaboration: Delegation = {
  invoke: ({ type, prompt }) => ({
    name: 'spawn_agent',
    namespace: COLLABORATION,
    input: { task_name: type, message: prompt, fork_turns: 'none' },
  }),
  briefing: (child, { prompt }) => agentMessage(child.parent, child, prompt),
  receipt: (child) => JSON.stringify({ task_name: pathOf(child) }),
  notification: (child, _toolUseId, report) => agentMessage(child, child.parent, report),
};
