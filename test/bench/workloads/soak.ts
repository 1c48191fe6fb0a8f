import assert from 'node:assert/strict';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from '../../../src/demo/random';
import type { CallList, Status } from '../../../src/model/api';
import { startTestEngine } from '../../support/engine';
import { peakMemoryMb, REPORT_PEAK_MEMORY } from '../harness/peak-memory';
import type { Figure } from '../harness/report';
import { withRig } from '../harness/rig';
import { inParallel, percentile } from '../harness/rounds';
import { KB, Target } from '../harness/target';
import { Conversation, PADDING_HEADER, PAUSE_HEADER, replyEvents } from '../harness/traffic';

const STREAMS = 10_000;
const CALLS_A_SESSION = 200;
const AT_ONCE = 16;
const SAMPLE_EVERY = 100;
/** More than the sockets' own buffers take, so that a reader who waits holds the upstream back. */
const SLOW_REPLY_BYTES = 512 * KB;

type Soak = Awaited<ReturnType<typeof soakIn>>;

/** Gives the memory in use as the streams go by, and how many of them the client left. */
async function soakIn(target: Target) {
  const random = new Random('soak');
  const manners = Array.from({ length: STREAMS }, () => random.between(1, 10));
  const residentMb: number[] = [];
  let sent = 0;
  await inParallel(AT_ONCE, async () => {
    let nextRequest = Conversation.requestsOf(20 * KB);
    for (let calls = 1; sent < STREAMS; calls++) {
      if (calls % CALLS_A_SESSION === 0) nextRequest = Conversation.requestsOf(20 * KB);
      const manner = manners[sent++];
      if (sent % SAMPLE_EVERY === 0) residentMb.push((await target.usage()).residentMb);
      const request = nextRequest();
      if (manner === 1) {
        const response = await target.open(request, { [PAUSE_HEADER]: 100 });
        await once(response, 'data');
        response.destroy();
        continue;
      }
      const isSlow = manner === 2;
      const response = await target.open(request, {
        [PADDING_HEADER]: isSlow ? SLOW_REPLY_BYTES : 0,
      });
      await sleep(isSlow ? 200 : 20);
      assert.ok((await text(response)).endsWith(replyEvents(request.serial).join('')));
    }
  });
  const quarter = residentMb.length / 4;
  const medianOfQuarter = (index: number) =>
    percentile(residentMb.slice(index * quarter, (index + 1) * quarter), 50);
  const aborted = manners.filter((manner) => manner === 1).length;
  return { earlyMb: medianOfQuarter(1), lateMb: medianOfQuarter(3), aborted };
}

function figuresOf(name: string, ours: Soak, baseline: Soak, target?: Figure['target']): Figure[] {
  return [
    {
      measure: `${name} ${STREAMS.toLocaleString('en')} streams: memory in the last quarter (MB)`,
      value: ours.lateMb,
      pipe: baseline.lateMb,
    },
    {
      measure: 'The same, over that in the second quarter',
      value: ours.lateMb / ours.earlyMb,
      pipe: baseline.lateMb / baseline.earlyMb,
      target,
    },
  ];
}

/**
 * Of these streams, a tenth are read slowly and a tenth are left after their first event. The first
 * soak fills the index's cache of recent calls, so only the second can tell a leak from that.
 */
export function soak(): Promise<Figure[]> {
  return withRig(async ({ direct, pipe }) => {
    const baselines = [await soakIn(pipe), await soakIn(pipe)];
    const engine = await startTestEngine({ upstream: direct.baseUrl, env: REPORT_PEAK_MEMORY });
    const relay = new Target(engine.baseUrl('anthropic').replace(/\/$/, ''), engine.pid);
    const [first, second] = [await soakIn(relay), await soakIn(relay)];

    await engine.settled();
    const count = async (q: string) =>
      (await engine.api<CallList>(`/api/calls?limit=1&q=${q}`)).total;
    assert.equal(await count(''), 2 * STREAMS);
    assert.equal(await count('status:aborted'), first.aborted + second.aborted);
    assert.equal((await engine.api<Status>('/api/status')).dropped, 0);

    return [
      ...figuresOf('The first', first, baselines[0]),
      ...figuresOf('The next', second, baselines[1], { atMost: 1.1 }),
      {
        measure: 'Peak memory, from the start through both to the stop (MB)',
        value: await peakMemoryMb(engine),
        target: { atMost: 300 },
      },
    ];
  });
}
