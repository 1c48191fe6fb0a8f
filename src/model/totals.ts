import type { Call } from './trace';
import type { Usd } from './units';
import { addUsage, NO_USAGE, type Totals } from './usage';

export type CountedCall = Pick<
  Call,
  'kind' | 'status' | 'outcome' | 'usage' | 'costUsd' | 'estimatedUsd' | 'billing' | 'partial'
>;

export function totalsOf(calls: Iterable<CountedCall>): Totals {
  const totals: Totals = {
    usage: NO_USAGE,
    costUsd: null,
    subscriptionUsd: null,
    estimatedUsd: null,
    unpricedCalls: 0,
    unknownUsageCalls: 0,
    partialCalls: 0,
  };
  for (const call of calls) {
    if (!call.usage) {
      if (hasUnknownUsage(call)) totals.unknownUsageCalls++;
      continue;
    }
    totals.usage = addUsage(totals.usage, call.usage);
    totals.costUsd = addUsd(totals.costUsd, call.costUsd);
    totals.estimatedUsd = addUsd(totals.estimatedUsd, call.estimatedUsd);
    if (call.billing === 'subscription') {
      totals.subscriptionUsd = addUsd(totals.subscriptionUsd, call.costUsd);
    }
    if (call.costUsd === null) totals.unpricedCalls++;
    if (call.partial) totals.partialCalls++;
  }
  return totals;
}

/** A request that was refused or never arrived used nothing, so no total leaves anything out. */
export function hasUnknownUsage({ kind, status, outcome, usage }: CountedCall): boolean {
  const wasRefused = outcome === 'error' && (status === null || status >= 400);
  return usage === null && kind !== 'other' && outcome !== 'running' && !wasRefused;
}

export function addUsd(sum: Usd | null, amount: Usd | null): Usd | null {
  return amount === null ? sum : (sum ?? 0) + amount;
}
