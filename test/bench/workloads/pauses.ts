import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallList } from '../../../src/model/api';
import { startTestEngine } from '../../support/engine';
import { temporaryDirectory } from '../../support/environment';
import { startDistantUpstream } from '../harness/distant-upstream';
import type { Figure } from '../harness/report';
import { percentile, shuffled } from '../harness/rounds';
import { KB, Target } from '../harness/target';
import { Conversation } from '../harness/traffic';

const ROUND_TRIP_MS = 50;
/** Before each call but the first: tools that run, and once a person who thinks. */
const PAUSES_S = [6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 120];

/** An agent's rhythm against a provider's distance, where a new connection costs two round trips. */
export async function pauses(): Promise<Figure[]> {
  const [ours, theirs] = await Promise.all([1, 2].map(() => startDistantUpstream(ROUND_TRIP_MS)));
  const authorityFile = path.join(temporaryDirectory(), 'authority.pem');
  writeFileSync(authorityFile, ours.authority);
  const env = { NODE_EXTRA_CA_CERTS: authorityFile };
  const engine = await startTestEngine({ upstream: ours.url, env });
  try {
    await engine.settled();
    const agent = new https.Agent({ keepAlive: true, ca: theirs.authority });
    const targets = {
      direct: new Target(theirs.url, process.pid, agent),
      tracepane: new Target(engine.baseUrl('anthropic'), engine.pid),
    };
    const nextRequest = Conversation.requestsOf(200 * KB);
    const added: number[] = [];
    for (const pause of [0, ...PAUSES_S]) {
      await sleep(pause * 1000);
      const times = { direct: 0, tracepane: 0 };
      for (const name of shuffled(['direct', 'tracepane'] as const)) {
        times[name] = await targets[name].call(nextRequest());
      }
      added.push(times.tracepane - times.direct);
    }
    await engine.settled();
    assert.equal((await engine.api<CallList>('/api/calls')).total, added.length);

    const [first, ...later] = added;
    const measure = `Added time to first byte over TLS, ${ROUND_TRIP_MS} ms away`;
    return [
      { measure: `${measure}, first call (ms)`, value: first },
      { measure: `${measure}, after a pause, p50 (ms)`, value: percentile(later, 50) },
      { measure: `${measure}, after a pause, worst (ms)`, value: Math.max(...later) },
      {
        measure: `Upstream connections for ${added.length} calls`,
        value: ours.connections(),
        target: { atMost: theirs.connections() },
      },
    ];
  } finally {
    await engine.stop();
  }
}
