import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';

/** Each half of a worker's young generation. */
const SEMI_SPACE_MB = 4;

/**
 * Starts one of the engine's workers, and keeps every thread's heap small. The buffers of calls that
 * have passed are freed only when a young generation fills, so its size counts several times over.
 */
export function startWorker(path: string, workerData: unknown): Worker {
  setFlagsFromString(`--min-semi-space-size=${SEMI_SPACE_MB}`);
  // A young generation this small is swept sooner than helper threads can wake.
  setFlagsFromString('--no-parallel-scavenge');
  // Left alone, V8 lets a heap grow to four times what is in use.
  setFlagsFromString('--heap-growing-percent=40');
  // Each thread that optimises SQLite keeps the 10 MB that it took.
  setFlagsFromString('--wasm-num-compilation-tasks=1');
  const resourceLimits = { maxYoungGenerationSizeMb: 3 * SEMI_SPACE_MB };
  const worker = new Worker(path, { workerData, resourceLimits });
  // The main thread takes no limits, so it is kept from growing. Each new worker resets this flag.
  return worker.once('online', () => setFlagsFromString('--semi-space-growth-factor=1'));
}
