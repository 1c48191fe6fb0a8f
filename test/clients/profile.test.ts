import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import type { SetupChange, WhatIf } from '../../src/model/subjects';
import { HOUR } from '../../src/model/units';
import {
  agentCall,
  bashCall,
  byPrompt,
  FLAKY_TEST_PROMPT,
  flakyTestScenario,
  inOrder,
  runCodex,
  writeFile,
} from '../support/agents';
import { furnishForClaudeCode, mcpServer, section, skillFile } from '../support/agents/furnish';
import { causesOf, onlyProfile } from '../support/profile';
import { ClaudeCodeTracing, PROMPT } from './claude-code-tracing';

const DONE = { text: 'Done.' };
const claude = new ClaudeCodeTracing();

test('a healthy Claude Code session with subagents has no findings', async () => {
  const { workspace } = claude.sandbox;
  writeFile(join(workspace, 'CLAUDE.md'), 'Oil the shears.\n');
  claude.model.play(flakyTestScenario(workspace));
  await claude.run({ prompt: FLAKY_TEST_PROMPT });
  claude.model.play(() => DONE);
  await claude.run({ prompt: 'Thank you', args: ['--continue'] });

  const profile = await onlyProfile(claude);
  expect(causesOf(profile)).toEqual([]);
  expect(profile.attribution.map(({ source }) => source)).toEqual(
    expect.arrayContaining([
      'main › Instruction files › CLAUDE.md',
      'main › Tool definitions › built in › Bash',
      `main › User text › ${FLAKY_TEST_PROMPT}`,
      'Explore › Tool results › Read › src/token.js',
    ]),
  );
});

test.each(['claude-opus-5-6', 'claude-sonnet-4-6'])(
  'on %s, all that Claude Code loads is a subject, and cutting a heading saves what was predicted',
  async (model) => {
    const { sandbox, engine } = claude;
    furnishForClaudeCode(sandbox);
    const uses = [
      { name: 'Skill', input: { skill: 'pruning' } },
      agentCall('gardener', 'Dig', 'Dig the bed'),
    ];
    async function run() {
      claude.model.advanceClock(2 * HOUR);
      claude.model.play(byPrompt({ [PROMPT]: [{ toolCalls: uses }, DONE] }));
      return (await claude.run({ args: [`--model=${model}`] })).total_cost_usd;
    }
    await run();

    const { subjects } = await onlyProfile(claude);
    const rows = Object.fromEntries(subjects.map((subject) => [subject.id, subject]));
    expect(rows).toMatchObject({
      'skill:pruning': { useCount: 1, path: expect.stringMatching(/pruning.SKILL\.md$/) },
      'skill:weeding': { useCount: 0 },
      'subagent:gardener': { useCount: 1 },
      'subagent:Plan': { useCount: 0 },
      'hook:SessionStart': { kind: 'hook' },
      'hook:PostToolUse': { kind: 'hook' },
    });
    const servers = subjects.filter(({ kind }) => kind === 'mcp-server');
    expect(servers.map(({ name }) => name).sort()).toEqual(['almanac', 'seeds']);
    // Ten deferred names and 1,400 characters of instructions.
    for (const { standingTokens } of servers) expect(standingTokens / 420).toBeCloseTo(1, 0.7);
    expect(rows['instructions:CLAUDE.md#Testing'].standingTokens / 6000).toBeCloseTo(1, 1);

    const route = `/api/sessions/${subjects[0].example.sessionId}/what-if`;
    const { costUsd } = await engine.api<WhatIf>(
      `${route}?without=${encodeURIComponent('CLAUDE.md › Testing')}`,
    );
    writeFile(join(sandbox.workspace, 'CLAUDE.md'), section('Style', 400));
    expect(costUsd! / (await run())).toBeCloseTo(1, 1.5);
    await engine.settled();
    const { changes } = await engine.api<{ changes: SetupChange[] }>('/api/setup-changes');
    expect(changes).toMatchObject([{ isTooEarly: true, edits: [{ what: 'instructions' }] }]);
  },
);

test.each([
  ['model-changed', ['--model=claude-sonnet-5-6']],
  ['tools-changed', ['--tools=Read,Bash']],
])('Claude Code resumed with other flags misses for %s', async (cause, args) => {
  // With newer models it goes on sending the tools that it began with, which keeps the cache.
  const model = '--model=claude-sonnet-4-6';
  await claude.run({ args: [model] });
  await claude.run({ prompt: 'And the greenhouse', args: ['--continue', model, ...args] });

  const profile = await onlyProfile(claude);
  expect(causesOf(profile)).toEqual([`cache-miss ${cause}`]);
  expect(profile.lost.costUsd).toBeGreaterThan(0);
});

test("Claude Code's compaction is no miss, and shows what it dropped", async () => {
  const list = (command: string) => ({ toolCalls: [bashCall(command)] });
  const nearlyFull = { ...list('ls'), usage: { input: 960_000 } };
  const summary = { text: '<summary>The shed is half tidy.</summary>' };
  claude.model.play(inOrder(list('seq 2000'), list('pwd'), nearlyFull, summary, DONE));
  await claude.run({});

  const profile = await onlyProfile(claude);
  const { calls } = await claude.onlySession();
  expect(causesOf(profile)).toEqual(['context-nearly-full']);
  expect(profile.compactions).toMatchObject([
    { costUsd: calls[3]!.costUsd, tokensAfter: calls[4]!.contextTokens, summary: summary.text },
  ]);
  expect(profile.compactions[0]!.dropped).toContainEqual(
    expect.objectContaining({ name: 'seq 2000' }),
  );
});

test('a healthy Codex session, whose history the server holds, has no findings', async () => {
  const { sandbox, model, engine } = claude;
  writeFile(join(sandbox.workspace, 'AGENTS.md'), 'Oil the shears.\n');
  writeFile(join(sandbox.workspace, '.agents/skills/mowing/SKILL.md'), skillFile('mowing'));
  const config = { mcp_servers: { almanac: mcpServer(sandbox, 'almanac') } };
  writeFile(join(sandbox.home, '.codex/config.toml'), stringify(config));
  const run = (cmd: string) => ({
    thinking: 'Look first.',
    toolCalls: [{ name: 'exec', input: `text(await tools.exec_command({cmd: "${cmd}"}))` }],
  });
  model.play(inOrder(run('ls'), run('seq 2000'), run('pwd'), DONE));
  await runCodex(sandbox, { prompt: PROMPT, baseUrl: engine.baseUrl('openai') });

  const profile = await onlyProfile(claude);
  expect(causesOf(profile)).toEqual([]);
  const kinds = profile.attribution.map(({ kind }) => kind);
  expect(kinds).toEqual(expect.arrayContaining(['system', 'tools', 'reasoning']));
  expect(kinds).not.toContain('unseen');
  expect(profile.attribution).toContainEqual(
    expect.objectContaining({ name: 'AGENTS.md', callCount: 4 }),
  );
  expect(profile.attribution).toContainEqual(
    expect.objectContaining({ name: 'seq 2000', callCount: 2 }),
  );
  expect(profile.subjects.map(({ id }) => id)).toEqual(
    expect.arrayContaining(['skill:mowing', 'mcp-server:almanac']),
  );
});
