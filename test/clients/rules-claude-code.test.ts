import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import type { SessionDetail } from '../../src/model/api';
import {
  agentCall,
  ANTHROPIC_KEY,
  bashCall,
  byPrompt,
  claudeCode,
  createSandbox,
} from '../support/agents';
import { runClaudeCode, writeFile, type Sandbox } from '../support/agents';
import { createGate } from '../support/model-server';
import { listenForTest, startUpstream } from '../support/relay/servers';
import { HAIKU, RuleBench } from '../support/rules';
import { HINT_MODES, PROMPT } from './claude-code-tracing';

const bench = new RuleBench();
const TASK = 'Look over the rake';
let sandbox: Sandbox;

beforeEach(() => void (sandbox = createSandbox()));

const options = (env = {}) => ({ prompt: PROMPT, baseUrl: bench.engine.baseUrl('anthropic'), env });

function defineAgent(name: string): void {
  const definition = `---\r\nname: ${name}\r\ndescription: Reviews\r\n---\r\nYou are the ${name}.\r\nBe strict.\r\n`;
  writeFile(join(sandbox.workspace, '.claude', 'agents', `${name}.md`), definition);
}

test('a budget stops a subagent and its parent at once, with our message', async () => {
  const usage = { output: 1_000_000 };
  bench.model.play(
    byPrompt({
      [PROMPT]: [{ toolCalls: [agentCall('general-purpose', 'Rake', TASK)] }],
      [TASK]: [{ toolCalls: [bashCall('true')], usage }],
    }),
  );
  await bench.setRules({ budgets: { sessionUsd: 1 } });
  const { exitCode, stdout } = await sandbox.run(claudeCode(options()));

  expect(exitCode).toBe(1);
  expect(stdout).toContain('of the $1.00 session budget');
  const calls = await bench.calls();
  expect(calls.map(({ status }) => status)).toEqual([200, 200, 402, 402]);
  expect(calls.map(({ agentId }) => agentId === calls[0]!.agentId)).toEqual([
    true,
    false,
    false,
    true,
  ]);
});

describe.each(HINT_MODES)('%s', (_, env) => {
  test('custom and built-in subagents with the same task each take their own route', async () => {
    ['code-reviewer', 'style-reviewer'].forEach(defineAgent);
    const types = ['code-reviewer', 'style-reviewer', 'Explore'];
    // The parent's reply stays open until a child has called.
    const endGate = createGate();
    bench.model.play(
      byPrompt({
        [PROMPT]: [
          { toolCalls: types.map((type) => agentCall(type, 'Rake', TASK)), endGate },
          ({ toolResults }) => ({
            text: toolResults.map(({ text }) => /Seen by \S+/.exec(text)).join(),
          }),
        ],
        [TASK]: [
          () => {
            endGate.release();
            return { toolCalls: [bashCall('echo rusty')] };
          },
          ({ model, toolResults }) => ({
            text: `Seen by ${model}:${toolResults[0]!.text.slice(0, 5)}`,
          }),
        ],
      }),
    );
    await bench.setRules({
      subagentRoutes: {
        'code-reviewer': { provider: 'openai', model: 'gpt-4o' },
        Explore: { provider: 'anthropic', model: HAIKU },
      },
    });
    const { result } = await runClaudeCode(sandbox, options(env));

    const own = bench.model.generations[0]!.request.model;
    expect(result.split(',').sort()).toEqual(
      [HAIKU, own, 'gpt-4o'].map((model) => `Seen by ${model}:rusty`),
    );
    const translated = bench.model.exchanges.filter(({ url }) => url === '/v1/chat/completions');
    expect(translated).toHaveLength(2);
    expect(translated[0]!.body).toContain('You are the code-reviewer.');
    expect(JSON.stringify(translated)).not.toContain(ANTHROPIC_KEY);

    const [{ sessionId }] = await bench.calls();
    const { agents, calls, session } = await bench.engine.api<SessionDetail>(
      `/api/sessions/${sessionId}`,
    );
    const modelsOf = (id: string) =>
      calls.filter(({ agentId }) => agentId === id).map(({ model }) => model);
    expect(Object.fromEntries(agents.map(({ name, id }) => [name, modelsOf(id)]))).toEqual({
      main: [own, own],
      'code-reviewer': ['gpt-4o', 'gpt-4o'],
      'style-reviewer': [own, own],
      Explore: [HAIKU, HAIKU],
    });
    expect(session).toMatchObject({ unpricedCalls: 0, unknownUsageCalls: 0 });
  });
});

test('a custom subagent that has no file is routed, to a host that sends no usage', async () => {
  const agents = JSON.stringify({ gardener: { description: 'Gardens', prompt: 'You garden.' } });
  const chunk = { choices: [{ delta: { content: 'Raked elsewhere.' }, finish_reason: 'stop' }] };
  const host = await listenForTest(
    createServer((request, response) => {
      request.resume().on('end', () => response.end(`data: ${JSON.stringify(chunk)}\n\n`));
    }),
  );
  const delegate = { toolCalls: [agentCall('gardener', 'Rake', TASK)] };
  bench.model.play(({ toolResults: [report] }) => (report ? { text: report.text } : delegate));
  const route = { provider: 'openai', model: 'local', baseUrl: host.url };
  await bench.setRules({ subagentRoutes: { gardener: route } });
  const { result } = await runClaudeCode(sandbox, { ...options(), args: ['--agents', agents] });

  expect(result).toContain('Raked elsewhere.');
  expect((await bench.calls())[1]).toMatchObject({ model: 'local', outcome: 'ok', usage: null });
});

test("Claude Code returns a routed subagent's thought signature to Gemini", async () => {
  const signed = { extra_content: { google: { thought_signature: 'c2lnbmVk' } } };
  const called = { name: 'Bash', arguments: '{"command":"echo rusty"}' };
  const gemini = await startUpstream(({ body, response }) => {
    const [returned] = JSON.parse(String(body)).messages.flatMap(
      (message: { tool_calls?: object[] }) => message.tool_calls ?? [],
    );
    const delta = returned
      ? { content: `Got ${returned.extra_content.google.thought_signature}.` }
      : { tool_calls: [{ id: 'one', type: 'function', function: called, ...signed }] };
    response.end(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: 'stop' }] })}\n\n`);
  });
  const delegate = { toolCalls: [agentCall('Explore', 'Rake', TASK)] };
  bench.model.play(({ toolResults: [report] }) => (report ? { text: report.text } : delegate));
  const route = { provider: 'openai', model: 'gemini-3.1-pro-preview', baseUrl: gemini.url };
  await bench.setRules({ subagentRoutes: { Explore: route } });

  expect((await runClaudeCode(sandbox, options())).result).toContain('Got c2lnbmVk.');
});
