import {
  formatCount,
  formatDuration,
  formatShare,
  formatTokens,
  formatUsd,
  plural,
} from './format';
import { totalsOf } from './totals';
import { isModelCall, type Call, type Session, type ToolCall } from './trace';
import type { Ms } from './units';
import { promptTokens, totalTokens, type Totals, type Usage } from './usage';

export function tallyOf(calls: readonly Call[]): Totals & { callCount: number } {
  return { ...totalsOf(calls), callCount: calls.filter(isModelCall).length };
}

/** A number as it may be shown: whatever it leaves out or only guesses is in its text and notes. */
export interface Figure {
  text: string;
  notes: string[];
  /** The text is a word or a guess, not a measurement. */
  unsure: boolean;
}

/** The kinds of token, from the bottom of a stack to its top. Each is also its colour's class. */
export const TOKEN_KINDS: readonly { key: keyof Usage; label: string }[] = [
  { key: 'cacheRead', label: 'Cache read' },
  { key: 'cacheWrite', label: 'Cache write' },
  { key: 'input', label: 'Fresh input' },
  { key: 'output', label: 'Output' },
];

/** What two sums of the same prices may differ by. */
const ROUNDING_USD = 1e-9;
const NOTHING: Figure = { text: '', notes: [], unsure: false };

function usageNotes({ unknownUsageCalls, partialCalls }: Totals): string[] {
  const notes = [];
  if (unknownUsageCalls)
    notes.push(`Leaves out ${plural(unknownUsageCalls, 'call')} with unknown usage`);
  if (partialCalls)
    notes.push(
      `A lower bound: ${plural(partialCalls, 'reply', 'replies')} cut short or not fully priced`,
    );
  return notes;
}

function unpricedNotes({ unpricedCalls, estimatedUsd }: Totals): string[] {
  if (unpricedCalls === 0) return [];
  const estimate = estimatedUsd === null ? '' : ` (an estimated ${formatUsd(estimatedUsd)})`;
  return [`Leaves out ${plural(unpricedCalls, 'unpriced call')}${estimate}`];
}

function withoutPrice(tally: Totals): Figure {
  const notes = usageNotes(tally);
  if (tally.unpricedCalls > 0) notes.unshift(`No price for ${plural(tally.unpricedCalls, 'call')}`);
  if (tally.estimatedUsd !== null) {
    notes.push("The estimate borrows a related model's rates");
    return { text: `~${formatUsd(tally.estimatedUsd)} est.`, notes, unsure: true };
  }
  if (tally.unpricedCalls > 0) return { text: 'unpriced', notes, unsure: true };
  return tally.unknownUsageCalls > 0 ? unknown() : NOTHING;
}

function unknown(): Figure {
  return { text: 'unknown', notes: ['The provider reported no usage'], unsure: true };
}

export function costFigure(tally: Totals): Figure {
  const { costUsd, subscriptionUsd } = tally;
  if (costUsd === null) return withoutPrice(tally);
  const notes = [...unpricedNotes(tally), ...usageNotes(tally)];
  const bound = notes.length > 0 ? '≥' : '';
  if (!subscriptionUsd) return { text: bound + formatUsd(costUsd), notes, unsure: false };

  // Money that was charged and money that would have been are never one figure.
  const meteredUsd = costUsd - subscriptionUsd;
  const metered = meteredUsd > ROUNDING_USD ? `${formatUsd(meteredUsd)} + ` : '';
  notes.push('“eq.” is the API-price equivalent of calls on a subscription');
  return { text: `${bound}${metered}${formatUsd(subscriptionUsd)} eq.`, notes, unsure: false };
}

export function tokensFigure(tally: Totals): Figure {
  const total = totalTokens(tally.usage);
  if (total === 0) return tally.unknownUsageCalls > 0 ? unknown() : NOTHING;
  const caveats = usageNotes(tally);
  const parts = TOKEN_KINDS.map(({ key, label }) => `${label}: ${formatCount(tally.usage[key])}`);
  const bound = caveats.length > 0 ? '≥' : '';
  return { text: bound + formatTokens(total), notes: [...parts, ...caveats], unsure: false };
}

/** "94% cached", or nothing where no prompt was counted. */
export function cachedShare(usage: Usage): string {
  const prompt = promptTokens(usage);
  return prompt === 0 ? '' : `${formatShare(usage.cacheRead / prompt)} cached`;
}

/** From the start of its first call to the end of its last. */
export function lengthOfSession({ startedAt, lastActiveAt }: Session): Ms {
  return Date.parse(lastActiveAt) - Date.parse(startedAt);
}

/** Empty where it is unknown. */
export function toolTimeText({ durationMs, durationInferred }: ToolCall): string {
  return durationMs === null ? '' : (durationInferred ? '≤' : '') + formatDuration(durationMs);
}
