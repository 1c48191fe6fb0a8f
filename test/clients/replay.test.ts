import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import type { SessionDetail, SessionList } from '../../src/model/api';
import {
  agentCall,
  bashCall,
  byPrompt,
  claudeCode,
  codex,
  createSandbox,
  inOrder,
} from '../support/agents';
import {
  outputOf,
  parseClaudeCodeResult,
  sdkProgram,
  WEATHER_ANSWER,
  weatherScript,
} from '../support/agents';
import { writeFile, type Invocation, type Sandbox } from '../support/agents';
import { CLI, startTestEngine, upstreamVariables, type TestEngine } from '../support/engine';
import { startModelServer, type ModelServer, type Script } from '../support/model-server';

const PROMPT = 'Count the pots';
let model: ModelServer;
let engine: TestEngine;
let sandbox: Sandbox;

beforeEach(async () => {
  model = await startModelServer();
  engine = await startTestEngine({ upstream: model.url });
  sandbox = createSandbox();
  writeFile(join(sandbox.workspace, 'pots.txt'), '12 pots');
});
afterEach(() => engine.stop());

function tracepane(words: string[], { command, args, env }: Invocation) {
  return sandbox.run({
    command: process.execPath,
    args: [CLI, ...words, '--', command, ...args],
    env: { ...env, ...upstreamVariables(model.url), TRACEPANE_DATA_DIR: engine.dataDir },
  });
}

async function sessions() {
  await engine.settled();
  return (await engine.api<SessionList>('/api/sessions')).sessions;
}

/** Runs the command for real, turns the model server off, and gives the session. */
async function record(script: Script, invocation: Invocation) {
  model.play(script);
  outputOf(await tracepane(['run'], invocation));
  await model.close();
  return (await sessions())[0]!;
}

test('Claude Code completes a run with subagents at no cost, and a stray gets a diff', async () => {
  const run = claudeCode({ prompt: PROMPT });
  const helpers = ['left', 'right'].map((side) =>
    agentCall('general-purpose', side, `Search the ${side} shelf`),
  );
  const recorded = await record(
    byPrompt({
      [PROMPT]: [
        { toolCalls: helpers },
        { toolCalls: [bashCall('cat pots.txt; date +%T')] },
        { text: 'There are 12.' },
      ],
      'Search the': [{ toolCalls: [bashCall('ls')] }, { text: 'Found the list.' }],
    }),
    run,
  );

  const replayed = await tracepane(['replay', recorded.id], run);
  expect(parseClaudeCodeResult(outputOf(replayed)).result).toBe('There are 12.');
  expect(replayed.stderr).toContain('Tracepane: replayed 7 calls at no cost.');
  const [again, original] = await sessions();
  expect(again).toMatchObject({ costUsd: 0, agentCount: 3, callCount: recorded.callCount });
  const { attribution } = await engine.api<{ attribution: { costUsd: number }[] }>(
    `/api/sessions/${again!.id}/profile`,
  );
  expect(attribution.filter(({ costUsd }) => costUsd > 0)).toEqual([]);
  expect(original!.costUsd).toBe(recorded.costUsd);
  expect(recorded.costUsd).toBeGreaterThan(0);

  writeFile(join(sandbox.workspace, 'pots.txt'), '13 pots');
  const strayed = await tracepane(['replay', recorded.id], run);
  expect(strayed.exitCode).toBe(1);
  expect(strayed.stdout).toContain('This request strays from the recorded session');
  expect(strayed.stderr).toMatch(/\n-12 pots.*\n\+13 pots.*\n[^]*1 request strayed/);
});

test("Codex's WebSocket session is replayed, though a script starts it", async () => {
  const run = codex(sandbox.home, { prompt: PROMPT });
  const look = { name: 'exec', input: 'text(await tools.exec_command({cmd: "cat pots.txt"}))' };
  await record(inOrder({ toolCalls: [look] }, { text: 'There are 12.' }), run);
  expect(model.exchanges.at(-1)!.transport).toBe('websocket');

  const script = {
    command: 'sh',
    args: ['-c', 'codex "$@"; exit $?', 'sh', ...run.args],
    env: run.env,
  };
  const replayed = await tracepane(['replay', 'last'], script);
  expect(outputOf(replayed)).toContain('There are 12.');
  expect(replayed.stderr).toContain('replayed 2 calls');
});

test('a program is replayed at the recorded pace, and another prompt strays', async () => {
  const delayMs = 300;
  const { id } = await record(
    async (request) => ({ ...(await weatherScript(request)), delayMs }),
    sdkProgram('anthropic'),
  );
  expect(outputOf(await tracepane(['replay', id, '--paced'], sdkProgram('anthropic')))).toContain(
    WEATHER_ANSWER,
  );
  const details = await Promise.all(
    (await sessions()).map((each) => engine.api<SessionDetail>(`/api/sessions/${each.id}`)),
  );
  const replayed = details
    .flatMap(({ calls }) => calls)
    .filter(({ ruleMarks }) => ruleMarks.length > 0);
  // A lower bound, which load cannot break.
  expect(replayed.map(({ durationMs }) => durationMs! > delayMs / 2)).toEqual([true, true]);

  const strayed = await tracepane(['replay', id], sdkProgram('anthropic', {}, 'And in Rome?'));
  expect(strayed.stderr).toContain('-What is the weather in Oslo?\n+And in Rome?');
  const unknown = await tracepane(['replay', 'nothing'], sdkProgram('anthropic'));
  expect([unknown.exitCode, unknown.stdout]).toEqual([4, '']);
  const uncapturable = await tracepane(
    ['replay', id],
    sdkProgram('anthropic', { NODE_TLS_REJECT_UNAUTHORIZED: '0' }),
  );
  expect([uncapturable.exitCode, uncapturable.stderr]).toEqual([
    1,
    expect.stringContaining('Nothing was run'),
  ]);
  const silent = await tracepane(['replay', id], { command: 'true', args: [] });
  expect([silent.exitCode, silent.stderr]).toEqual([1, expect.stringContaining('no call was')]);
  const script = 'NODE_TLS_REJECT_UNAUTHORIZED=0 claude --no-such-flag; true';
  const escaped = await tracepane(['replay', id], { command: 'sh', args: ['-c', script] });
  expect([escaped.exitCode, escaped.stderr]).toEqual([1, expect.stringContaining('not replayed')]);
});
