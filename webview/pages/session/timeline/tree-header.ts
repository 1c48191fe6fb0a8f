import { html, nothing, type TemplateResult } from 'lit';
import { icon } from '../../../ui/icon';
import type { TreeNode } from './nodes';
import { titleOf } from './row';
import type { SortKey } from './rows';
import type { Viewport } from './viewport';
import { foldBands, tickLabels } from './waterfall';

export interface HeaderState {
  sort: SortKey;
  onSort(sort: SortKey): void;
  /** The groups that the first row in view is in. */
  trail: TreeNode[];
  isEquivalent: boolean;
  viewport: Viewport;
  waterfallWidth: number;
}

export function treeHeader(state: HeaderState): TemplateResult {
  const sortable = (key: SortKey, label: string, hint: string) => {
    const sorted = state.sort === key;
    return html`<div
      role="columnheader"
      class="numeric ${key}"
      aria-sort=${sorted ? 'descending' : nothing}
    >
      <button title="${hint}. Click to sort." @click=${() => state.onSort(sorted ? 'start' : key)}>
        ${sorted ? '↓' : ''} ${label}
      </button>
    </div>`;
  };
  const trail = state.trail.map(
    (node) => html`${icon('chevron-right')}<span class="ellipsis">${titleOf(node)}</span>`,
  );
  const cost = state.isEquivalent
    ? sortable(
        'cost',
        'Cost eq.',
        'API-price equivalent of calls on a subscription, with subagents',
      )
    : sortable('cost', 'Cost', 'Cost with subagents');
  return html`<div role="row" class="tree-header" aria-rowindex="1">
    <div role="columnheader" class="name line">Name ${trail}</div>
    ${sortable('tokens', 'Tokens', 'Tokens in and out, with subagents')}
    <div role="columnheader" class="numeric own" title="Cost without subagents">Own</div>
    ${cost} ${sortable('time', 'Time', 'From start to end')}
    <div role="columnheader" class="waterfall" aria-label="Waterfall">
      ${foldBands(state.viewport)} ${tickLabels(state.viewport, state.waterfallWidth)}
    </div>
  </div>`;
}
