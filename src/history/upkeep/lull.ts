import type { Logger } from '../../model/logger';
import { SECOND, type Ms } from '../../model/units';
import { messageOf } from '../../util/errors';

const LULL: Ms = 2 * SECOND;

/** It stops once `signal` ends, and is run again in the next lull. */
type Chore = (signal: AbortSignal) => Promise<void>;

/** Runs work that only saves time later, when the index has had nothing to do for a while. */
export class Lull {
  private readonly chores: Chore[] = [];
  private timer: NodeJS.Timeout | undefined;
  private running: AbortController | undefined;
  private isStopped = false;

  constructor(private readonly logger: Logger) {}

  add(chore: Chore): void {
    this.chores.push(chore);
    this.noteWork();
  }

  noteWork(): void {
    this.running?.abort();
    this.running = undefined;
    if (this.isStopped || this.chores.length === 0) return;
    this.timer = this.timer?.refresh() ?? setTimeout(() => void this.run(), LULL).unref();
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
    this.running?.abort();
  }

  private async run(): Promise<void> {
    const { signal } = (this.running = new AbortController());
    try {
      for (const chore of this.chores) await chore(signal);
    } catch (error) {
      if (!signal.aborted) this.logger.warn(`Work in the background failed: ${messageOf(error)}`);
    }
  }
}
