import { amountFigure } from './amount';
import { formatShare, formatUsd, plural } from './format';
import type { SetupChange, WhatIf } from './subjects';
import type { Usd } from './units';

/** What two sums of the same prices may differ by. */
const ROUNDING_USD = 1e-9;

/** "18% less" */
function shareChange(before: Usd, after: Usd): string {
  if (Math.abs(after - before) < ROUNDING_USD) return 'the same';
  const direction = after < before ? 'less' : 'more';
  return before > 0 ? `${formatShare(Math.abs(after - before) / before)} ${direction}` : direction;
}

/** "$1.20 instead of $1.84, 35% less" */
export function whatIfText(result: WhatIf): string {
  const { costUsd, actualUsd, subscriptionUsd, actualSubscriptionUsd } = result;
  if (costUsd === null || actualUsd === null) return 'None of these calls has a price.';
  const bound = result.unpricedCalls + result.partialCalls > 0 ? '≥' : '';
  const would = bound + amountFigure({ costUsd, subscriptionUsd, estimatedUsd: null }).text;
  if (result.changedCalls === 0) return `${would}, as it was.`;
  const did = { costUsd: actualUsd, subscriptionUsd: actualSubscriptionUsd, estimatedUsd: null };
  return `${would} instead of ${bound}${amountFigure(did).text}, ${shareChange(actualUsd, costUsd)}.`;
}

export function whatIfNotes({ unpricedCalls, assumptions }: WhatIf): string[] {
  const left = `Both figures leave out ${plural(unpricedCalls, 'call')} with no sure price.`;
  return unpricedCalls > 0 ? [left, ...assumptions] : assumptions;
}

/** Whether a change of set-up helped, and what was predicted. */
export function outcomeText(change: SetupChange): string {
  const { before, after, predictedUsdPerCall: predicted } = change;
  const [was, is] = [before.usdPerCall, after.usdPerCall];
  if (was === null) return 'The calls before it have no price.';
  const usd = (amount: Usd, { isSubscription } = before) =>
    `${formatUsd(amount)}${isSubscription ? ' eq.' : ''}`;
  const prediction =
    predicted === null
      ? ''
      : ` Predicted: ${usd(predicted)} a call, ${shareChange(was, predicted)}.`;
  const counts = `${plural(before.callCount, 'call')} before, ${plural(after.callCount, 'call')} since`;
  if (is === null || change.isTooEarly) return `Too early to tell (${counts}).${prediction}`;
  return `A call went from ${usd(was)} to ${usd(is, after)}, ${shareChange(was, is)} (${counts}).${prediction}`;
}
