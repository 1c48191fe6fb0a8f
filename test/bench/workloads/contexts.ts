import type { Figure } from '../harness/report';
import { withEngine, withRig, type Rig } from '../harness/rig';
import { medianOfRounds } from '../harness/rounds';
import { MB } from '../harness/target';
import { Conversation } from '../harness/traffic';

const CONTEXT_BYTES = 4 * MB;
const [FEW, MANY] = [6, 13];
const CALLS_A_ROUND = FEW * MANY;

/** Sessions take turns. A first round, in which each context is new, is not counted. */
function measure(rig: Rig, count: number) {
  const conversations = Array.from({ length: count }, () => Conversation.of(CONTEXT_BYTES));
  return withEngine(rig, {}, async (relay, engine) => {
    async function round() {
      const before = await relay.usage();
      for (let call = 0; call < CALLS_A_ROUND; call++) {
        await relay.call(conversations[call % count].next());
        await engine.settled();
      }
      const { cpuMs, residentMb } = await relay.usage();
      return { cpuMs: (cpuMs - before.cpuMs) / CALLS_A_ROUND, residentMb };
    }
    await round();
    return medianOfRounds(round);
  });
}

/** Whether the work for a call grows with the number of large contexts that are live. */
export function contexts(): Promise<Figure[]> {
  return withRig(async (rig) => {
    const [few, many] = [await measure(rig, FEW), await measure(rig, MANY)];
    return [
      { measure: `Processor time a call, ${FEW} contexts of 4 MB (ms)`, value: few.cpuMs },
      { measure: `The same, ${MANY} contexts (ms)`, value: many.cpuMs },
      {
        measure: 'The second over the first',
        value: many.cpuMs / few.cpuMs,
        target: { atMost: 1.3 },
      },
      { measure: `Memory with ${FEW} contexts (MB)`, value: few.residentMb },
      { measure: `Memory with ${MANY} contexts (MB)`, value: many.residentMb },
    ];
  });
}
