import { setImmediate } from 'node:timers/promises';
import type { Ms } from '../model/units';

const LONGEST_STRETCH: Ms = 15;

let lastYield = performance.now();

/** Long work calls this in its loop, so that the thread keeps answering requests. */
export async function yieldIfDue(signal?: AbortSignal): Promise<void> {
  if (performance.now() - lastYield < LONGEST_STRETCH) return;
  await setImmediate();
  lastYield = performance.now();
  signal?.throwIfAborted();
}
