import { html, nothing, type TemplateResult } from 'lit';
import type { CallFigures, Latency } from '../../src/model/analytics';
import { cachedShare, tokensFigure } from '../../src/model/figures';
import { formatCount, plural } from '../../src/model/format';
import type { Place } from '../../src/model/panel-protocol';
import { figure } from '../ui/figures';
import {
  durationText,
  meteredFigure,
  NO_FIGURE,
  p95Text,
  rateText,
  subscriptionFigure,
} from './figures';

export interface Tile {
  label: string;
  value: unknown;
  detail?: string;
  note?: string;
  /** How the list of the sessions behind it is narrowed or sorted. */
  behind?: Partial<Place>;
}

export function tiles(all: Tile[], open: (behind: Partial<Place>) => void): TemplateResult {
  const renderTile = ({ label, value, detail, note, behind = {} }: Tile) =>
    html`<button class="tile" title=${note ?? nothing} @click=${() => open(behind)}>
      <span class="muted">${label}</span>
      <strong>${value}</strong>
      <span class="muted detail">${detail}</span>
    </button>`;
  return html`<div class="tiles" role="group" aria-label="Totals">${all.map(renderTile)}</div>`;
}

function spendTiles(total: CallFigures): Tile[] {
  const { subscriptionUsd, unpricedCalls, unknownUsageCalls } = total;
  const metered = meteredFigure(total);
  const leftOut = unpricedCalls + unknownUsageCalls;
  const spend = {
    label: 'Spend',
    value: metered.text ? figure(metered) : NO_FIGURE,
    detail: leftOut > 0 ? `${plural(leftOut, 'call')} not priced` : 'metered',
    behind: { sort: 'cost', q: subscriptionUsd ? 'billing:metered' : '' },
  };
  if (!subscriptionUsd) return [spend];
  const equivalent = {
    label: 'On subscription',
    value: figure(subscriptionFigure(total)),
    detail: 'at API prices',
    note: 'What the calls on a subscription would have cost at API prices. It was not charged.',
    behind: { sort: 'cost', q: 'billing:subscription' },
  };
  return [spend, equivalent];
}

export function callTiles(total: CallFigures, { ttftMs, durationMs }: Latency): Tile[] {
  const { sessionCount, callCount, failedCallCount, toolCallCount } = total;
  const tokens = tokensFigure(total);
  return [
    { label: 'Sessions', value: formatCount(sessionCount), detail: plural(callCount, 'call') },
    ...spendTiles(total),
    {
      label: 'Tokens',
      value: tokens.text ? figure(tokens) : NO_FIGURE,
      detail: cachedShare(total.usage),
      behind: { sort: 'tokens' },
    },
    { label: 'Tool calls', value: formatCount(toolCallCount), behind: { sort: 'tools' } },
    {
      label: 'Error rate',
      value: rateText(failedCallCount, callCount),
      detail: plural(failedCallCount, 'failed call'),
      behind: { failed: 'true' },
    },
    { label: 'First token', value: durationText(ttftMs?.median), detail: p95Text(ttftMs) },
    { label: 'Call time', value: durationText(durationMs?.median), detail: p95Text(durationMs) },
  ];
}
