import { CLIENTS } from '../clients';
import { firstWords } from '../model/text';
import type { Agent } from '../model/trace';
import { toTimestamp, type EpochMs } from '../model/units';
import type { Totals } from '../model/usage';
import { firstCallOf, openingOf, type PlacedCall, type Thread } from './threads';
import type { TracedTool } from './tool-calls';

interface Branch {
  thread: Thread;
  parent: Branch | null;
  spawnedBy: TracedTool | null;
}

/** An agent's place in the tree. While it stays the same, so do the rows of the agent's calls. */
export interface AgentPlace extends Omit<Agent, keyof Totals> {
  rootId: string;
  /** The turn that set a subagent to work. */
  firstTurnId: string | null;
  /** The tool call that started it has failed, as when the user broke in. */
  hasFailedSpawn: boolean;
  /** It has made no call since then, or an agent above it has not. */
  isStopped: boolean;
  /** When a coding agent went on in another conversation, as after it dropped a refused turn. */
  replacedAt: EpochMs | null;
}

type Match = (tool: TracedTool, child: Thread) => boolean;

/** No header names the tool call that started an agent, so these are tried, surest first. */
const MATCHES: Match[] = [
  // The tool's result names the child.
  ({ answer }, child) => isNamed(child, answer?.result.spawnedAgent),
  // A child that inherits its parent's history gets a stand-in result for the tool call that made it.
  ({ use }, child) => {
    const lastResult = openingOf(child).request.results.at(-1);
    return !!use.wireId && use.spawn?.name === 'fork' && lastResult?.wireId === use.wireId;
  },
  // Agents of several types can be given one task.
  (tool, child) =>
    tool.use.spawn?.name === openingOf(child).request.agentName &&
    mayHaveStarted(tool, child, isTask),
  (tool, child) => mayHaveStarted(tool, child, isTask),
  // Some clients wrap the task in words of their own.
  (tool, child) => mayHaveStarted(tool, child, (text, task) => text.includes(task)),
  // A script keeps its tasks to itself, but the child's headers name the agent that was running it.
  (tool, child) => tool.use.spawn?.scripted === true && wasRunningAt(tool, startOf(child)),
];

/** Puts each thread under its parent and under the tool call that started it. */
export class AgentTree {
  /** In order of start. */
  readonly places = new Map<string, AgentPlace>();
  private readonly branches = new Map<string, Branch>();

  /** `spawning` are the tools that start subagents. */
  constructor(threads: Iterable<Thread>, spawning: readonly TracedTool[]) {
    for (const thread of threads) {
      this.branches.set(thread.id, { thread, parent: null, spawnedBy: null });
    }
    this.linkByHeaders();
    const unused = new Set(spawning);
    for (const matches of MATCHES) {
      for (const branch of this.branches.values()) {
        if (!branch.spawnedBy) this.linkByTool(branch, unused, matches);
      }
    }
    let roots = 0;
    for (const branch of this.branches.values()) {
      this.places.set(branch.thread.id, this.placeOf(branch, branch.parent ? 0 : ++roots));
    }
  }

  /** A subagent works in the turn that started it, until a later one wakes it with a new task. */
  turnIdOf({ thread, turn, wokenAt }: PlacedCall): string | null {
    const branch = this.branches.get(thread.id);
    if (!branch?.parent) return turn?.id ?? null;
    if (wokenAt !== null) return rootTurnIdAt(branch, wokenAt);
    const place = this.places.get(thread.id);
    return place ? place.firstTurnId : this.firstTurnIdOf(branch);
  }

  /** Whether a turn waits for an agent, which it does not for one that works in the background. */
  isAwaited(threadId: string): boolean {
    const { parent, spawnedBy } = this.branches.get(threadId) ?? {};
    if (!parent) return true;
    const hasReturned = !spawnedBy || spawnedBy.answer?.result.isError === false;
    return !hasReturned && this.isAwaited(parent.thread.id);
  }

  private firstTurnIdOf(branch: Branch): string | null {
    const spawnTurnId = branch.spawnedBy && this.turnIdOf(branch.spawnedBy.askedBy);
    return spawnTurnId ?? rootTurnIdAt(branch, startOf(branch.thread));
  }

