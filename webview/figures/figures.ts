import type { CallFigures, Spread, ToolFigures } from '../../src/model/analytics';
import { costFigure, type Figure } from '../../src/model/figures';
import {
  formatCount,
  formatDuration,
  formatRate,
  formatShare,
  formatTokens,
  plural,
} from '../../src/model/format';
import type { Ms, Usd } from '../../src/model/units';
import { promptTokens, type Usage, type Totals } from '../../src/model/usage';

/** Shown where there is nothing to measure, which is not the same as 0. */
export const NO_FIGURE = '–';

/** What two sums of the same prices may differ by. */
const ROUNDING_USD = 1e-9;

/** What was really charged, without the API-price equivalent of calls on a subscription. */
export function meteredUsd({ costUsd, subscriptionUsd }: Totals): Usd | null {
  if (costUsd === null) return null;
  const metered = costUsd - (subscriptionUsd ?? 0);
  return metered > ROUNDING_USD ? metered : 0;
}

export function meteredFigure(tally: Totals): Figure {
  const costUsd = meteredUsd(tally);
  // A reply that was cut short has a price, so with nothing charged it was on the subscription.
  const partialCalls = costUsd === 0 && tally.subscriptionUsd ? 0 : tally.partialCalls;
  return costFigure({ ...tally, costUsd, partialCalls, subscriptionUsd: null });
}

export function subscriptionFigure(tally: Totals): Figure {
  return costFigure({ ...tally, costUsd: tally.subscriptionUsd });
}

export function cacheHitRate(usage: Usage): number | null {
  return promptTokens(usage) === 0 ? null : usage.cacheRead / promptTokens(usage);
}

export function shareText(share: number | null): string {
  return share === null ? NO_FIGURE : formatShare(share);
}

/** Failures are rare, so their rate has a decimal place. */
export function rateText(failed: number, all: number): string {
  return all === 0 ? NO_FIGURE : formatRate(failed / all);
}

export function durationText(duration: Ms | null | undefined): string {
  return typeof duration === 'number' ? formatDuration(duration) : NO_FIGURE;
}

export function p95Text(spread: Spread | null): string {
  return spread ? `median · p95 ${formatDuration(spread.p95)}` : '';
}

export const SPEED_NOTE = 'Output tokens over the whole time of the calls that succeeded';

export function speedText({ tokensPerSecond }: CallFigures): string {
  return tokensPerSecond === null ? NO_FIGURE : formatCount(Math.round(tokensPerSecond));
}

export function approvalNotes({ inferredDurationCount }: ToolFigures): string[] {
  if (inferredDurationCount === 0) return [];
  const durations = plural(inferredDurationCount, 'duration');
  return [`${durations} taken from the gap between calls, which includes any wait for approval`];
}

export function toolTimeFigure(tools: ToolFigures): Figure {
  const notes = approvalNotes(tools);
  const bound = notes.length > 0 ? '≤' : '';
  return { text: bound + durationText(tools.meanDurationMs), notes, unsure: false };
}

export function returnedFigure({ resultTokens }: ToolFigures): Figure {
  if (resultTokens === null) return { text: NO_FIGURE, notes: [], unsure: false };
  const notes = ['Estimated from the length of the results'];
  return { text: `~${formatTokens(resultTokens)}`, notes, unsure: false };
}
