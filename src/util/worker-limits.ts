import { setFlagsFromString } from 'node:v8';
import type { ResourceLimits } from 'node:worker_threads';

/**
 * Left alone, V8 lets a heap grow to four times what is in use. It grows one with this cap by 1.7,
 * and the largest body still fits. A flag for the same would also reach the relay's thread, which
 * would then collect its whole heap for every few megabytes that pass.
 */
export function frugalLimits(): ResourceLimits {
  // A young generation this small is swept sooner than helper threads can wake.
  setFlagsFromString('--no-parallel-scavenge');
  return { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 1280 };
}
