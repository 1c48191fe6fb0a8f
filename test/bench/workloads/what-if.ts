import assert from 'node:assert/strict';
import { longSession } from '../../../src/demo';
import type { SessionList } from '../../../src/model/api';
import type { WhatIf } from '../../../src/model/subjects';
import { DAY } from '../../../src/model/units';
import { startTestEngine, type TestEngine } from '../../support/engine';
import type { Figure } from '../harness/report';
import { medianOfRounds } from '../harness/rounds';
import { storedSessions } from '../harness/stored-year';

const CALLS = 2000;
const CHANGE = 'model=claude-sonnet-4-6&cacheTtl=5m&compactAt=100000&without=src/db/pool.ts';

async function timeWhatIf(engine: TestEngine): Promise<number> {
  const [session] = (await engine.api<SessionList>('/api/sessions')).sessions;
  const startedAt = performance.now();
  const result = await engine.api<WhatIf>(`/api/sessions/${session.id}/what-if?${CHANGE}`);
  const elapsedMs = performance.now() - startedAt;

  assert.equal(session.callCount, CALLS);
  assert.ok(Math.abs(result.actualUsd! - session.costUsd!) < 1e-6);
  assert.ok(result.changedCalls > 0.9 * CALLS);
  return elapsedMs;
}

async function withEngine<T>(dataDir: string, work: (engine: TestEngine) => Promise<T>) {
  const engine = await startTestEngine({ dataDir });
  try {
    await engine.settled();
    return await work(engine);
  } finally {
    await engine.stop();
  }
}

async function round() {
  const dataDir = storedSessions(`profile-${CALLS}`, () => [
    longSession(CALLS, Date.now() - 2 * DAY),
  ]);
  const [freshMs, againMs] = await withEngine(dataDir, async (engine) => {
    return [await timeWhatIf(engine), await timeWhatIf(engine)];
  });
  return { freshMs, againMs, restartedMs: await withEngine(dataDir, timeWhatIf) };
}

export async function whatIf(): Promise<Figure[]> {
  const { freshMs, againMs, restartedMs } = await medianOfRounds(round);
  const target = { atMost: 300 };
  return [
    {
      measure: `What-if on ${CALLS} calls, before the session was ever profiled (ms)`,
      value: freshMs,
    },
    {
      measure: 'The same from its stored digest, first after a restart (ms)',
      value: restartedMs,
      target,
    },
    { measure: 'The same again (ms)', value: againMs, target },
  ];
}
