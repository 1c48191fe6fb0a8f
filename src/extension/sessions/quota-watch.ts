import type { Logger } from '../../model/logger';
import { isCurrent, type Quota } from '../../model/quota';
import { SECOND } from '../../model/units';
import { coalesce } from '../common/coalesce';
import { Service } from '../common/service';
import type { EngineLink } from '../engine/link';

const NO_QUOTA: Quota = { limits: [], caches: [] };
/** Covers a five-hour window, without reading a week of journals as a window opens. */
const HOURS = 12;
const REFRESH_GAP = 2 * SECOND;
const TICK = 20 * SECOND;

/** The latest limits and live caches. While any of them counts down, it fires as time passes. */
export class QuotaWatch extends Service {
  quota = NO_QUOTA;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly link: EngineLink,
    log: Logger,
  ) {
    super();
    const refresh = coalesce(() => this.refresh(), log, REFRESH_GAP);
    this.own(link.onDidChange(refresh));
    this.own(link.onEvent(refresh));
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  private async refresh(): Promise<void> {
    const isUp = this.link.state.kind === 'up';
    this.quota = isUp ? await this.link.api.get('/api/quota', { hours: HOURS }) : NO_QUOTA;
    this.tick();
  }

  private tick(): void {
    const now = Date.now();
    const { limits, caches } = this.quota;
    const countsDown =
      caches.some(({ expiresAt }) => Date.parse(expiresAt) > now) ||
      limits.some((limit) => limit.resetsAt !== null && isCurrent(limit, now));
    clearTimeout(this.timer);
    if (countsDown) this.timer = setTimeout(() => this.tick(), TICK).unref();
    this.changed.fire();
  }
}
