import { firstWords } from '../model/text';
import { totalsOf } from '../model/totals';
import {
  hasFailed,
  isModelCall,
  type Agent,
  type Call,
  type Session,
  type Turn,
} from '../model/trace';
import { MINUTE, toTimestamp, type EpochMs } from '../model/units';
import type { CallDigest } from './digest';
import { groupThreads, isUnanswered, openingOf, type Thread } from './threads';
import { traceTools, type PlacedToolCall } from './tool-calls';
import { growTree, stoppedAgents, type Branch } from './tree';
import { traceTurns } from './turns';

/** After this long without a call, a session is over. */
export const IDLE_MS = 30 * MINUTE;

export interface TracedCall extends Call {
  journalId: string;
}

export interface Trace {
  session: Session;
  agents: Agent[];
  turns: Turn[];
  calls: TracedCall[];
  toolCalls: PlacedToolCall[];
}

export interface SessionFacts extends Pick<Session, 'id' | 'pinned' | 'gaps'> {
  /** The user's own name for it. */
  title: string | null;
  now: EpochMs;
  hasExited: (originId: string) => boolean;
}

/**
 * Derives a whole session from its calls, given in order of start. It starts afresh each time, so a link
 * that comes late or a call that comes out of order needs no special case.
 */
export function buildTrace(digests: readonly CallDigest[], facts: SessionFacts): Trace | null {
  const threads = groupThreads(digests);
  const tools = traceTools(threads);
  const branches = growTree(threads, tools);
  const roots = branches.filter(({ parent }) => !parent).map(({ thread }) => thread);
  const [main] = roots;
  if (!main) return null;

  const { turns, turnByCall } = traceTurns(branches);
  const calls = threads.flatMap((thread) => placeCalls(thread, facts.id, turnByCall));
  const toolCalls = tools.map(({ toolCall }) => toolCall);
  const rootNumbers = new Map(roots.map((thread, at) => [thread, at + 1]));
  const agents = branches.map((branch) => describeAgent(branch, rootNumbers.get(branch.thread)));

  const lastActiveAt = digests.reduce((latest, { endedAt }) => Math.max(latest, endedAt), 0);
  const originId = digests.at(-1)?.call.originId ?? null;
  const isOver = facts.now - lastActiveAt >= IDLE_MS || (!!originId && facts.hasExited(originId));
  const stopped = stoppedAgents(branches);
  for (const toolCall of toolCalls) {
    const isLeft = isOver || stopped.has(toolCall.agentId);
    if (isLeft && toolCall.status === 'running') toolCall.status = 'unanswered';
  }

  const opening = openingOf(main);
  const rootSteps = stepsOf(roots, digests);
  const measured = rootSteps.findLast(({ call }) => call.contextTokens !== null) ?? opening;
  const modelCalls = calls.filter(isModelCall);
  const session: Session = {
    id: facts.id,
    title: facts.title ?? titleOf(opening, turns),
    client: opening.request.client,
    workspace: digests.find(({ request }) => request.workspace)?.request.workspace ?? null,
    originId,
    status: statusOf(calls, toolCalls, rootSteps.at(-1), isOver),
    startedAt: (digests[0] ?? opening).call.startedAt,
    lastActiveAt: toTimestamp(lastActiveAt),
    callCount: modelCalls.length,
    failedCallCount: modelCalls.filter(({ outcome }) => hasFailed(outcome)).length,
    toolCallCount: toolCalls.length,
    agentCount: agents.length,
    model: measured.call.model,
    contextTokens: measured.call.contextTokens,
    contextWindow: measured.call.contextWindow,
    pinned: facts.pinned,
    gaps: facts.gaps,
    ...totalsOf(modelCalls),
  };
  return { session, agents, turns, calls, toolCalls };
}

function placeCalls(thread: Thread, sessionId: string, turns: Map<string, Turn>): TracedCall[] {
  const stepIds = new Set<string | null>();
  const unanswered = new Map<string, string>();
  let lastStepId: string | null = null;

  return thread.calls.map((digest) => {
    const { call, request } = digest;
    const attempt = `${request.kind} ${request.historyHash ?? call.id}`;
    const retryOf = unanswered.get(attempt) ?? null;
    if (isUnanswered(digest)) unanswered.set(attempt, call.id);
    else unanswered.delete(attempt);

    const inStory = request.kind === 'step' || request.kind === 'compaction';
    const continued = stepIds.has(request.continues) ? request.continues : null;
    const previousCallId = continued ?? (inStory ? lastStepId : null);
    if (request.kind === 'step') {
      stepIds.add(call.id);
      lastStepId = call.id;
    }
    const turnId = turns.get(call.id)?.id ?? null;
    return placed(digest, { sessionId, agentId: thread.id, turnId, previousCallId, retryOf });
  });
}

const PLACE = ['sessionId', 'agentId', 'turnId', 'previousCallId', 'retryOf'] as const;
const lastPlaced = new WeakMap<CallDigest, TracedCall>();

/** A call that has not moved stays the same object, which its writer need not compare. */
function placed(digest: CallDigest, place: Pick<Call, (typeof PLACE)[number]>): TracedCall {
  const known = lastPlaced.get(digest);
  if (known && PLACE.every((field) => known[field] === place[field])) return known;
  const call = { ...digest.call, ...place, journalId: digest.journalId };
  lastPlaced.set(digest, call);
  return call;
}

function describeAgent({ thread, parent, spawnedBy }: Branch, rootNumber = 0): Agent {
  const { request } = openingOf(thread);
  const spawn = spawnedBy?.use.spawn;
  const isSubagent = parent !== null || request.agentKey !== undefined;
  const rootName = rootNumber === 1 ? 'main' : `thread ${rootNumber}`;
  const description = spawn?.description ?? ownTaskOf(thread, parent);
  return {
    id: thread.id,
    parentId: parent?.thread.id ?? null,
    name: isSubagent ? firstWords(spawn?.name ?? request.agentName ?? 'subagent') : rootName,
    description: isSubagent && description !== null ? firstWords(description) : null,
    spawnedBy: spawnedBy?.toolCall.id ?? null,
    startedAt: thread.calls[0].call.startedAt,
    ...totalsOf(thread.calls.map(({ call }) => call)),
  };
}

/** What a subagent was asked, unless that is only the prompt in a history it inherited. */
function ownTaskOf(thread: Thread, parent: Branch | null): string | null {
  const task = openingOf(thread).request.typed.at(-1);
  if (task === undefined) return null;
  return parent?.thread.calls.some(({ request }) => request.typed.includes(task)) ? null : task;
}

function stepsOf(threads: Thread[], digests: readonly CallDigest[]): CallDigest[] {
  const theirs = new Set(threads.flatMap(({ calls }) => calls));
  return digests.filter((digest) => digest.request.kind === 'step' && theirs.has(digest));
}

function titleOf({ request, call }: CallDigest, turns: Turn[]): string {
  const typed = request.firstTyped ?? turns.find(({ prompt }) => prompt !== '')?.prompt;
  return typed ?? (call.kind === 'other' ? call.purpose : null) ?? `${request.client} session`;
}

function statusOf(
  calls: Call[],
  toolCalls: PlacedToolCall[],
  lastMainStep: CallDigest | undefined,
  isOver: boolean,
): Session['status'] {
  if (calls.some(({ outcome }) => outcome === 'running')) return 'running';
  if (lastMainStep && hasFailed(lastMainStep.call.outcome)) return 'error';
  if (isOver) return 'ok';
  return toolCalls.some(({ status }) => status === 'running') ? 'running' : 'waiting';
}
