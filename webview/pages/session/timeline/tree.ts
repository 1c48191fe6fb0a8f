import type { Agent, Call, ToolCall } from '../../../../src/model/trace';
import { memo } from '../../../core/collections';
import { selectionKey, type Selection } from '../selection';
import { isStory, lineageOf, spanOf, type Span, type Timed, type Trace } from '../trace';
import type { Subject, Tree, TreeNode } from './nodes';

const NO_SPAN: Span = { start: Infinity, end: -Infinity };

/** Arranges a trace as turns, holding calls, tool calls and subagents, which hold their own. */
export class TreeBuilder {
  private readonly roots: TreeNode[] = [];
  /** By `selectionKey`. The leaves are kept by id, since hashing a key for each is most of the work. */
  private readonly groups = new Map<string, TreeNode>();
  /** Each agent's first node, for a selection that names no turn. */
  private readonly firstOfAgent = new Map<string, TreeNode>();
  private readonly calls = new Map<string, TreeNode>();
  private readonly tools = new Map<string, TreeNode>();
  /** The nodes that changed, with all those above them. */
  private readonly changed = new Set<TreeNode>();

  constructor(private trace: Trace) {
    this.put(trace.calls.values(), trace.toolCalls.values());
  }

  get tree(): Tree {
    const groups = [...this.groups.values()];
    return { roots: this.roots, groups, find: (selection) => this.find(selection) };
  }

  /** Takes in the next trace of its session. False where nodes would have to move. */
  patch(trace: Trace): boolean {
    const { changes, session } = trace;
    const isNext = session.id === this.trace.session.id && changes?.since === this.trace.revision;
    if (!isNext || !leavesInPlace(this.trace, trace, changes.calls, changes.toolCalls))
      return false;
    this.trace = trace;
    for (const node of this.groups.values()) this.refreshGroup(node);
    this.put(changes.calls, changes.toolCalls);
    return true;
  }

  private put(calls: Iterable<Timed<Call>>, toolCalls: Iterable<Timed<ToolCall>>): void {
    let last = { agentId: '', turnId: null as string | null, owner: null as TreeNode | null };
    for (const call of calls) {
      const { id, agentId, turnId } = call;
      if (this.update(this.calls.get(id), { kind: 'call', call })) continue;
      if (agentId !== last.agentId || turnId !== last.turnId) {
        last = { agentId, turnId, owner: this.ownerOf(agentId, turnId) };
      }
      const parent = isStory(call) ? last.owner : this.sideGroupOf(last.owner);
      this.calls.set(id, this.add(parent, { kind: 'call', call }, { callId: id }));
    }
    for (const tool of toolCalls) {
      const known = this.tools.get(tool.id);
      if (known?.subject.kind === 'agent' || this.update(known, { kind: 'tool', tool })) continue;
      const parent = this.calls.get(tool.callId)?.parent ?? null;
      this.tools.set(tool.id, this.add(parent, { kind: 'tool', tool }, { toolCallId: tool.id }));
    }
    this.arrange(this.roots);
  }

  private find(selection: Selection): TreeNode | undefined {
    if (selection.toolCallId) return this.tools.get(selection.toolCallId);
    if (selection.callId) return this.calls.get(selection.callId);
    const key = selectionKey(selection);
    return this.groups.get(key) ?? this.firstOfAgent.get(key);
  }

  private add(parent: TreeNode | null, subject: Subject, selection: Selection | null): TreeNode {
    const key = selection ? selectionKey(selection) : sideKeyOf(parent);
    const node = { key, subject, selection, parent, children: [], start: 0, end: 0 };
    (parent?.children ?? this.roots).push(node);
    if (subject.kind !== 'call' && subject.kind !== 'tool') this.groups.set(key, node);
    this.noteChange(node);
    return node;
  }

  private update(node: TreeNode | undefined, subject: Subject): boolean {
    if (!node) return false;
    node.subject = subject;
    this.noteChange(node);
    return true;
  }

  private noteChange(node: TreeNode | null): void {
    for (let at = node; at && !this.changed.has(at); at = at.parent) this.changed.add(at);
  }

  /** Any update may bring a turn or an agent anew. */
  private refreshGroup(node: TreeNode): void {
    const { subject } = node;
    const { turns, agents, toolCalls } = this.trace;
    if (subject.kind === 'turn') subject.turn = turns.get(subject.turn.id) ?? subject.turn;
    if (subject.kind !== 'agent') return;
    subject.agent = agents.get(subject.agent.id) ?? subject.agent;
    const tool = toolCalls.get(subject.tool?.id ?? '');
    if (tool !== subject.tool) this.update(node, { ...subject, tool });
  }

