import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent } from '../../../src/demo/agent';
import { readLines } from '../../../src/demo/content/actions';
import { lockFile } from '../../../src/demo/content/code';
import { API_SERVER } from '../../../src/demo/content/projects';
import type { Exchange } from '../../../src/demo/exchange';
import { agentTool, claudeCode, mcpServer } from '../../../src/demo/personas/claude-code';
import { Random } from '../../../src/demo/random';
import { Stage } from '../../../src/demo/stage';
import { scout } from '../../../src/demo/stories/claude-code';
import { marathon } from '../../../src/demo/stories/long-sessions';
import { begin } from '../../../src/demo/stories/routines';
import { delegate } from '../../../src/demo/stories/subagents';
import type { Status } from '../../../src/model/api';
import type { Savings } from '../../../src/model/savings';
import { DAY } from '../../../src/model/units';
import { startTestEngine, type TestEngine } from '../../support/engine';
import type { Figure } from '../harness/report';
import { medianOfRounds } from '../harness/rounds';
import { storedSessions } from '../harness/stored-year';

const CALLS = 30_000;
const SESSIONS = 200;
const OPUS = 'claude-opus-5-6';

/** With three unused servers, a lock file and Explore on Opus, each of which has to be replayed. */
function wastefulSession(index: number, startAt: number): Exchange[] {
  const stage = new Stage(claudeCode(null), API_SERVER, new Random(`savings ${index}`));
  const agent = new Agent(stage, OPUS, startAt);
  const unused = ['tracker', 'wiki', 'chat'].flatMap((name) => mcpServer(name, ['page', 'note']));
  agent.change({ tools: [...agent.request.tools, ...unused] });
  begin(agent, API_SERVER.tasks[1]);
  agent.act([readLines(API_SERVER, 'package-lock.json', lockFile(stage.random))]);
  delegate(agent, agentTool, [{ ...scout('Map the modules', 8), model: OPUS }]);
  marathon(agent, CALLS / SESSIONS);
  return stage.exchanges.sort((a, b) => a.startedAt - b.startedAt).slice(0, CALLS / SESSIONS);
}

/** All in one workspace and of one client, which is the most to replay for each change. */
function* month(): Iterable<Exchange[]> {
  const start = Date.now() - 29 * DAY;
  for (let index = 0; index < SESSIONS; index++) {
    yield wastefulSession(index, Math.round(start + (index / SESSIONS) * 28 * DAY));
  }
}

async function timeSavings(engine: TestEngine): Promise<number> {
  const startedAt = performance.now();
  const { callCount, unpricedCalls, savings } = await engine.api<Savings>('/api/savings');
  const elapsedMs = performance.now() - startedAt;
  assert.ok(callCount + unpricedCalls > 0.98 * CALLS, `It covers ${callCount} calls.`);
  assert.ok(savings.length >= 3, `It found ${savings.length} savings.`);
  return elapsedMs;
}

/** A month takes longer to index than `settled` waits. */
async function indexed(engine: TestEngine): Promise<void> {
  for (;;) {
    const { pending, indexing } = await engine.api<Status>('/api/status');
    if (pending === 0 && indexing === null) return;
    await sleep(100);
  }
}

async function timeTwice(dataDir: string) {
  const engine = await startTestEngine({ dataDir });
  try {
    await indexed(engine);
    return { firstMs: await timeSavings(engine), againMs: await timeSavings(engine) };
  } finally {
    await engine.stop();
  }
}

export async function savings(): Promise<Figure[]> {
  const dataDir = storedSessions('savings-month', month);
  const { firstMs: unpreparedMs } = await timeTwice(dataDir);
  const { firstMs, againMs } = await medianOfRounds(() => timeTwice(dataDir));
  const target = { atMost: 1000 };
  return [
    {
      measure: `Savings over ${CALLS} calls, first request after a restart (ms)`,
      value: firstMs,
      target,
    },
    { measure: 'The same again (ms)', value: againMs, target },
    { measure: 'The same before any session has been digested (ms)', value: unpreparedMs },
  ];
}
