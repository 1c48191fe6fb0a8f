import { tallyOf } from '../../../../src/model/figures';
import type { Call } from '../../../../src/model/trace';
import type { NodeTotals, TreeNode } from './nodes';

function isAgent({ subject }: TreeNode): boolean {
  return subject.kind === 'agent';
}

function callsUnder({ subject, children }: TreeNode, scope: 'subtree' | 'own'): Call[] {
  if (subject.kind === 'call') return [subject.call];
  const counted = scope === 'own' ? children.filter((child) => !isAgent(child)) : children;
  return counted.flatMap((child) => callsUnder(child, scope));
}

/** Worked out when first asked for, since few rows are ever in view. A tool call has none. */
export function totalsOfNode(node: TreeNode): NodeTotals | undefined {
  if (node.subject.kind === 'tool') return undefined;
  node.totals ??= {
    subtree: tallyOf(callsUnder(node, 'subtree')),
    own: node.children.some(isAgent) ? tallyOf(callsUnder(node, 'own')) : undefined,
  };
  return node.totals;
}
