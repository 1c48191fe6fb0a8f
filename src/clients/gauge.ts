import { formatDuration } from '../model/format';
import type { QuotaLimit } from '../model/quota';
import { DAY, HOUR, SECOND, type EpochMs, type Ms } from '../model/units';
import { asNumber } from '../util/json';

/** How much of one limit is used. */
export interface Gauge extends Pick<
  QuotaLimit,
  'account' | 'name' | 'billing' | 'windowMs' | 'allowance' | 'used'
> {
  resetsAt: EpochMs | null;
}

export function numberIn(text: string | undefined): number | undefined {
  return text?.trim() ? asNumber(Number(text)) : undefined;
}

export function windowName(windowMs: Ms): string {
  if (windowMs === 7 * DAY) return 'weekly';
  return windowMs % HOUR === 0 && windowMs < DAY
    ? `${windowMs / HOUR}-hour`
    : formatDuration(windowMs);
}

export function planGauge(
  account: string,
  name: string,
  windowMs: Ms | null,
  used: number,
  resetSeconds?: number,
): Gauge {
  const resetsAt = resetSeconds ? resetSeconds * SECOND : null;
  return { account, name, billing: 'subscription', windowMs, allowance: null, used, resetsAt };
}
