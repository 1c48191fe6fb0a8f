import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Random } from '../../src/demo/random';
import type { Status } from '../../src/model/api';
import { SECOND } from '../../src/model/units';
import { startTestEngine, type TestEngine } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import { STREAM } from '../support/relay/anthropic';
import { ask, requestOf, storedCalls, useProvider } from './support';

const ROUNDS = 100;
/** A killed engine leaves no index, so the rounds are spread thin to keep each rebuild short. */
const DIRECTORIES = 20;
/** Rounds mostly wait, so several directories take theirs side by side. */
const AT_ONCE = 5;
const STREAMS = 3;

const provider = useProvider();

/** Kills the engine amid calls, and gives the questions of those that ended a second before. */
async function killUnderLoad(engine: TestEngine, round: number, random: Random) {
  const endedAt = new Map<string, number>();
  let killedAt = Infinity;
  const streams = Array.from({ length: STREAMS }, async (_, stream) => {
    for (let call = 0; killedAt === Infinity; call++) {
      const question = `round ${round} stream ${stream} call ${call}`;
      try {
        await ask(engine, question, `${stream} ${round % 2}`);
      } catch (error) {
        if (killedAt === Infinity) throw error;
        return;
      }
      endedAt.set(question, performance.now());
      await sleep(random.between(0, 150));
    }
  });
  await sleep(SECOND + random.between(100, 400));
  killedAt = performance.now();
  await Promise.all([engine.stop('SIGKILL'), ...streams]);
  return [...endedAt].filter(([, at]) => at <= killedAt - SECOND).map(([question]) => question);
}

async function survive(seed: number): Promise<number> {
  const random = new Random(String(seed));
  const dataDir = temporaryDirectory();
  const owed: string[] = [];

  async function reopen(): Promise<TestEngine> {
    const engine = await startTestEngine({ upstream: provider.url, dataDir });
    await ask(engine, 'Are you there?');
    const calls = await storedCalls(engine);
    const whole = new Set(calls.flatMap((call) => (call.outcome === 'ok' ? call.question : [])));
    expect(owed.filter((question) => !whole.has(question))).toEqual([]);
    expect(calls.filter(({ outcome }) => outcome === 'running')).toEqual([]);
    expect(await engine.api<Status>('/api/status')).toMatchObject({ dropped: 0, problems: [] });
    return engine;
  }

  for (let round = 0; round < ROUNDS / DIRECTORIES; round++) {
    owed.push(...(await killUnderLoad(await reopen(), round, random)));
  }

  const engine = await reopen();
  for (const { id, question } of await storedCalls(engine)) {
    if (!owed.includes(question)) continue;
    const stored = async (side: string) => (await engine.fetch(`/api/calls/${id}/${side}`)).text();
    expect(await stored('request')).toBe(requestOf(question));
    expect(await stored('response')).toBe(STREAM);
  }
  await engine.stop();
  return owed.length;
}

test(`${ROUNDS} kills under load lose no call that had ended a second before`, async () => {
  let [seed, owed] = [0, 0];
  const lanes = Array.from({ length: AT_ONCE }, async () => {
    while (seed < DIRECTORIES) {
      const survivors = await survive(seed++);
      owed += survivors;
    }
  });
  await Promise.all(lanes);
  expect(owed).toBeGreaterThan(ROUNDS);
});
