import type { Logger } from '../model/logger';
import { HOUR, type Ms } from '../model/units';

/** An engine runs for days, and a fault that has passed should not be shown for all of them. */
const SHOWN_FOR: Ms = HOUR;
const MAX_CAUSES = 10;

/** Counts the calls that were not recorded in full, and says why. */
export class Losses {
  total = 0;

  private readonly causes = new Map<string, { calls: number; lastAt: number }>();

  constructor(private readonly logger: Logger) {}

  add(cause: string, calls = 1): void {
    this.forgetOld();
    const known = this.causes.get(cause);
    if (!known) this.logger.warn(`Calls are forwarded but not recorded in full: ${cause}.`);
    this.total += calls;
    this.causes.set(cause, { calls: (known?.calls ?? 0) + calls, lastAt: performance.now() });
  }

  problems(): string[] {
    this.forgetOld();
    return [...this.causes].slice(-MAX_CAUSES).map(([cause, { calls }]) => {
      const subject = calls === 1 ? '1 call was' : `${calls} calls were`;
      return `${subject} forwarded but not recorded in full: ${cause}.`;
    });
  }

  private forgetOld(): void {
    for (const [cause, { lastAt }] of this.causes) {
      if (performance.now() - lastAt > SHOWN_FOR) this.causes.delete(cause);
    }
  }
}
