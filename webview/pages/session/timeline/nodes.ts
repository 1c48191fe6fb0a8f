import type { Agent, Call, ToolCall, Turn } from '../../../../src/model/trace';
import type { Totals } from '../../../../src/model/usage';
import type { Selection } from '../selection';
import type { Span, Timed } from '../trace';

export type Subject =
  | { kind: 'turn'; turn: Turn }
  /** It stands in the place of `tool`, the tool call that spawned it. */
  | { kind: 'agent'; agent: Agent; tool: Timed<ToolCall> | undefined }
  | { kind: 'call'; call: Timed<Call> }
  | { kind: 'tool'; tool: Timed<ToolCall> }
  /** The calls that cost money but are no part of the story. */
  | { kind: 'side' };

export interface TreeNode extends Span {
  key: string;
  subject: Subject;
  /** What a click on it selects. */
  selection: Selection | null;
  parent: TreeNode | null;
  children: TreeNode[];
  /** Kept by `totalsOfNode` until something under it changes. */
  totals?: NodeTotals;
}

export interface NodeTotals {
  subtree: Totals;
  /** Without its subagents, where it has any. */
  own: Totals | undefined;
}

export interface Tree {
  roots: TreeNode[];
  /** The nodes that can be folded. */
  groups: TreeNode[];
  find(selection: Selection): TreeNode | undefined;
}
