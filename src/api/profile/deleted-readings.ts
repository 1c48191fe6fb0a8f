import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import * as z from 'zod';
import { isMissing, PRIVATE_FILE } from '../../journal/files';
import { DAY } from '../../model/units';
import type { QuotaReading } from '../../profile/quota/limits';
import { tryParseJson } from '../../util/json';

const storedReadings = z.array(
  z.object({
    account: z.string(),
    name: z.string(),
    billing: z.literal('subscription'),
    windowMs: z.number().nullable(),
    allowance: z.null(),
    used: z.number(),
    sessionId: z.null(),
    at: z.number(),
    resetsAt: z.number().nullable(),
  }),
);

/** The Quota page charts a week, and shares out a window for as long as it is open. */
function isStillShown({ at, resetsAt }: QuotaReading): boolean {
  return Math.max(at + 7 * DAY, resetsAt ?? 0) > Date.now();
}

/**
 * How full a subscription was at each call of the sessions that were deleted, without their ids.
 * Without these, what a deleted session used would count as a rise of the next one to call.
 */
export class DeletedReadings {
  private readings: QuotaReading[] | undefined;

  constructor(private readonly dataDir: string) {}

  private get path(): string {
    return join(this.dataDir, 'deleted-quota.json');
  }

  all(): QuotaReading[] {
    this.readings ??= this.read();
    return this.readings.filter(isStillShown);
  }

  add(readings: QuotaReading[]): void {
    const added = readings
      .filter((reading) => reading.billing === 'subscription' && isStillShown(reading))
      .map((reading) => ({ ...reading, sessionId: null }));
    if (added.length === 0) return;
    this.readings = [...this.all(), ...added];
    writeFileSync(this.path, JSON.stringify(this.readings), { mode: PRIVATE_FILE });
  }

  clear(): void {
    this.readings = [];
    rmSync(this.path, { force: true });
  }

  private read(): QuotaReading[] {
    try {
      return storedReadings.safeParse(tryParseJson(readFileSync(this.path, 'utf8'))).data ?? [];
    } catch (error) {
      if (isMissing(error)) return [];
      throw error;
    }
  }
}
