import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../model/logger';
import type { Ms } from '../../model/units';
import { messageOf } from '../../util/errors';

/**
 * A trigger for a task that brings something up to date. Runs never overlap and are `gap` apart,
 * and however many triggers come during one run, one more run follows it.
 */
export function coalesce(task: () => Promise<void>, log: Logger, gap: Ms = 0): () => void {
  let wanted = false;
  let running = false;

  async function drain(): Promise<void> {
    running = true;
    while (wanted) {
      wanted = false;
      await task().catch((error: unknown) => log.warn(messageOf(error)));
      await sleep(gap);
    }
    running = false;
  }

  return () => {
    wanted = true;
    if (!running) void drain();
  };
}