  private sideGroupOf(owner: TreeNode | null): TreeNode {
    return this.groups.get(sideKeyOf(owner)) ?? this.add(owner, { kind: 'side' }, null);
  }

  /** The node that holds what an agent did in a turn. A resumed subagent has one in each. */
  private ownerOf(agentId: string, turnId: string | null): TreeNode | null {
    const turn = this.trace.turns.get(turnId ?? '');
    let owner: TreeNode | null = null;
    if (turn) {
      const known = this.find({ turnId: turn.id });
      owner = known ?? this.add(null, { kind: 'turn', turn }, { turnId: turn.id });
    }
    for (const agent of lineageOf(this.trace, agentId).reverse()) {
      if (agent.parentId !== null) owner = this.agentNode(owner, agent, turn?.id);
    }
    return owner;
  }

  private agentNode(parent: TreeNode | null, agent: Agent, turnId: string | undefined): TreeNode {
    const selection = { agentId: agent.id, turnId };
    const known = this.groups.get(selectionKey(selection));
    if (known) return known;
    const tool = this.spawnerOf(agent, turnId);
    const node = this.add(parent, { kind: 'agent', agent, tool }, selection);
    const inAnyTurn = selectionKey({ agentId: agent.id });
    if (!this.firstOfAgent.has(inAnyTurn)) this.firstOfAgent.set(inAnyTurn, node);
    if (tool) this.standInFor(tool, node);
    return node;
  }

  private standInFor(tool: ToolCall, agentNode: TreeNode): void {
    const known = this.tools.get(tool.id);
    if (known?.subject.kind === 'agent') return;
    this.tools.set(tool.id, agentNode);
    if (!known) return;
    const siblings = known.parent?.children ?? this.roots;
    siblings.splice(siblings.indexOf(known), 1);
    this.noteChange(known.parent);
  }

  private spawnerOf(agent: Agent, turnId: string | undefined): Timed<ToolCall> | undefined {
    const tool = this.trace.toolCalls.get(agent.spawnedBy ?? '');
    const spawnTurnId = this.trace.calls.get(tool?.callId ?? '')?.turnId ?? undefined;
    return spawnTurnId === turnId ? tool : undefined;
  }

  /** Stretches each node that changed over its children, and puts the nodes in order. */
  private arrange(nodes: TreeNode[]): void {
    for (const node of nodes) {
      if (!this.changed.delete(node)) continue;
      this.arrange(node.children);
      const { start, end } = spanOfNode(node);
      node.start = start;
      node.end = end;
      node.totals = undefined;
    }
    nodes.sort(inStoryOrder);
  }
}

function sideKeyOf(owner: TreeNode | null): string {
  return `side/${owner?.key ?? ''}`;
}

/** Whether all that the earlier trace had still stands under the same node. */
function leavesInPlace(before: Trace, after: Trace, calls: Call[], toolCalls: ToolCall[]): boolean {
  const agentsStay = [...before.agents.values()].every(({ id, parentId, spawnedBy }) => {
    const agent = after.agents.get(id);
    return agent?.parentId === parentId && agent.spawnedBy === spawnedBy;
  });
  const callsStay = calls.every((call) => {
    const { agentId, turnId } = before.calls.get(call.id) ?? call;
    return agentId === call.agentId && turnId === call.turnId;
  });
  const toolsStay = toolCalls.every((tool) => {
    return (before.toolCalls.get(tool.id) ?? tool).callId === tool.callId;
  });
  return agentsStay && callsStay && toolsStay;
}

function spanOfNode({ subject, children }: TreeNode): Span {
  if (subject.kind === 'call') return subject.call;
  if (subject.kind === 'tool') return subject.tool;
  const own = subject.kind === 'agent' ? subject.tool : undefined;
  // A side call can come long after the work, and would make it look longer than it was.
  const story = children.filter((child) => child.subject.kind !== 'side');
  return spanOf([own ?? NO_SPAN, ...(story.length > 0 ? story : children)]);
}

function inStoryOrder(first: TreeNode, second: TreeNode): number {
  const last = (kind: Subject['kind']) =>
    Number(first.subject.kind === kind) - Number(second.subject.kind === kind);
  return last('side') || first.start - second.start || last('tool');
}

let latest: TreeBuilder | undefined;

export const treeOf = memo((trace: Trace): Tree => {
  if (!latest?.patch(trace)) latest = new TreeBuilder(trace);
  return latest.tree;
});
