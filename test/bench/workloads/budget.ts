import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { Status } from '../../../src/model/api';
import type { TestEngine } from '../../support/engine';
import type { Figure } from '../harness/report';
import { withEngine, withRig } from '../harness/rig';
import { inParallel, medianOfRounds, percentile } from '../harness/rounds';
import { KB, type Target } from '../harness/target';
import { Conversation, PAUSE_HEADER } from '../harness/traffic';

const SESSIONS = 20;
const REQUEST_BYTES = 200 * KB;
const ROUND_MS = 4000;
/** 48 events at this pace take a quarter of a second. */
const EVENT_PAUSE_MS = 5;
/** It warns at once, which shows that it counts, and stops nothing. */
const BUDGETS = { sessionUsd: 1e6, dayUsd: 1e6, warnAt: 1e-9 };

/** Each session sends its next call as soon as the last has ended. */
async function firstByteTimes(relay: Target, engine: TestEngine): Promise<number[]> {
  const conversations = Array.from({ length: SESSIONS }, () => Conversation.of(REQUEST_BYTES));
  const times: number[] = [];
  const endAt = performance.now() + ROUND_MS;
  await inParallel(SESSIONS, async (index) => {
    while (performance.now() < endAt) {
      const request = conversations[index].next();
      const sentAt = performance.now();
      const response = await relay.open(request, { [PAUSE_HEADER]: EVENT_PAUSE_MS });
      response.once('data', () => times.push(performance.now() - sentAt));
      await once(response, 'end');
    }
  });
  await engine.settled();
  return times;
}

/** What a budget adds to the wait for a reply, against an engine without one in the same run. */
export function budget(): Promise<Figure[]> {
  const config = { rules: { budgets: BUDGETS } };
  return withRig((rig) =>
    withEngine(rig, {}, (plainRelay, plainEngine) =>
      withEngine(rig, { config }, async (relay, engine) => {
        const median = await medianOfRounds(async () => {
          const plainMs = percentile(await firstByteTimes(plainRelay, plainEngine), 50);
          const budgetMs = percentile(await firstByteTimes(relay, engine), 50);
          return { plainMs, addedMs: budgetMs - plainMs };
        });
        assert.ok((await engine.api<Status>('/api/status')).rules?.alerts.length);
        return [
          { measure: `First byte, ${SESSIONS} busy sessions, p50 (ms)`, value: median.plainMs },
          { measure: 'Added by a budget (ms)', value: median.addedMs, target: { atMost: 5 } },
        ];
      }),
    ),
  );
}
