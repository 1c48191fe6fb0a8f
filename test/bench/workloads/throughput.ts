import type { Figure } from '../harness/report';
import { withRig, type Rig } from '../harness/rig';
import { inParallel, medianOfRounds, percentile } from '../harness/rounds';
import { KB, type Target } from '../harness/target';
import { Conversation, type BenchRequest } from '../harness/traffic';

const STREAMS = 32;
const REQUEST_BYTES = 200 * KB;
const ROUND_MS = 2500;

type Streams = (() => BenchRequest)[];

/** `settle` waits for work that the target put off, so that its processor time is counted. */
async function load(target: Target, streams: Streams, settle?: () => Promise<void>) {
  const before = await target.usage();
  const times: number[] = [];
  const startedAt = performance.now();
  await inParallel(streams.length, async (index) => {
    while (performance.now() - startedAt < ROUND_MS)
      times.push(await target.call(streams[index]()));
  });
  const endedAt = performance.now();
  const { residentMb } = await target.usage();
  await settle?.();
  const lagMs = performance.now() - endedAt;
  const cpuMs = ((await target.usage()).cpuMs - before.cpuMs) / times.length;
  const rate = (times.length * 1000) / (endedAt - startedAt);
  const settledRate = (times.length * 1000) / (endedAt - startedAt + lagMs);
  return { rate, settledRate, p99: percentile(times, 99), cpuMs, residentMb, lagMs };
}

async function round({ pipe, tracepane }: Rig, streams: Streams) {
  const baseline = await load(pipe, streams);
  const ours = await load(tracepane, streams, tracepane.engine.settled);
  return {
    ...ours,
    ratio: ours.rate / baseline.rate,
    settledRatio: ours.settledRate / baseline.rate,
    pipeRate: baseline.rate,
    pipeP99: baseline.p99,
    pipeCpuMs: baseline.cpuMs,
    pipeResidentMb: baseline.residentMb,
  };
}

/** Many agents at once, each sending its next call as soon as the last has ended. */
export async function throughput(): Promise<Figure[]> {
  const streams = Array.from({ length: STREAMS }, () => Conversation.requestsOf(REQUEST_BYTES));
  const median = await withRig((rig) => medianOfRounds(() => round(rig, streams)));
  const at = `at ${STREAMS} streams`;
  return [
    {
      measure: `Calls a second ${at}`,
      value: median.rate,
      pipe: median.pipeRate,
      ratio: median.ratio,
      target: { atLeast: 0.4 },
    },
    {
      measure: 'The same, counted until all are queryable',
      value: median.settledRate,
      pipe: median.pipeRate,
      ratio: median.settledRatio,
      target: { atLeast: 0.4 },
    },
    { measure: `Time to first byte ${at}, p99 (ms)`, value: median.p99, pipe: median.pipeP99 },
    { measure: `Processor time a call ${at} (ms)`, value: median.cpuMs, pipe: median.pipeCpuMs },
    {
      measure: `Resident memory ${at} (MB)`,
      value: median.residentMb,
      pipe: median.pipeResidentMb,
    },
    { measure: 'From the end of that load until all is queryable (ms)', value: median.lagMs },
  ];
}
