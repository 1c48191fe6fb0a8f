import type { Figure } from '../harness/report';
import { withRig, type Rig } from '../harness/rig';
import { medianOfRounds, percentile, shuffled } from '../harness/rounds';
import { KB, MB } from '../harness/target';
import { Conversation, type BenchRequest } from '../harness/traffic';
import { pauses } from './pauses';

const SAMPLES = 200;
const SIZES = [
  { label: '2 KB', bytes: 2 * KB },
  { label: '200 KB', bytes: 200 * KB },
  { label: '1 MB', bytes: MB, target: { atMost: 1.5 } },
];

async function round(rig: Rig, nextRequest: () => BenchRequest) {
  const times: Record<keyof Rig, number[]> = { direct: [], pipe: [], tracepane: [] };
  for (let sample = 0; sample < SAMPLES; sample++) {
    for (const name of shuffled(['direct', 'pipe', 'tracepane'] as const)) {
      times[name].push(await rig[name].call(nextRequest()));
    }
  }
  await rig.tracepane.engine.settled();

  const added = (name: keyof Rig, percent: number) =>
    percentile(times[name], percent) - percentile(times.direct, percent);
  return {
    p50: added('tracepane', 50),
    pipeP50: added('pipe', 50),
    ratio: added('tracepane', 50) / added('pipe', 50),
    p99: added('tracepane', 99),
    pipeP99: added('pipe', 99),
  };
}

function onLoopback(): Promise<Figure[]> {
  return withRig(async (rig) => {
    const figures: Figure[] = [];
    for (const { label, bytes, target } of SIZES) {
      const nextRequest = Conversation.requestsOf(bytes);
      const { p50, pipeP50, ratio, p99, pipeP99 } = await medianOfRounds(() =>
        round(rig, nextRequest),
      );
      const measure = `Added time to first byte, ${label} request`;
      figures.push(
        { measure: `${measure}, p50 (ms)`, value: p50, pipe: pipeP50, ratio, target },
        { measure: `${measure}, p99 (ms)`, value: p99, pipe: pipeP99 },
      );
    }
    return figures;
  });
}

/** What a proxy adds to the time to the first byte, one call at a time. */
export async function latency(): Promise<Figure[]> {
  return [...(await onLoopback()), ...(await pauses())];
}
