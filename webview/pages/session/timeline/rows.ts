import type { Call } from '../../../../src/model/trace';
import type { EpochMs } from '../../../../src/model/units';
import { totalTokens } from '../../../../src/model/usage';
import { lengthOf, overlaps, spanOf, type Span } from '../trace';
import type { Matches } from '../view';
import type { Tree, TreeNode } from './nodes';
import { totalsOfNode } from './totals';

export interface Row {
  node: TreeNode;
  /** The call that did nothing but ask for this tool, and so shares its row. */
  asker?: TreeNode;
  level: number;
  /** Undefined for a row that has nothing to unfold. */
  expanded: boolean | undefined;
}

export const SORT_KEYS = ['start', 'tokens', 'cost', 'time'] as const;
export type SortKey = (typeof SORT_KEYS)[number];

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

export function isRowOf({ node, asker }: Row, key: string | undefined): boolean {
  return node.key === key || (asker !== undefined && asker.key === key);
}

/** It said nothing, and nothing happened to it that its own row would show. */
function onlyAsks({ kind, outcome, preview, retryOf, incomplete, ruleMarks }: Call): boolean {
  const isPlain = kind === 'step' && outcome === 'ok' && !retryOf && !incomplete;
  return isPlain && preview === '' && ruleMarks.length === 0;
}

/** Pairs the first tool of each call that only asks with that call. */
function askersAmong(siblings: readonly TreeNode[]): Map<TreeNode, TreeNode> {
  const unpaired = new Map<string, TreeNode>();
  const askers = new Map<TreeNode, TreeNode>();
  for (const node of siblings) {
    const { subject } = node;
    if (subject.kind === 'call' && onlyAsks(subject.call)) unpaired.set(subject.call.id, node);
    if (subject.kind !== 'tool') continue;
    const asker = unpaired.get(subject.tool.callId);
    if (asker) askers.set(node, asker);
    unpaired.delete(subject.tool.callId);
  }
  return askers;
}

/**
 * The rows to show: what overlaps the range and matches the filter, under its ancestors. A sort
 * ranks the whole session in one list, where a group takes part only if the user has folded it.
 */
export function rowsOf(
  tree: Tree,
  folds: Folds,
  range: Span | null,
  matches: Matches | null,
  sort: SortKey,
): Row[] {
  const now = Date.now();
  const isAllSide = tree.roots.every((root) => root.subject.kind === 'side');
  const isRanked = sort !== 'start';
  const rows: Row[] = [];
  const isShown = (node: TreeNode): boolean => {
    const standsAlone = matches ? isMatch(node, matches) : node.subject.kind !== 'side';
    return (standsAlone && overlaps(node, range)) || node.children.some(isShown);
  };
  const visit = (nodes: TreeNode[], level: number) => {
    const shown = nodes.filter(isShown);
    // By time, a call and its tool each have a rank of their own.
    const askers = askersAmong(sort === 'time' ? [] : shown);
    const sharing = new Set(askers.values());
    for (const node of shown) {
      if (sharing.has(node)) continue;
      const startsOpen = node.subject.kind !== 'side' || matches !== null || isAllSide || isRanked;
      const expanded = node.children.length > 0 ? (folds.get(node.key) ?? startsOpen) : undefined;
      if (!isRanked || !expanded) rows.push({ node, asker: askers.get(node), level, expanded });
      if (expanded) visit(node.children, isRanked ? level : level + 1);
    }
  };
  visit(tree.roots, 1);
  if (!isRanked) return rows;
  const weights = new Map(rows.map((row) => [row, weightOf(row.asker ?? row.node, sort, now)]));
  return rows.sort((first, second) => (weights.get(second) ?? 0) - (weights.get(first) ?? 0));
}

/** The time that rows cover. An open group is left out, since most of it may be elsewhere. */
export function spanOfRows(rows: readonly Row[]): Span | null {
  const bars = rows.filter(({ node, expanded }) => !expanded && node.subject.kind !== 'side');
  return bars.length > 0 ? spanOf(bars.flatMap(({ node, asker = node }) => [asker, node])) : null;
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
