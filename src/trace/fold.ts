import { inOrderOfStart, type CallFacts } from '../facts/facts';
import type { Agent } from '../model/trace';
import { MINUTE, toTimestamp } from '../model/units';
import type { Pricer } from '../pricing';
import { isSameJson } from '../util/json';
import { callRowsOf, type CallRows } from './call-rows';
import { SessionCheckouts } from './checkouts';
import { isInTurn, NO_CLIENT_NOTES } from './state';
import type { ToolNotes } from './tool-calls';
import { SessionSummary, type SessionNotes, type TracedSession } from './summary';
import { TotalsTally, type Sign } from './tally';
import { Threads, type PlacedCall } from './threads';
import { AgentTree } from './tree';

/** After this long without a call, a session is over. */
export const IDLE_MS = 30 * MINUTE;

/** This many of the latest calls can be placed again, and so can all since the oldest open one. */
const REPLACEABLE_CALLS = 30;

/** What facts are read against. */
export interface FoldContext {
  pricer: Pricer;
  /** The recorder's current run. */
  run: string;
}

export interface TraceChanges {
  session: TracedSession;
  calls: { before: CallRows | undefined; after: CallRows }[];
  agents: Agent[];
  removedAgentIds: string[];
}

/**
 * A session's trace, kept up to date as facts arrive. A new call, or a reply that ends or asks for
 * a tool, takes out the calls that started after it and places them again. Those are few, so the
 * work does not grow with the session.
 */
export class TraceFold {
  readonly rows = new Map<string, CallRows>();
  readonly agents = new Map<string, Agent>();
  /** Its agent has left it, as of the last changes. */
  hasEnded = false;
  private threads = new Threads();
  private tree = new AgentTree([], []);
  private readonly checkouts = new SessionCheckouts();
  private readonly summary = new SessionSummary();
  private readonly agentTotals = new Map<string, TotalsTally>();
  /** The calls before this position can no longer be taken out. */
  private fixedCalls = 0;
  /** The first step, or else the first call. */
  private first: CallFacts | undefined;
  private firstWithWorkspace: CallFacts | undefined;
  private lastActiveAt = 0;
  private isOver = false;
  private toolNotes: ToolNotes = NO_CLIENT_NOTES;
  // What the next `takeChanges` must look at.
  private readonly staleCalls = new Set<string>();
  private readonly staleAgents = new Set<string>();
  private isTreeStale = false;

  constructor(
    private readonly sessionId: string,
    private readonly context: FoldContext,
  ) {}

  /** In order of start. */
  get calls(): CallRows[] {
    return this.threads.calls.flatMap(({ facts }) => this.rows.get(facts.id) ?? []);
  }

  get agentsInOrder(): Agent[] {
    return [...this.tree.places.keys()].flatMap((id) => this.agents.get(id) ?? []);
  }

  /** Takes the facts of new calls and newer facts of known ones, in any order. */
  add(news: Iterable<CallFacts>): void {
    const moving = new Map<string, CallFacts>();
    for (const facts of news) {
      const known = this.threads.callsById.get(facts.id);
      this.lastActiveAt = Math.max(this.lastActiveAt, facts.endedAt);
      if (known && hasSameShape(known.facts, facts)) this.refresh(known, facts);
      else moving.set(facts.id, facts);
    }
    if (moving.size > 0) this.place(moving);
  }

  /** The rows that changed since the last time. Null while it has no call. */
  takeChanges(notes: SessionNotes): TraceChanges | null {
    const last = this.threads.calls.at(-1);
    if (!last) return null;
    const { originId, startedAt } = last.facts;
    const { stops, toolEnds, endedAt, presence } = notes.client ?? NO_CLIENT_NOTES;
    const hasExited = originId !== null && notes.hasExited(originId);
    this.hasEnded = hasExited || (endedAt !== null && endedAt >= startedAt);
    const isIdle = notes.now - this.lastActiveAt >= IDLE_MS && !isInTurn(presence);
    const isOver = isIdle || this.hasEnded;
    const known = this.toolNotes.stops.length + this.toolNotes.toolEnds.length;
    if (isOver !== this.isOver || stops.length + toolEnds.length !== known) this.touchOpenTools();
    this.isOver = isOver;
    this.toolNotes = { stops, toolEnds };
    if (this.isTreeStale) this.regrowTree();

    const calls = this.takeCalls();
    return { calls, ...this.takeAgents(), session: this.describe(notes, last) };
  }

  private touchOpenTools(): void {
    for (const { lastStep } of this.threads.byId.values()) {
      if (lastStep?.tools.length) this.staleCalls.add(lastStep.facts.id);
    }
  }

  private refresh(call: PlacedCall, facts: CallFacts): void {
    call.facts = facts;
    for (const [at, tool] of call.tools.entries()) tool.use = facts.toolUses[at] ?? tool.use;
    this.staleCalls.add(facts.id);
  }

