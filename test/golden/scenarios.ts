import { join } from 'node:path';
import {
  agentCall,
  ANTHROPIC_LOGIN_TOKEN,
  bashCall,
  byPrompt,
  FLAKY_TEST_PROMPT,
  flakyTestScenario,
  geminiCli,
  inOrder,
  openCode,
  outputOf,
  runClaudeCode,
  runCodex,
  sdkProgram,
  WEATHER_ANSWER,
  WEATHER_PROMPT,
  writeFile,
  type ClaudeCodeOptions,
  type Sandbox,
} from '../support/agents';
import type { TestEngine } from '../support/engine';
import type { ModelReply, ModelServer, Script } from '../support/model-server';

export interface Setup {
  sandbox: Sandbox;
  engine: TestEngine;
  model: ModelServer;
}

const PROMPT = 'Tidy up the garden shed';
const SECOND_PROMPT = 'And the attic';
const TASK = 'Count the flower pots';
const INSTRUCTIONS = 'Oil the shears.';
const DONE = { text: 'Done.' };

/** What the scenarios say in the user's name. It stays readable in the recordings. */
export const OWN_TEXTS = [PROMPT, SECOND_PROMPT, INSTRUCTIONS, FLAKY_TEST_PROMPT, WEATHER_PROMPT];

function claude({ sandbox, engine }: Setup, options: Partial<ClaudeCodeOptions> = {}) {
  const baseUrl = engine.baseUrl('anthropic');
  return runClaudeCode(sandbox, { prompt: PROMPT, baseUrl, ...options });
}

function bash(command: string): ModelReply {
  return { toolCalls: [bashCall(command)] };
}

async function claudeSubagents(setup: Setup) {
  const env = { CLAUDE_CODE_GATEWAY_HINT_HEADERS: '1' };
  writeFile(join(setup.sandbox.workspace, 'CLAUDE.md'), INSTRUCTIONS);
  setup.model.play(flakyTestScenario(setup.sandbox.workspace));
  await claude(setup, { prompt: FLAKY_TEST_PROMPT, env });
  setup.model.play(() => DONE);
  await claude(setup, { prompt: SECOND_PROMPT, args: ['--continue'], env });
}

async function claudeFork(setup: Setup) {
  const parent = [bash('ls'), { toolCalls: [agentCall('fork', 'Count', TASK)] }];
  setup.model.play(({ headers, step }) => {
    if (!headers['x-claude-code-agent-id']) return parent[step] ?? DONE;
    return step === parent.length ? bash('pwd') : DONE;
  });
  const login = { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: ANTHROPIC_LOGIN_TOKEN };
  await claude(setup, { env: { ...login, CLAUDE_CODE_FORK_SUBAGENT: '1' } });
}

async function claudeCompaction(setup: Setup) {
  const nearlyFull = { ...bash('ls'), usage: { input: 960_000 } };
  const summary = { text: '<summary>The shed is half tidy.</summary>' };
  setup.model.play(inOrder(bash('seq 2000'), bash('pwd'), nearlyFull, summary, DONE));
  await claude(setup);
}

async function claudeRetries(setup: Setup) {
  const model = '--model=claude-sonnet-4-6';
  const search = { name: 'WebSearch', input: { query: 'shed shelving' } };
  const busy = { error: { status: 529, message: 'Busy.' } };
  const found = { text: 'Shelves.', usage: { webSearches: 2 } };
  setup.model.play(inOrder(busy, { toolCalls: [search] }, found, DONE));
  await claude(setup, { args: [model] });
  await claude(setup, { prompt: SECOND_PROMPT, args: ['--continue', model, '--tools=Read,Bash'] });
}

