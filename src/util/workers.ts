import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';

/** Each half of a worker's young generation. */
const SEMI_SPACE_MB = 4;
/** V8 grows a heap with this cap by 1.7 times, and not by 4. The largest body still fits. */
const OLD_GENERATION_MB = 1280;

/**
 * Starts one of the engine's workers, and keeps every thread's heap small. The buffers of calls that
 * have passed are freed only when a young generation fills, so its size counts several times over.
 */
export function startWorker(path: string, workerData: unknown): Worker {
  setFlagsFromString(`--min-semi-space-size=${SEMI_SPACE_MB}`);
  // A young generation this small is swept sooner than helper threads can wake.
  setFlagsFromString('--no-parallel-scavenge');
  const resourceLimits = {
    maxYoungGenerationSizeMb: 3 * SEMI_SPACE_MB,
    maxOldGenerationSizeMb: OLD_GENERATION_MB,
  };
  const worker = new Worker(path, { workerData, resourceLimits });
  // The main thread takes no limits, so it is kept from growing. Each new worker resets this flag.
  return worker.once('online', () => setFlagsFromString('--semi-space-growth-factor=1'));
}