  private place(moving: Map<string, CallFacts>): void {
    const news = [...moving.values()].sort(inOrderOfStart);
    const firstBefore = this.first;
    for (const facts of news) this.noteFirsts(facts);
    const earliest = news[0]?.startedAt ?? 0;
    const { calls } = this.threads;
    const kept = calls.findLastIndex(({ facts }) => facts.startedAt < earliest) + 1;
    // Calls that name no thread are counted with the first, so all may move with it.
    const from = this.first?.id === firstBefore?.id ? kept : 0;

    const removed = from < this.fixedCalls ? this.startOver() : this.threads.removeFrom(from);
    for (const call of removed) {
      this.touch(call);
      if (!moving.has(call.facts.id)) news.push(call.facts);
    }
    for (const facts of news.sort(inOrderOfStart)) {
      const wasInterrupted = facts.outcome === 'running' && facts.recorderRun !== this.context.run;
      const outcome = wasInterrupted ? 'interrupted' : facts.outcome;
      this.touch(this.threads.add(facts, outcome, this.first ?? facts));
    }
    this.fixOldCalls();
  }

  private startOver(): PlacedCall[] {
    const { calls } = this.threads;
    this.threads = new Threads();
    this.fixedCalls = 0;
    return calls;
  }

  private noteFirsts(facts: CallFacts): void {
    const isStep = ({ request }: CallFacts) => Number(request.kind === 'step');
    const { first = facts, firstWithWorkspace = facts } = this;
    const order = isStep(first) - isStep(facts) || inOrderOfStart(facts, first);
    if (order <= 0) this.first = facts;
    if (facts.request.workspace && inOrderOfStart(facts, firstWithWorkspace) <= 0) {
      this.firstWithWorkspace = facts;
    }
    if (!this.checkouts.add(facts)) return;
    for (const call of this.threads.calls) {
      if (!call.facts.checkout) this.staleCalls.add(call.facts.id);
    }
  }

  private touch({ facts, thread, settles, shapesTree }: PlacedCall): void {
    this.staleCalls.add(facts.id);
    for (const earlier of settles) this.staleCalls.add(earlier.facts.id);
    this.isTreeStale ||= shapesTree || !!this.tree.places.get(thread.id)?.hasFailedSpawn;
  }

  private fixOldCalls(): void {
    const { calls } = this.threads;
    for (; this.fixedCalls < calls.length - REPLACEABLE_CALLS; this.fixedCalls++) {
      const call = calls[this.fixedCalls];
      if (!call || call.outcome === 'running') return;
      call.undos = null;
    }
  }

  private regrowTree(): void {
    const before = this.tree.places;
    const { byId, tools } = this.threads;
    this.tree = new AgentTree(byId.values(), tools.spawning);
    this.isTreeStale = false;
    for (const [id, place] of this.tree.places) {
      if (isSameJson(place, before.get(id))) continue;
      this.staleAgents.add(id);
      for (const { facts } of byId.get(id)?.calls ?? []) this.staleCalls.add(facts.id);
    }
  }

  private takeCalls(): TraceChanges['calls'] {
    const { sessionId, tree, checkouts, isOver, toolNotes } = this;
    const sources = { sessionId, pricer: this.context.pricer, tree, checkouts, isOver, toolNotes };
    const changes: TraceChanges['calls'] = [];
    for (const id of this.staleCalls) {
      const placed = this.threads.callsById.get(id);
      if (!placed) continue;
      const before = this.rows.get(id);
      const after = callRowsOf(placed, sources);
      if (before) this.count(before, -1);
      this.count(after, 1);
      this.rows.set(id, after);
      this.summary.noteTitle(placed);
      changes.push({ before, after });
    }
    this.staleCalls.clear();
    return changes;
  }

  private count(rows: CallRows, sign: Sign): void {
    const { call } = rows;
    this.summary.count(rows, sign);
    const agentTotals = this.agentTotals.get(call.agentId) ?? new TotalsTally();
    this.agentTotals.set(call.agentId, agentTotals);
    this.staleAgents.add(call.agentId);
    agentTotals.add(call, sign);
  }

  private takeAgents(): Pick<TraceChanges, 'agents' | 'removedAgentIds'> {
    const agents: Agent[] = [];
    const removedAgentIds: string[] = [];
    for (const id of this.staleAgents) {
      const place = this.tree.places.get(id);
      const totals = this.agentTotals.get(id)?.totals;
      if (place && totals) {
        const { parentId, name, description, spawnedBy, startedAt } = place;
        const agent = { id, parentId, name, description, spawnedBy, startedAt, ...totals };
        if (!isSameJson(agent, this.agents.get(id))) agents.push(agent);
        this.agents.set(id, agent);
      } else if (this.agents.delete(id)) {
        removedAgentIds.push(id);
      }
    }
    this.staleAgents.clear();
    return { agents, removedAgentIds };
  }

  private describe(notes: SessionNotes, last: PlacedCall): TracedSession {
    const { threads, tree, rows, isOver } = this;
    return {
      id: this.sessionId,
      ...this.summary.describe({ threads, tree, rows, last, isOver }, notes),
      workspace: this.firstWithWorkspace?.request.workspace ?? null,
      ...this.checkouts.summary,
      lastActiveAt: toTimestamp(this.lastActiveAt),
      agentCount: this.agents.size,
    };
  }
}

/** Whether newer facts of a call leave it, and every later call, where they stand. */
function hasSameShape(before: CallFacts, after: CallFacts): boolean {
  const toolsOf = ({ toolUses }: CallFacts) =>
    toolUses.map(({ wireId, name, block, spawn }) => [wireId, name, block, spawn]);
  return (
    before.outcome === after.outcome &&
    before.replyId === after.replyId &&
    isSameJson(toolsOf(before), toolsOf(after))
  );
}
