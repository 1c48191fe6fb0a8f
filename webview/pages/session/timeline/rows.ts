import type { EpochMs } from '../../../../src/model/units';
import { totalTokens } from '../../../../src/model/usage';
import { lengthOf, overlaps, spanOf, type Span } from '../trace';
import type { Matches } from '../view';
import type { Tree, TreeNode } from './nodes';
import { totalsOfNode } from './totals';

export interface Row {
  node: TreeNode;
  level: number;
  /** Undefined for a row that has nothing to unfold. */
  expanded: boolean | undefined;
}

export type SortKey = 'start' | 'tokens' | 'cost' | 'time';

/** The nodes that the user folded or unfolded, by key. */
export type Folds = ReadonlyMap<string, boolean>;

function weightOf(node: TreeNode, sort: SortKey, now: EpochMs): number {
  if (sort === 'time') return lengthOf(node, now);
  const figures = node.subject.kind === 'call' ? node.subject.call : totalsOfNode(node)?.subtree;
  if (sort === 'cost') return figures?.costUsd ?? figures?.estimatedUsd ?? -1;
  return figures?.usage ? totalTokens(figures.usage) : -1;
}

function isMatch({ subject }: TreeNode, matches: Matches): boolean {
  if (subject.kind === 'call') return matches.callIds.has(subject.call.id);
  return 'tool' in subject && matches.toolCallIds.has(subject.tool?.id ?? '');
}

/** The rows to show: what overlaps the range and matches the filter, under its ancestors. */
export function rowsOf(
  tree: Tree,
  folds: Folds,
  range: Span | null,
  matches: Matches | null,
  sort: SortKey,
): Row[] {
  const now = Date.now();
  const isAllSide = tree.roots.every((root) => root.subject.kind === 'side');
  const rows: Row[] = [];
  const isShown = (node: TreeNode): boolean => {
    const standsAlone = matches ? isMatch(node, matches) : node.subject.kind !== 'side';
    return (standsAlone && overlaps(node, range)) || node.children.some(isShown);
  };
  const visit = (nodes: TreeNode[], level: number) => {
    const shown = nodes.filter(isShown);
    if (sort !== 'start') {
      shown.sort((first, second) => weightOf(second, sort, now) - weightOf(first, sort, now));
    }
    for (const node of shown) {
      const startsOpen = node.subject.kind !== 'side' || matches !== null || isAllSide;
      const expanded = node.children.length > 0 ? (folds.get(node.key) ?? startsOpen) : undefined;
      rows.push({ node, level, expanded });
      if (expanded) visit(node.children, level + 1);
    }
  };
  visit(tree.roots, 1);
  return rows;
}

/** The time that rows cover. An open group is left out, since most of it may be elsewhere. */
export function spanOfRows(rows: readonly Row[]): Span | null {
  const bars = rows.filter(({ node, expanded }) => !expanded && node.subject.kind !== 'side');
  return bars.length > 0 ? spanOf(bars.map((row) => row.node)) : null;
}

/** The groups above a node, outermost first. */
export function ancestorsOf(node: TreeNode | undefined): TreeNode[] {
  return node?.parent ? [...ancestorsOf(node.parent), node.parent] : [];
}

/** `folds`, with everything above `node` unfolded. */
export function revealing(node: TreeNode, folds: Folds): Folds {
  const unfolded = new Map(folds);
  for (const { key } of ancestorsOf(node)) unfolded.set(key, true);
  return unfolded;
}

export function foldingAll(tree: Tree, expanded: boolean): Folds {
  return new Map(tree.groups.map((node) => [node.key, expanded]));
}
