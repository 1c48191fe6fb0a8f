import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { SessionDetail, SessionList } from '../../src/model/api';
import { baseUrlsOf } from '../../webview/pages/connect/recipes';
import {
  byPrompt,
  claudeCodeSubagentTree,
  createSandbox,
  FLAKY_TEST_PROMPT,
  flakyTestScenario,
  geminiCli,
  outputOf,
  runClaudeCode,
  tracedSubagentTree,
} from '../support/agents';
import { startTestEngine } from '../support/engine';
import { startModelServer } from '../support/model-server';
import { journalText } from '../support/store/journals';
import { toolOutcomesOf } from '../support/tracing';

test('real agents in a figures-only folder leave their cost and tree, and none of their text', async () => {
  const sandbox = createSandbox();
  const model = await startModelServer();
  const options = { upstream: model.url, config: { figuresOnly: [sandbox.workspace] } };
  let engine = await startTestEngine(options);
  onTestFinished(() => engine.stop().then(() => model.close()));
  // With the Connect page's URLs no origin is known, so only the requests say where the agent works.
  const { Anthropic, Gemini } = baseUrlsOf(engine.url);

  model.play(flakyTestScenario(sandbox.workspace));
  const result = await runClaudeCode(sandbox, { prompt: FLAKY_TEST_PROMPT, baseUrl: Anthropic });

  const [prompt, task] = ['Tidy up the garden shed', 'Count the flower pots'];
  const invoke = { name: 'invoke_agent', input: { agent_name: 'generalist', prompt: task } };
  const complete = { name: 'complete_task', input: { result: { response: 'Nine flower pots.' } } };
  const turns = { [prompt]: [{ toolCalls: [invoke] }, { text: 'Done.' }] };
  model.play(byPrompt({ ...turns, [task]: [{ toolCalls: [complete] }] }));
  outputOf(await sandbox.run(geminiCli(sandbox.home, { prompt, baseUrl: Gemini })));

  await engine.settled();
  await engine.stop();
  const words =
    /flaky|auth\.test|token\.js|token refresh|refresh\(|refreshed|the clock|last-run|garden|flower/i;
  expect(words.exec(journalText(engine.dataDir))?.[0]).toBeUndefined();

  rmSync(path.join(engine.dataDir, 'index.sqlite'));
  engine = await startTestEngine({ dataDir: engine.dataDir });
  await engine.settled();
  const { sessions } = await engine.api<SessionList>('/api/sessions');
  const [gemini, claude] = await Promise.all(
    sessions.map(({ id }) => engine.api<SessionDetail>(`/api/sessions/${id}`)),
  );
  expect(sessions.map(({ title }) => title)).toEqual(['Gemini CLI session', 'Claude Code session']);
  expect(claude.session.costUsd).toBeCloseTo(result.total_cost_usd, 9);
  expect(tracedSubagentTree(claude.agents)).toEqual(claudeCodeSubagentTree(sandbox.home));
  expect(toolOutcomesOf(claude)).toContain('Bash error');
  expect(tracedSubagentTree(gemini.agents)).toEqual([
    { name: 'generalist', spawnedBy: gemini.toolCalls[0].id, children: [] },
  ]);
});
