import { html } from 'lit';
import type { CallFigures, ToolFigures } from '../../../src/model/analytics';
import { costFigure, tokensFigure } from '../../../src/model/figures';
import { formatCount } from '../../../src/model/format';
import { totalTokens } from '../../../src/model/usage';
import {
  cacheHitRate,
  durationText,
  rateText,
  returnedFigure,
  shareText,
  SPEED_NOTE,
  speedText,
  toolTimeFigure,
} from '../../figures/figures';
import { figure } from '../../ui/figures';
import type { FigureColumn } from './ranking';

function counted<Row>(label: string, amount: (row: Row) => number, from?: 'medium' | 'wide') {
  return { label, width: 84, from, amount, cell: (row: Row) => formatCount(amount(row)) };
}

const USAGE_COLUMNS: FigureColumn<CallFigures>[] = [
  {
    label: 'Cost',
    width: 176,
    amount: (row) => row.costUsd ?? row.estimatedUsd,
    cell: (row) => figure(costFigure(row)),
  },
  counted('Calls', (row) => row.callCount),
  {
    label: 'Tokens',
    width: 84,
    from: 'medium',
    amount: (row) => totalTokens(row.usage),
    cell: (row) => figure(tokensFigure(row)),
  },
  {
    label: 'Cache hits',
    width: 96,
    from: 'medium',
    amount: (row) => cacheHitRate(row.usage),
    cell: (row) => shareText(cacheHitRate(row.usage)),
  },
];

export const SPEND_COLUMNS: FigureColumn<CallFigures>[] = [
  ...USAGE_COLUMNS,
  counted('Sessions', (row) => row.sessionCount, 'wide'),
  counted('Tool calls', (row) => row.toolCallCount, 'wide'),
];

export const MODEL_COLUMNS: FigureColumn<CallFigures>[] = [
  ...USAGE_COLUMNS,
  {
    label: 'First token',
    note: 'The mean time to the first token',
    width: 96,
    from: 'wide',
    amount: (row) => row.meanTtftMs,
    cell: (row) => durationText(row.meanTtftMs),
  },
  {
    label: 'Tokens/s',
    note: SPEED_NOTE,
    width: 96,
    from: 'wide',
    amount: (row) => row.tokensPerSecond,
    cell: speedText,
  },
];

function failuresCell({ failedToolCallCount: failed, toolCallCount: all }: ToolFigures) {
  if (failed === 0) return '0';
  return html`${formatCount(failed)} <span class="muted">(${rateText(failed, all)})</span>`;
}

export const TOOL_COLUMNS: FigureColumn<ToolFigures>[] = [
  counted('Calls', (row) => row.toolCallCount),
  { label: 'Failures', width: 110, amount: (row) => row.failedToolCallCount, cell: failuresCell },
  {
    label: 'Mean time',
    width: 96,
    from: 'medium',
    amount: (row) => row.meanDurationMs,
    cell: (row) => figure(toolTimeFigure(row)),
  },
  {
    label: 'Tokens returned',
    width: 130,
    from: 'medium',
    amount: (row) => row.resultTokens,
    cell: (row) => figure(returnedFigure(row)),
  },
];
