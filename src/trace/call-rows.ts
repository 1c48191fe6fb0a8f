import type { CallFacts } from '../facts/facts';
import { pricedFieldsOf } from '../facts/price';
import type { Call, Turn } from '../model/trace';
import { toTimestamp } from '../model/units';
import type { Pricer } from '../pricing';
import type { SessionCheckouts } from './checkouts';
import type { PlacedCall } from './threads';
import { type PlacedToolCall, toolCallOf, type ToolNotes } from './tool-calls';
import type { AgentTree } from './tree';

export interface TracedCall extends Call {
  journalId: string;
}

/** All the rows that one call gives. */
export interface CallRows {
  facts: CallFacts;
  call: TracedCall;
  toolCalls: PlacedToolCall[];
  /** The turn that it opens. */
  turn: Turn | null;
  /** Its prompt took the place of earlier turns. */
  rewinds: boolean;
  /** The type of its agent, if that is a subagent. */
  subagent: string | null;
  /** The call that it continues, which may be another agent's. */
  continues: string | null;
}

export interface RowSources {
  sessionId: string;
  pricer: Pricer;
  tree: AgentTree;
  checkouts: SessionCheckouts;
  isOver: boolean;
  toolNotes: ToolNotes;
}

export function callRowsOf(placed: PlacedCall, sources: RowSources): CallRows {
  const { facts, thread, turn, continues } = placed;
  const agent = sources.tree.places.get(thread.id);
  const subagent = agent?.parentId ? agent.name : null;
  const isReplaced = facts.startedAt < (agent?.replacedAt ?? 0);
  const isLeft = sources.isOver || !!agent?.isStopped || isReplaced;
  const { toolNotes } = sources;
  const notes = sources.tree.isAwaited(thread.id) ? toolNotes : { ...toolNotes, stops: [] };
  return {
    facts,
    call: callOf(placed, sources),
    toolCalls: placed.tools.map((tool) => toolCallOf(tool, isLeft, notes)),
    turn:
      subagent === null && turn?.id === facts.id ? { ...turn, rewound: placed.isRewound } : null,
    rewinds: placed.rewinds,
    subagent,
    continues,
  };
}

function callOf(
  placed: PlacedCall,
  { sessionId, pricer, tree, checkouts }: RowSources,
): TracedCall {
  const { facts, outcome } = placed;
  const { metering } = facts.charge;
  const { worktree, branch } = checkouts.of(facts);
  const priced = pricedFieldsOf(facts, outcome !== 'running', pricer);
  return {
    id: facts.id,
    sessionId,
    journalId: facts.journalId,
    agentId: placed.thread.id,
    turnId: tree.turnIdOf(placed),
    source: facts.source,
    kind: facts.request.kind,
    purpose: facts.request.purpose ?? null,
    dialect: facts.dialect,
    model: priced.model,
    originId: facts.originId,
    worktree,
    branch,
    upstream: facts.upstream,
    status: facts.status,
    outcome,
    error: facts.error,
    startedAt: toTimestamp(facts.startedAt),
    ttftMs: facts.ttftMs,
    durationMs: facts.durationMs,
    usage: metering?.usage ?? null,
    costUsd: priced.costUsd,
    estimatedUsd: priced.estimatedUsd,
    partial: priced.partial,
    billing: facts.billing,
    contextTokens: metering?.contextTokens ?? null,
    contextWindow: priced.contextWindow,
    toolNames: facts.toolUses.map(({ name }) => name),
    preview: facts.preview,
    previousCallId: placed.previousCallId,
    retryOf: placed.retryOf,
    incomplete: facts.incomplete,
    ruleMarks: facts.ruleMarks,
  };
}
