import type { CallDetail } from '../../model/api';
import { costFigure, tallyOf, TOKEN_KINDS } from '../../model/figures';
import { formatTokens, formatUsd } from '../../model/format';
import type { PriceLine } from '../../model/usage';
import { dotted, type Section } from '../section';
import { costText, durationText, tokensText } from './parts';

function labelOf({ item }: PriceLine): string {
  if (item === 'webSearch') return 'Web searches';
  return TOKEN_KINDS.find(({ key }) => key === item)?.label ?? 'Cache write, for an hour';
}

/** All that is asked of one call: its cost by kind of token, its time and how it ended. */
export function callSection({ call, price }: CallDetail): Section {
  const tally = tallyOf([call]);
  const mark =
    price?.basis === 'estimate' ? ' est.' : call.billing === 'subscription' ? ' eq.' : '';
  const lines = (price?.lines ?? []).toSorted((a, b) => b.costUsd - a.costUsd);
  const outcome = call.outcome === 'ok' ? null : (call.error ?? call.outcome);
  return {
    title: 'The selected call',
    scope: call.model ?? undefined,
    summary: dotted(
      costText(tally),
      tokensText(tally),
      `took ${durationText(call.durationMs)}`,
      `first token ${durationText(call.ttftMs)}`,
      outcome,
    ),
    rows: lines.map((line) => ({
      label: `${labelOf(line)} (${formatTokens(line.quantity)})`,
      figure: formatUsd(line.costUsd) + mark,
    })),
    notes: [...costFigure(tally).notes, ...(price?.notes ?? [])],
  };
}
