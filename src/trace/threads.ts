import { offeredKeysOf, type CallFacts } from '../facts/facts';
import type { CallOutcome, Turn } from '../model/trace';
import type { EpochMs } from '../model/units';
import { ToolPairing, type TracedTool } from './tool-calls';
import { placeInTurn } from './turns';
import { UndoLog, type Undo } from './undo-log';

/** The calls of one agent, before its place in the tree is known. */
export interface Thread {
  id: string;
  /** In order of start. */
  calls: PlacedCall[];
  firstStep: PlacedCall | null;
  lastStep: PlacedCall | null;
  /** The first parent that any of its calls names. */
  parentIdentity: string | null;
  /** The tools that wait for a result. */
  openTools: TracedTool[];
  /** When the user first typed each text. */
  typedAt: Map<string, EpochMs>;
  /** A retry carries its prompt again, and so may the history that a compaction leaves. */
  mayRepeat: boolean;
}

/** A call with all that follows from the calls before it. */
export interface PlacedCall {
  facts: CallFacts;
  outcome: CallOutcome;
  thread: Thread;
  /** The call that it continues, in any journal of the session. */
  continues: string | null;
  previousCallId: string | null;
  retryOf: string | null;
  /** Its turn, if its thread proves to be a root. */
  turn: Turn | null;
  /** The user went back to before the turn that it opens. */
  isRewound: boolean;
  /** Its prompt took the place of earlier turns. */
  rewinds: boolean;
  /** When its agent was last woken with a new task, if it proves to be a subagent. */
  wokenAt: EpochMs | null;
  tools: TracedTool[];
  /** The earlier calls whose tools or turns it settled. */
  settles: PlacedCall[];
  /** It bears on which agent started which. */
  shapesTree: boolean;
  /** Takes it out again. Null once it is too old for that. */
  undos: Undo[] | null;
}

export function firstCallOf({ calls: [first] }: Thread): PlacedCall {
  if (!first) throw new Error('A thread has no call.');
  return first;
}

/** The first call that tells the thread's story. */
export function openingOf(thread: Thread): CallFacts {
  return (thread.firstStep ?? firstCallOf(thread)).facts;
}

/** Whether a call was refused or cut, so that the same request sent again is its retry. */
export function isUnanswered({ outcome }: PlacedCall): boolean {
  return outcome !== 'ok' && outcome !== 'running';
}

function namedThreadOf({ request, journalId }: CallFacts): string | undefined {
  if (request.agentKey) return request.agentKey;
  return request.identity === null ? undefined : journalId;
}

/** Sorts a session's calls into its agents, one call at a time. The latest can be taken out again. */
export class Threads {
  readonly calls: PlacedCall[] = [];
  readonly callsById = new Map<string, PlacedCall>();
  readonly byId = new Map<string, Thread>();
  private readonly log = new UndoLog();
  readonly tools = new ToolPairing(this.log);
  private readonly callIdsByKey = new Map<string, string>();
  /** By history, the thread of a step that got no answer. */
  private readonly unansweredSteps = new Map<string | null, string>();
  /** By thread, kind and history, a call that got no answer. */
  private readonly unansweredCalls = new Map<string, string>();
  /** The thread whose next step will come with a summary in place of its history. */
  private readonly compacted: { threadId?: string } = {};

  /** `first` is the session's first step, or else its first call. */
  add(facts: CallFacts, outcome: CallOutcome, first: CallFacts): PlacedCall {
    const { log } = this;
    const { request } = facts;
    const parentKey = request.kind === 'other' ? null : request.parentKey;
    const continues = request.continues ?? this.callIdsByKey.get(parentKey ?? '') ?? null;
    const thread = this.threadFor(this.threadIdOf(facts, continues, first));
    const isStep = request.kind === 'step';
    const namesParent = thread.parentIdentity === null && request.parentIdentity !== null;
    const call: PlacedCall = {
      facts,
      outcome,
      thread,
      continues,
      previousCallId: this.previousStepId(facts, continues, thread),
      retryOf: null,
      turn: null,
      isRewound: false,
      rewinds: false,
      wokenAt: null,
      tools: [],
      settles: [],
      shapesTree: thread.calls.length === 0 || namesParent || (isStep && !thread.firstStep),
      undos: null,
    };
    this.noteAttempt(call);
    placeInTurn(call, log);
    this.tools.add(call);

    if (namesParent) log.assign(thread, 'parentIdentity', request.parentIdentity);
    if (isStep) log.assign(thread, 'firstStep', thread.firstStep ?? call);
    if (isStep) log.assign(thread, 'lastStep', call);
    log.push(thread.calls, call);
    log.push(this.calls, call);
    log.set(this.callsById, facts.id, call);
    for (const key of offeredKeysOf(facts)) log.set(this.callIdsByKey, key, facts.id);
    call.undos = log.take();
    return call;
  }

  /** Takes out the calls from this position on, and gives them. */
  removeFrom(position: number): PlacedCall[] {
    const removed = this.calls.slice(position);
    for (const { undos } of removed.toReversed()) undos?.forEach((undo) => undo());
    return removed;
  }

  private threadIdOf(facts: CallFacts, continues: string | null, first: CallFacts): string {
    const { request } = facts;
    const known = request.isDetached
      ? undefined
      : (namedThreadOf(facts) ??
        this.callsById.get(continues ?? '')?.thread.id ??
        this.unansweredSteps.get(request.historyHash));
    if (request.kind === 'step') return known ?? this.compacted.threadId ?? facts.id;
    // A call outside the story that names no thread is counted with the first.
    return known ?? namedThreadOf(first) ?? first.id;
  }

  private threadFor(id: string): Thread {
    const thread = this.byId.get(id) ?? {
      id,
      calls: [],
      firstStep: null,
      lastStep: null,
      parentIdentity: null,
      openTools: [],
      typedAt: new Map(),
      mayRepeat: false,
    };
    this.log.set(this.byId, id, thread);
    return thread;
  }

  private previousStepId({ request }: CallFacts, continues: string | null, thread: Thread) {
    const continued = this.callsById.get(continues ?? '');
    if (continued?.thread === thread && continued.facts.request.kind === 'step') return continues;
    const inStory = request.kind === 'step' || request.kind === 'compaction';
    return inStory ? (thread.lastStep?.facts.id ?? null) : null;
  }

  private noteAttempt(call: PlacedCall): void {
    const { log, compacted } = this;
    const { id, request } = call.facts;
    const threadId = call.thread.id;
    const hasFailed = isUnanswered(call);
    if (hasFailed || this.unansweredCalls.size > 0) {
      const attempt = `${threadId} ${request.kind} ${request.historyHash ?? id}`;
      call.retryOf = this.unansweredCalls.get(attempt) ?? null;
      log.set(this.unansweredCalls, attempt, hasFailed ? id : undefined);
    }
    if (request.kind === 'compaction') log.assign(compacted, 'threadId', threadId);
    if (request.kind !== 'step') return;
    if (compacted.threadId === threadId) log.assign(compacted, 'threadId', undefined);
    log.set(this.unansweredSteps, request.historyHash, hasFailed ? threadId : undefined);
  }
}
