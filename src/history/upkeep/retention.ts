import { plural } from '../../model/format';
import type { Logger } from '../../model/logger';
import type { KeepingRules, Storage } from '../../model/storage';
import { DAY, HOUR, MIB, toTimestamp, type EpochMs, type Ms } from '../../model/units';
import { messageOf } from '../../util/errors';
import { describeUsage, type DiskUsage, type StoredSession } from './usage';

const INTERVAL: Ms = 4 * HOUR;

export interface RetentionParts {
  dataDir: string;
  usage: () => DiskUsage;
  /** Until every journal is read, a pin or a later call of a session may be unknown. */
  isIndexing: () => boolean;
  /** Calls `choose` when nothing else can change history, and gives how many it deleted. */
  deleteChosen: (choose: () => string[]) => Promise<number>;
  logger: Logger;
}

/** The sessions that are past the age limit, and then the oldest until the rest fit the size cap. */
export function sessionsDue(usage: DiskUsage, rules: KeepingRules, now: EpochMs): StoredSession[] {
  const keptFrom = rules.retentionDays > 0 ? now - rules.retentionDays * DAY : -Infinity;
  const cap = rules.maxStorageMb > 0 ? rules.maxStorageMb * MIB : Infinity;
  const calls = usage.sessions.reduce((sum, { callCount }) => sum + callCount, 0);
  const rowBytes = usage.indexBytes - usage.freeIndexBytes;
  let bytes = usage.journalBytes + rowBytes;
  return usage.sessions.filter((session) => {
    const { isPinned, isOpen, lastActiveAt, journalBytes, callCount } = session;
    if (isPinned || isOpen || (lastActiveAt >= keptFrom && bytes <= cap)) return false;
    bytes -= journalBytes + (rowBytes * callCount) / Math.max(calls, 1);
    return true;
  });
}

/**
 * Applies the limits at the start and every few hours. A change of them waits for the next turn,
 * because the editor saves a setting while it is typed, and 1 comes before 1000.
 */
export class Retention {
  private rules: KeepingRules = { retentionDays: 0, maxStorageMb: 0, figuresOnly: [] };
  private nextAt: EpochMs | null = null;
  private timer: NodeJS.Timeout | undefined;
  private isDue = false;

  constructor(private readonly parts: RetentionParts) {}

  configure(rules: KeepingRules, mayPrune: boolean): void {
    this.rules = rules;
    if (mayPrune && this.nextAt === null) this.takeTurn();
  }

  /** To be called whenever indexing moves on. */
  pruneIfDue(): void {
    if (!this.isDue || this.parts.isIndexing()) return;
    this.isDue = false;
    this.prune().catch((error: unknown) => {
      this.parts.logger.error(`Old sessions could not be removed: ${messageOf(error)}`);
    });
  }

  async prune(): Promise<number> {
    const { deleteChosen, logger } = this.parts;
    const choose = () => this.due().map(({ id }) => id);
    let total = 0;
    // What a session takes of the index is an estimate, so the result is measured again.
    for (let deleted; (deleted = await deleteChosen(choose)) > 0;) total += deleted;
    if (total > 0) logger.info(`Removed ${plural(total, 'session')} past the storage limits.`);
    return total;
  }

  storage(): Storage {
    const usage = this.parts.usage();
    return {
      dataDir: this.parts.dataDir,
      ...describeUsage(usage, this.rules),
      dueCount: this.due(usage).filter(({ isListed }) => isListed).length,
      nextPruneAt: this.nextAt === null ? null : toTimestamp(this.nextAt),
    };
  }

  stop(): void {
    clearTimeout(this.timer);
    this.isDue = false;
  }

  private due(usage?: DiskUsage): StoredSession[] {
    const { retentionDays, maxStorageMb } = this.rules;
    if ((retentionDays === 0 && maxStorageMb === 0) || this.parts.isIndexing()) return [];
    return sessionsDue(usage ?? this.parts.usage(), this.rules, Date.now());
  }

  private takeTurn(): void {
    this.nextAt = Date.now() + INTERVAL;
    this.timer = setTimeout(() => this.takeTurn(), INTERVAL);
    this.isDue = true;
    this.pruneIfDue();
  }
}
