import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallList, SessionList, Status } from '../../../src/model/api';
import { SECOND } from '../../../src/model/units';
import { codeOf } from '../../../src/util/errors';
import { startTestEngine } from '../../support/engine';
import { peakMemoryMb, REPORT_PEAK_MEMORY } from '../harness/peak-memory';
import type { Figure } from '../harness/report';
import { withRig, type Rig } from '../harness/rig';
import { medianOfRounds, percentile } from '../harness/rounds';
import { storedYear } from '../harness/stored-year';
import { KB, Target } from '../harness/target';
import { Conversation, PAUSE_HEADER } from '../harness/traffic';

const [SMALL, LARGE] = [10_000, 100_000];
const EVENT_PAUSE_MS = 10;
const RETRY_MS = 15;
/** V8 compacts each heap once, in the first 20 seconds of quiet. */
const SETTLING_MS = 30 * SECOND;
const IDLE_MS = 10 * SECOND;

const nextRequest = Conversation.requestsOf(2 * KB);

async function start(dataDir: string, { direct }: Rig) {
  const env = REPORT_PEAK_MEMORY;
  const engine = await startTestEngine({ upstream: direct.baseUrl, dataDir, env });
  return { engine, relay: new Target(engine.baseUrl('anthropic').replace(/\/$/, ''), engine.pid) };
}

/** The times between the pieces of a stream that the provider sends at an even pace. */
export async function pausesOfStream(target: Target): Promise<number[]> {
  const response = await target.open(nextRequest(), { [PAUSE_HEADER]: EVENT_PAUSE_MS });
  const arrivals: number[] = [];
  for await (const piece of response) if (piece) arrivals.push(performance.now());
  return arrivals.slice(1).map((at, index) => at - arrivals[index]);
}

/** Starts on journals alone, and streams through the engine and the pipe until all is indexed. */
async function rebuild(dataDir: string, calls: number, rig: Rig) {
  const startedAt = performance.now();
  const { engine, relay } = await start(dataDir, rig);
  const pauses: number[] = [];
  const pipePauses: number[] = [];
  const progress = new Set<number>();
  for (let isDone = false; !isDone;) {
    const [ours, pipes] = await Promise.all([pausesOfStream(relay), pausesOfStream(rig.pipe)]);
    pauses.push(...ours);
    pipePauses.push(...pipes);
    const { indexing } = await engine.api<Status>('/api/status');
    if (indexing) progress.add(indexing.done);
    isDone = !indexing && progress.size > 0;
  }
  const seconds = (performance.now() - startedAt) / SECOND;
  assert.ok(progress.size > 1, 'The rebuild showed no progress.');
  assert.ok((await engine.api<CallList>('/api/calls?limit=1')).total >= calls);
  const [pauseMs, pipePauseMs] = [percentile(pauses, 99), percentile(pipePauses, 99)];
  return { relay, seconds, pauseMs, pipePauseMs, peakMb: await peakMemoryMb(engine) };
}

/** Calls as a terminal would that still has the last engine's URL. Gives the time of the answer. */
async function firstAnswer(relay: Target): Promise<number> {
  for (;;) {
    try {
      await relay.call(nextRequest());
      return performance.now();
    } catch (error) {
      if (codeOf(error) !== 'ECONNREFUSED') throw error;
      await sleep(RETRY_MS);
    }
  }
}

async function restart(dataDir: string, lastRelay: Target, rig: Rig) {
  const startedAt = performance.now();
  const [{ engine }, answeredAt] = await Promise.all([start(dataDir, rig), firstAnswer(lastRelay)]);
  const relayMs = answeredAt - startedAt;
  assert.ok((await engine.api<SessionList>('/api/sessions')).sessions.length > 1);
  const listMs = performance.now() - startedAt;
  await engine.settled();
  return { relayMs, listMs, peakMb: await peakMemoryMb(engine) };
}

export async function idleCpuPercentOf(relay: Target): Promise<number> {
  await sleep(SETTLING_MS);
  const before = await relay.usage();
  await sleep(IDLE_MS);
  const after = await relay.usage();
  return (100 * (after.cpuMs - before.cpuMs)) / IDLE_MS;
}

async function idleCpuPercent(dataDir: string, rig: Rig): Promise<number> {
  const { engine, relay } = await start(dataDir, rig);
  await engine.settled();
  return idleCpuPercentOf(relay).finally(() => engine.stop());
}

async function measure(calls: number, rig: Rig) {
  const dataDir = storedYear(calls);
  const rebuilt = await rebuild(dataDir, calls, rig);
  const restarted = await medianOfRounds(() => restart(dataDir, rebuilt.relay, rig));
  return { dataDir, rebuilt, restarted };
}

function figuresOf(calls: number, { rebuilt, restarted }: Awaited<ReturnType<typeof measure>>) {
  const at = `${calls.toLocaleString('en')} calls`;
  const atMost = (bound: number) => (calls === LARGE ? { atMost: bound } : undefined);
  return [
    {
      measure: `${at}: start to a first call relayed (ms)`,
      value: restarted.relayMs,
      target: atMost(500),
    },
    {
      measure: `${at}: start to the session list (ms)`,
      value: restarted.listMs,
      target: atMost(2000),
    },
    {
      measure: `${at}: peak memory, start to stop (MB)`,
      value: restarted.peakMb,
      target: atMost(300),
    },
    { measure: `${at}: rebuild from journals (s)`, value: rebuilt.seconds },
    {
      measure: `${at}: peak memory in that rebuild (MB)`,
      value: rebuilt.peakMb,
      target: atMost(300),
    },
    {
      measure: `${at}: gap between events sent ${EVENT_PAUSE_MS} ms apart in that rebuild, p99 (ms)`,
      value: rebuilt.pauseMs,
      pipe: rebuilt.pipePauseMs,
    },
  ];
}

/** An engine that holds a year of history. */
export function scale(): Promise<Figure[]> {
  return withRig(async (rig) => {
    const [small, large] = [await measure(SMALL, rig), await measure(LARGE, rig)];
    const linear = { atMost: LARGE / SMALL };
    return [
      ...figuresOf(SMALL, small),
      ...figuresOf(LARGE, large),
      {
        measure: 'Ten times the calls: times as long to the session list',
        value: large.restarted.listMs / small.restarted.listMs,
        target: linear,
      },
      {
        measure: 'Ten times the calls: times as long to rebuild',
        value: large.rebuilt.seconds / small.rebuilt.seconds,
        target: linear,
      },
      {
        measure: 'Processor use when idle (% of a core)',
        value: await idleCpuPercent(large.dataDir, rig),
        target: { atMost: 0.5 },
      },
    ];
  });
}