function codexScript(): Script {
  const collaborate = (name: string, input: Record<string, unknown>): ModelReply => ({
    toolCalls: [{ name, namespace: 'collaboration', input }],
  });
  const run = (cmd: string): ModelReply => ({
    thinking: 'Look first.',
    toolCalls: [{ name: 'exec', input: `text(await tools.exec_command({cmd: "${cmd}"}))` }],
  });
  const child = inOrder(run('pwd'), DONE);
  const main = inOrder(
    run('ls missing'),
    collaborate('spawn_agent', { task_name: 'pots', message: TASK }),
    collaborate('wait_agent', {}),
    DONE,
  );
  return (request) => (request.headers['x-openai-subagent'] ? child : main)(request);
}

async function codexSubagent({ sandbox, engine, model }: Setup) {
  writeFile(join(sandbox.workspace, 'AGENTS.md'), INSTRUCTIONS);
  model.play(codexScript());
  const args = ['--model=gpt-5.6-sol'];
  await runCodex(sandbox, { prompt: PROMPT, baseUrl: engine.baseUrl('openai'), args });
}

async function geminiSubagent({ sandbox, engine, model }: Setup) {
  const invoke = { name: 'invoke_agent', input: { agent_name: 'generalist', prompt: TASK } };
  const read = { name: 'read_file', input: { file_path: 'pots.txt' } };
  const complete = { name: 'complete_task', input: { result: { response: 'No list.' } } };
  model.play(
    byPrompt({
      [PROMPT]: [{ thinking: 'Best delegated.', text: 'I will ask.', toolCalls: [invoke] }, DONE],
      [TASK]: [{ toolCalls: [read] }, { toolCalls: [complete] }],
    }),
  );
  const baseUrl = engine.baseUrl('gemini');
  outputOf(await sandbox.run(geminiCli(sandbox.home, { prompt: PROMPT, baseUrl })));
  const resumed = { prompt: SECOND_PROMPT, baseUrl, args: ['--resume=latest'] };
  outputOf(await sandbox.run(geminiCli(sandbox.home, resumed)));
}

async function openCodeSubagent({ sandbox, engine, model }: Setup) {
  const task = { description: 'Count', prompt: TASK, subagent_type: 'explore' };
  const list = { name: 'bash', input: { command: 'ls', description: 'List' } };
  const steps = byPrompt({
    [PROMPT]: [
      { toolCalls: [{ name: 'task', input: task }] },
      { toolCalls: [list], usage: { input: 990_000 } },
      DONE,
    ],
    [TASK]: [{ toolCalls: [{ name: 'read', input: { filePath: 'pots.txt' } }] }, DONE],
  });
  model.play((request) => (request.tools.length > 0 ? steps(request) : { text: 'In brief.' }));
  outputOf(await sandbox.run(openCode({ prompt: PROMPT, baseUrl: engine.baseUrl('anthropic') })));
}

async function agentsSdk({ sandbox, engine, model }: Setup) {
  const ask = { name: 'ask_forecaster', input: { input: 'Forecast for Oslo' } };
  model.play(inOrder({ toolCalls: [ask] }, { text: WEATHER_ANSWER }));
  const env = { OPENAI_BASE_URL: engine.baseUrl('openai') };
  outputOf(await sandbox.run(sdkProgram('openai-agents', env)));
}

interface Scenario {
  run: (setup: Setup) => Promise<void>;
  refusesWebSockets?: boolean;
  keepsFiguresOnly?: boolean;
}

export const SCENARIOS: Record<string, Scenario> = {
  'claude-code-subagents': { run: claudeSubagents },
  'claude-code-figures-only': { run: claudeSubagents, keepsFiguresOnly: true },
  'claude-code-fork': { run: claudeFork },
  'claude-code-compaction': { run: claudeCompaction },
  'claude-code-retries': { run: claudeRetries },
  'codex-websocket': { run: codexSubagent },
  'codex-http': { run: codexSubagent, refusesWebSockets: true },
  'gemini-cli': { run: geminiSubagent },
  opencode: { run: openCodeSubagent },
  'openai-agents-sdk': { run: agentsSdk },
};
