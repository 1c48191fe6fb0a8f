// Each client does one task twice, before and after all its fixes. Each test reads both runs.

import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Fix } from '../../src/model/savings';
import {
  agentCall,
  bashCall,
  createSandbox,
  inOrder,
  runClaudeCode,
  runCodex,
  writeFile,
  type Sandbox,
} from '../support/agents';
import { makeFixes, mcpServer } from '../support/fixes';
import { startModelServer, type ModelRequest, type Script } from '../support/model-server';

const SKILL = '---\nname: pruning\ndescription: How to prune roses\n---\nCut above a bud.\n';
const DONE = { text: 'Done.' };

type Run = ModelRequest[];

function twoRuns(
  client: string,
  task: {
    prepare(sandbox: Sandbox): void;
    script(sandbox: Sandbox): Script;
    run(sandbox: Sandbox, baseUrl: string): Promise<unknown>;
    fixes: Fix[];
  },
) {
  const runs: Run[] = [];
  beforeAll(async () => {
    const [sandbox, model] = [
      createSandbox(),
      await startModelServer(undefined, { webSockets: false }),
    ];
    task.prepare(sandbox);
    for (const fixes of [[], task.fixes]) {
      makeFixes(client, sandbox, fixes);
      model.play(task.script(sandbox));
      await task.run(sandbox, model.url);
      runs.push(model.generations.map(({ request }) => request));
    }
    await model.close();
    sandbox.remove();
  });
  return <T>(read: (run: Run) => T) => runs.map(read);
}

function sends(text: string) {
  return (run: Run) => run.some(({ body }) => JSON.stringify(body).includes(text));
}

function resultOf(id: string, run: Run): string {
  return run.flatMap(({ toolResults }) => toolResults).find((result) => result.id === id)!.text;
}

function isOverCap(id: string) {
  return (run: Run) => resultOf(id, run).length > 4000 * 4 * 1.25;
}

describe('Claude Code', () => {
  const isSubagent = ({ headers }: ModelRequest) => 'x-claude-code-agent-id' in headers;
  const given = (task: string, run: Run) =>
    run.find((request) => isSubagent(request) && request.firstUserText.includes(task))!;

  const beforeAndAfter = twoRuns('Claude Code', {
    prepare({ home, workspace }) {
      const [shared, own] = [{ 'my.tickets': mcpServer('tickets') }, { wiki: mcpServer('wiki') }];
      writeFile(join(workspace, '.mcp.json'), {
        mcpServers: { ...shared, logs: mcpServer('logs') },
      });
      writeFile(join(home, '.claude.json'), { mcpServers: own });
      writeFile(join(home, 'plugin.json'), { mcpServers: { chat: mcpServer('chat') } });
      writeFile(join(workspace, 'CLAUDE.md'), 'Oil the shears.\n');
      writeFile(join(workspace, '.claude/skills/pruning/SKILL.md'), SKILL);
      const reviewer = '---\nname: reviewer\ndescription: Reviews\nmodel: opus\n---\nReview.\n';
      writeFile(join(workspace, '.claude/agents/review.md'), reviewer);
      writeFile(join(workspace, 'web/package-lock.json'), '{ "lockfileVersion": 3 }\n');
    },
    script({ workspace }) {
      const toolCalls = [
        {
          id: 'lock',
          name: 'Read',
          input: { file_path: join(workspace, 'web/package-lock.json') },
        },
        bashCall('seq 5500', 'shell'),
        { id: 'server', name: 'mcp__logs__dump', input: {} },
        ...['Explore', 'general-purpose', 'reviewer'].map((type) =>
          agentCall(type, type, `Be ${type}`),
        ),
      ];
      const long = {
        toolCalls: [bashCall('pwd')],
        usage: { input: 0, cacheRead: 195_000, cacheWrite: 0 },
      };
      const longer = { ...long, usage: { ...long.usage, cacheRead: 205_000 } };
      const main = inOrder({ toolCalls }, long, longer, DONE);
      return (request) => (isSubagent(request) ? DONE : main(request));
    },
    run: (sandbox, baseUrl) =>
      runClaudeCode(sandbox, {
        prompt: 'Tidy the shed',
        baseUrl,
        args: ['--allowedTools=mcp__logs', `--mcp-config=${join(sandbox.home, 'plugin.json')}`],
        env: { CLAUDE_CODE_GATEWAY_HINT_HEADERS: '1' },
      }),
    fixes: [
      ...['my_tickets', 'wiki', 'chat'].map((name): Fix => ({ kind: 'mcp-server', name })),
      { kind: 'skills', names: ['pruning'] },
      { kind: 'subagent-model', agent: 'Explore', model: 'claude-haiku-5-5' },
      { kind: 'subagent-model', agent: 'general-purpose', model: 'claude-sonnet-5-6' },
      { kind: 'subagent-model', agent: 'reviewer', model: 'claude-sonnet-5-6' },
      { kind: 'cache-lifetime', agent: 'main', ttl: '1h' },
      { kind: 'cache-lifetime', agent: 'subagents', ttl: '1h' },
      { kind: 'lock-file', name: 'package-lock.json' },
      { kind: 'output-cap', tool: 'Bash', tokens: 4000 },
      { kind: 'output-cap', tool: 'mcp', tokens: 4000 },
      { kind: 'compaction', tokens: 200_000 },
    ],
  });

  test.each([
    'mcp__my_tickets__dump',
    'Instructions of tickets',
    'mcp__wiki__dump',
    'Instructions of wiki',
    'mcp__chat__dump',
    'How to prune roses',
    'lockfileVersion',
  ])('no longer sends "%s"', (text) => {
    expect(beforeAndAfter(sends(text))).toEqual([true, false]);
  });

  test('keeps the other servers, and its own model', () => {
    expect(beforeAndAfter(sends('Instructions of logs'))).toEqual([true, true]);
    expect(beforeAndAfter((run) => run[0]!.model)).toEqual(['claude-opus-5-6', 'claude-opus-5-6']);
  });

  test.each([
    ['Explore', 'claude-haiku-5-5'],
    ['general-purpose', 'claude-sonnet-5-6'],
    ['reviewer', 'claude-sonnet-5-6'],
  ])('runs %s on %s, with the same tools', (type, model) => {
    const [before, after] = beforeAndAfter((run) => given(`Be ${type}`, run));
    expect([before!.model, after!.model]).toEqual(['claude-opus-5-6', model]);
    expect(after!.tools).toEqual(before!.tools);
    expect(sends('Oil the shears')([after!])).toBe(sends('Oil the shears')([before!]));
  });

  test("asks for an hour's cache", () => {
    const asksForHour = sends('"ttl":"1h"');
    expect(beforeAndAfter((run) => asksForHour(run.slice(0, 1)))).toEqual([false, true]);
    expect(beforeAndAfter((run) => asksForHour(run.filter(isSubagent)))).toEqual([false, true]);
  });

  test.each(['shell', 'server'])('caps the output of the %s', (id) => {
    expect(beforeAndAfter(isOverCap(id))).toEqual([true, false]);
  });

  test('compacts just past the size, and not just short of it', () => {
    const compactionAt = (run: Run) =>
      run
        .filter((request) => !isSubagent(request))
        .findIndex(({ headers }) => 'x-claude-code-compaction' in headers);
    expect(beforeAndAfter(compactionAt)).toEqual([-1, 3]);
  });
});

