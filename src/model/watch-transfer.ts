import { CANCELLED, type TransferProgress } from './transfer';
import type { Ms } from './units';

const POLL_INTERVAL: Ms = 250;

export interface TransferWatcher {
  progressOf(id: string): Promise<TransferProgress>;
  onProgress(progress: TransferProgress): void;
  signal: AbortSignal;
}

/**
 * Makes a long request under an id, and reports its progress meanwhile. A download that fails
 * part way, or an upload that is refused part way, has no status to tell why, so the engine is asked.
 */
export async function watchTransfer<Result>(
  watcher: TransferWatcher,
  run: (transfer: string) => Promise<Result>,
): Promise<{ result: Result; end: TransferProgress }> {
  const transfer = crypto.getRandomValues(new BigUint64Array(1)).join('');
  const ask = () => watcher.progressOf(transfer).catch(() => null);
  let isRunning = true;
  const timer = setInterval(() => {
    void ask().then((progress) => isRunning && progress && watcher.onProgress(progress));
  }, POLL_INTERVAL);
  try {
    const result = await run(transfer);
    const end = await ask();
    if (!end?.finished) throw new Error('The engine stopped before it had finished.');
    return { result, end };
  } catch (error) {
    const cause = watcher.signal.aborted || hasStatus(error) ? null : (await ask())?.error;
    throw cause && cause !== CANCELLED ? new Error(cause) : error;
  } finally {
    isRunning = false;
    clearInterval(timer);
  }
}

function hasStatus(error: unknown): boolean {
  return error instanceof Error && 'status' in error;
}
