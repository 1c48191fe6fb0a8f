import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { CallDetail, SessionDetail, SessionList } from '../../src/model/api';
import {
  createSandbox,
  FLAKY_TEST_PROMPT,
  flakyTestScenario,
  runClaudeCode,
  type ClaudeCodeOptions,
} from '../support/agents';
import { startTestEngine, until, type TestEngine } from '../support/engine';
import { startModelServer, type ModelServer } from '../support/model-server';
import { purposesOf, servedUsage } from '../support/tracing';

const sandbox = createSandbox();
const env = { CLAUDE_CONFIG_DIR: join(sandbox.home, '.claude'), TRACEPANE_TRANSCRIPTS: 'on' };
let model: ModelServer;
let engine: TestEngine;

beforeAll(async () => {
  model = await startModelServer();
  engine = await startTestEngine({ upstream: model.url, env });
});

afterAll(async () => {
  await engine.stop();
  await model.close();
});

async function sessionsOf(reader: TestEngine): Promise<SessionDetail[]> {
  await reader.settled();
  const { sessions } = await reader.api<SessionList>('/api/sessions');
  sessions.sort((first, second) => first.startedAt.localeCompare(second.startedAt));
  return Promise.all(sessions.map(({ id }) => reader.api<SessionDetail>(`/api/sessions/${id}`)));
}

test('a run that is captured, then compacted and forked uncaptured, counts each call once', async () => {
  const run = (options: ClaudeCodeOptions) =>
    runClaudeCode(sandbox, { baseUrl: model.url, ...options });
  model.play(flakyTestScenario(sandbox.workspace));
  await run({ prompt: FLAKY_TEST_PROMPT, baseUrl: engine.baseUrl('anthropic') });
  const served = [...model.generations];
  model.play(() => ({ text: '<summary>The test is fixed.</summary>' }));
  const compacted = await run({ prompt: '/compact', args: ['--continue'] });
  const forked = await run({ prompt: 'Try another way', args: ['--continue', '--fork-session'] });
  served.push(...model.generations);

  await until('the fork is read', async () => (await sessionsOf(engine)).length === 2);

  const [original, fork] = await sessionsOf(engine);
  expect(original?.session).toMatchObject({
    clientSessionId: compacted.session_id,
    callCount: served.length - 1,
    transcriptCalls: 1,
    agentCount: 4,
    usage: servedUsage(served.slice(0, -1)),
  });
  expect(purposesOf(original!).at(-1)).toBe('compaction');
  expect(fork?.session).toMatchObject({
    clientSessionId: forked.session_id,
    callCount: 1,
    usage: servedUsage(served.slice(-1)),
  });
  expect(original?.session.costUsd).toBeCloseTo(compacted.total_cost_usd, 9);
  // A fork inherits the client's running total.
  expect(original!.session.costUsd! + fork!.session.costUsd!).toBeCloseTo(forked.total_cost_usd, 9);

  const { id } = fork!.calls[0]!;
  const { messages, tools } = served.at(-1)!.request.body;
  expect((await engine.api<CallDetail>(`/api/calls/${id}`)).missing).toEqual([]);
  expect(await engine.api(`/api/calls/${id}/request`)).toMatchObject({ messages, tools });
});