describe('Codex', () => {
  const isSubagent = ({ headers }: ModelRequest) => 'x-openai-subagent' in headers;

  const beforeAndAfter = twoRuns('Codex', {
    prepare({ home, workspace }) {
      const own = {
        projects: { [workspace]: { trust_level: 'trusted' } },
        mcp_servers: { 'my-tickets': mcpServer('tickets'), logs: mcpServer('logs') },
      };
      const shared = { tool_output_token_limit: 9000, mcp_servers: { wiki: mcpServer('wiki') } };
      writeFile(join(home, '.codex/config.toml'), stringify(own));
      writeFile(join(workspace, '.codex/config.toml'), stringify(shared));
      writeFile(join(workspace, '.agents/skills/pruning/SKILL.md'), SKILL);
    },
    script() {
      const run = (id: string, cmd: string) => ({
        id,
        name: 'exec',
        input: `text(await tools.exec_command({cmd: "${cmd}"}))`,
      });
      const input = { task_name: 'look', message: 'Look around', fork_turns: 'none' };
      const main = inOrder(
        {
          toolCalls: [
            run('shell', 'seq 6000'),
            { name: 'spawn_agent', namespace: 'collaboration', input },
          ],
        },
        { toolCalls: [{ name: 'wait_agent', namespace: 'collaboration', input: {} }] },
        { toolCalls: [run('long', 'pwd')], usage: { input: 205_000, cacheRead: 0, cacheWrite: 0 } },
        DONE,
      );
      return (request) => (isSubagent(request) ? DONE : main(request));
    },
    run: (sandbox, url) =>
      runCodex(sandbox, {
        prompt: 'Tidy the shed',
        baseUrl: `${url}/v1`,
        args: ['-c', 'sandbox_mode="danger-full-access"'],
      }),
    fixes: [
      { kind: 'mcp-server', name: 'my_tickets' },
      { kind: 'mcp-server', name: 'wiki' },
      { kind: 'skills', names: ['pruning'] },
      { kind: 'subagent-model', agent: 'subagents', model: 'gpt-6.1-sol' },
      { kind: 'output-cap', tool: '*', tokens: 4000 },
      { kind: 'compaction', tokens: 200_000 },
    ],
  });

  test.each(['Instructions of tickets', 'Instructions of wiki', 'pruning/SKILL.md'])(
    'no longer sends "%s"',
    (text) => expect(beforeAndAfter(sends(text))).toEqual([true, false]),
  );

  test('keeps the other servers', () => {
    expect(beforeAndAfter(sends('Instructions of logs'))).toEqual([true, true]);
  });

  test('runs only its subagents on the other model', () => {
    expect(beforeAndAfter((run) => [run[0]!.model, run.find(isSubagent)!.model])).toEqual([
      ['gpt-6.3-astra', 'gpt-6.3-astra'],
      ['gpt-6.3-astra', 'gpt-6.1-sol'],
    ]);
  });

  test("caps a tool's output, though the project has a limit of its own", () => {
    expect(beforeAndAfter(isOverCap('shell'))).toEqual([true, false]);
  });

  test('compacts past the size', () => {
    expect(beforeAndAfter(sends('compaction_trigger'))).toEqual([false, true]);
  });
});
