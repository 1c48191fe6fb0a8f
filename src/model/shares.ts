import type { SessionList, SessionListing } from './api';
import { costFigure } from './figures';
import { plural } from './format';
import { addUsd } from './totals';
import { addUsage, NO_USAGE, type Totals } from './usage';

/** What some model calls add up to. A session is one, and so is a selection's share of it. */
export interface Tally extends Totals {
  callCount: number;
  failedCallCount: number;
  toolCallCount: number;
}

const NO_CALLS: Tally = {
  callCount: 0,
  failedCallCount: 0,
  toolCallCount: 0,
  usage: NO_USAGE,
  costUsd: null,
  subscriptionUsd: null,
  estimatedUsd: null,
  unpricedCalls: 0,
  unknownUsageCalls: 0,
  partialCalls: 0,
};

export function sumOf(tallies: readonly Tally[]): Tally {
  return tallies.reduce(
    (sum, tally) => ({
      callCount: sum.callCount + tally.callCount,
      failedCallCount: sum.failedCallCount + tally.failedCallCount,
      toolCallCount: sum.toolCallCount + tally.toolCallCount,
      usage: addUsage(sum.usage, tally.usage),
      costUsd: addUsd(sum.costUsd, tally.costUsd),
      subscriptionUsd: addUsd(sum.subscriptionUsd, tally.subscriptionUsd),
      estimatedUsd: addUsd(sum.estimatedUsd, tally.estimatedUsd),
      unpricedCalls: sum.unpricedCalls + tally.unpricedCalls,
      unknownUsageCalls: sum.unknownUsageCalls + tally.unknownUsageCalls,
      partialCalls: sum.partialCalls + tally.partialCalls,
    }),
    NO_CALLS,
  );
}

/** The figures that a list shows for a session. */
export function shareOf(listing: SessionListing): Tally {
  return listing.share ?? listing;
}

/** Whether a share leaves out some calls of the whole. */
export function isPartOf(share: Tally, whole: Tally): boolean {
  return share.callCount < whole.callCount;
}

/** "$0.45 for 3 calls" */
export function tallyText(tally: Tally): string {
  const calls = plural(tally.callCount, 'call');
  const { text } = costFigure(tally);
  return text ? `${text} for ${calls}` : calls;
}

/** "$0.45 for 3 calls (whole session: $3.45 for 9 calls)" */
export function shareText(listing: SessionListing): string {
  return besideWhole(shareOf(listing), listing, 'whole session');
}

/** The same for all the sessions of a list. */
export function sumText({ sum, wholeSum }: Pick<SessionList, 'sum' | 'wholeSum'>): string {
  return besideWhole(sum, wholeSum, 'whole sessions');
}

function besideWhole(share: Tally, whole: Tally, name: string): string {
  const beside = isPartOf(share, whole) ? ` (${name}: ${tallyText(whole)})` : '';
  return tallyText(share) + beside;
}