  private placeOf(branch: Branch, rootNumber: number): AgentPlace {
    const { thread, parent, spawnedBy } = branch;
    const { request } = openingOf(thread);
    const spawn = spawnedBy?.use.spawn;
    const isSubagent = parent !== null || request.agentKey !== undefined;
    const rootName = rootNumber === 1 ? 'main' : `thread ${rootNumber}`;
    const description = isSubagent ? (spawn?.description ?? ownTaskOf(branch)) : null;
    return {
      id: thread.id,
      parentId: parent?.thread.id ?? null,
      name: isSubagent ? firstWords(spawn?.name ?? request.agentName ?? 'subagent') : rootName,
      description: description === null ? null : firstWords(description),
      spawnedBy: spawnedBy?.id ?? null,
      startedAt: toTimestamp(startOf(thread)),
      rootId: rootOf(branch).id,
      firstTurnId: parent && this.firstTurnIdOf(branch),
      hasFailedSpawn: spawnedBy?.answer?.result.isError ?? false,
      isStopped: isStopped(branch),
      replacedAt: parent ? null : this.replacedAt(thread),
    };
  }

  /** Any other program may hold several conversations at once. */
  private replacedAt(thread: Thread): EpochMs | null {
    const { client, identity } = openingOf(thread).request;
    if (identity !== null || !CLIENTS.some(({ name }) => name === client)) return null;
    const roots = [...this.branches.values()].filter(({ parent }) => !parent);
    const next = roots[roots.findIndex((root) => root.thread === thread) + 1];
    return next?.thread.firstStep?.facts.startedAt ?? null;
  }

  private linkByHeaders(): void {
    const byIdentity = new Map<string | null, Branch>();
    for (const branch of this.branches.values()) {
      const { identity, agentKey } = openingOf(branch.thread).request;
      if (identity !== null && !agentKey) byIdentity.set(identity, branch);
    }
    for (const branch of this.branches.values()) {
      const { identity, agentKey, parentAgentKey } = openingOf(branch.thread).request;
      const parentIdentity = agentKey ? identity : branch.thread.parentIdentity;
      adopt(branch, this.branches.get(parentAgentKey ?? '') ?? byIdentity.get(parentIdentity));
    }
  }

  private linkByTool(child: Branch, unused: Set<TracedTool>, matches: Match): void {
    // A thread with an identity of its own has the parent that its headers give it, or none.
    if (!child.parent && firstCallOf(child.thread).facts.request.identity !== null) return;
    for (const tool of unused) {
      const owner = this.branches.get(tool.askedBy.thread.id);
      const mayOwn = !child.parent || child.parent === owner;
      if (mayOwn && matches(tool, child.thread) && adopt(child, owner)) {
        child.spawnedBy = tool;
        if (!tool.use.spawn?.scripted) unused.delete(tool);
        return;
      }
    }
  }
}

/** Refuses a link that would make an agent its own ancestor. */
function adopt(child: Branch, parent: Branch | undefined): boolean {
  for (let above = parent ?? null; above; above = above.parent) {
    if (above === child) return false;
  }
  child.parent = parent ?? null;
  return parent !== undefined;
}

function startOf(thread: Thread): EpochMs {
  return firstCallOf(thread).facts.startedAt;
}

function rootOf({ parent, thread }: Branch): Thread {
  return parent ? rootOf(parent) : thread;
}

function rootTurnIdAt(branch: Branch, time: EpochMs): string | null {
  return rootOf(branch).calls.findLast(({ facts }) => facts.startedAt <= time)?.turn?.id ?? null;
}

function isStopped({ thread, parent, spawnedBy }: Branch): boolean {
  const failure = spawnedBy?.answer?.result.isError ? spawnedBy.answer.carrier : null;
  const lastStart = thread.calls.at(-1)?.facts.startedAt ?? 0;
  return (!!failure && lastStart < failure.facts.startedAt) || (!!parent && isStopped(parent));
}

/** What a subagent was asked, unless that is only the prompt in a history it inherited. */
function ownTaskOf({ thread, parent }: Branch): string | null {
  const { request, hasText, startedAt } = openingOf(thread);
  const task = request.typed.at(-1);
  if (task === undefined || !hasText) return null;
  return (parent?.thread.typedAt.get(task) ?? Infinity) <= startedAt ? null : task;
}

function isNamed(thread: Thread, name: string | null | undefined): boolean {
  const { agentKey, agentAlias, identity } = openingOf(thread).request;
  return !!name && (name === (agentKey ?? identity) || name === agentAlias);
}

function isTask(text: string, task: string): boolean {
  return text.trim() === task;
}

function wasRunningAt({ askedBy, answer }: TracedTool, time: EpochMs): boolean {
  return askedBy.facts.startedAt <= time && time <= (answer?.carrier.facts.startedAt ?? Infinity);
}

function mayHaveStarted(
  { use, answer, askedBy }: TracedTool,
  child: Thread,
  holds: (text: string, task: string) => boolean,
): boolean {
  const opening = openingOf(child);
  // A result that names an agent has settled the matter, and it was not this one.
  if (answer?.result.spawnedAgent || askedBy.facts.startedAt > opening.startedAt) return false;
  const task = use.spawn?.task?.trim();
  return !!task && opening.request.taskTexts.some((text) => holds(text, task));
}
