import type { BlockPlace, ResultFacts, ToolUseFacts } from '../facts/facts';
import type { ToolCall, ToolCallStatus } from '../model/trace';
import type { ToolDuration } from '../model/transcript';
import { toTimestamp } from '../model/units';
import type { ClientNotes, Stop, ToolEnd } from './state';
import { isUnanswered, type PlacedCall } from './threads';
import type { UndoLog } from './undo-log';

/** Bounds the pairing when a program never answers its tools. */
const MAX_OPEN_TOOLS = 500;

/** A tool call, with where its input and result stand in the stored bodies. */
export interface PlacedToolCall extends ToolCall {
  inputBlock: number;
  resultPlace: BlockPlace | null;
}

export interface TracedTool {
  id: string;
  use: ToolUseFacts;
  askedBy: PlacedCall;
  answer: Answer | null;
}

interface Answer {
  result: ResultFacts;
  carrier: PlacedCall;
  /** As the client timed it. */
  timing: ToolDuration | undefined;
}

/** Pairs each tool use with the result that a later request of the same agent carries. */
export class ToolPairing {
  /** The tools that start subagents, in order. */
  readonly spawning: TracedTool[] = [];
  private readonly byId = new Map<string, TracedTool>();

  constructor(private readonly log: UndoLog) {}

  /** To be called before the call joins its thread. */
  add(call: PlacedCall): void {
    const { thread, facts } = call;
    const { kind } = facts.request;
    if (kind === 'side' || kind === 'other') return;
    this.answer(call);
    let open = thread.openTools.filter(({ answer }) => answer === null);
    if (kind === 'step') {
      if (thread.lastStep?.tools.length) call.settles.push(thread.lastStep);
      call.tools = facts.toolUses.map((use) => this.open(use, call));
      // One agent id can hold several conversations at once, so only this one's tools are given up.
      const others = open.filter(({ askedBy }) => askedBy.facts.id !== call.continues);
      open = [...others.slice(-MAX_OPEN_TOOLS), ...call.tools];
    }
    this.log.assign(thread, 'openTools', open);
  }

  private open(use: ToolUseFacts, askedBy: PlacedCall): TracedTool {
    const { wireId, block } = use;
    const id = wireId && !this.byId.has(wireId) ? wireId : `${askedBy.facts.id}.${block}`;
    const tool = { id, use, askedBy, answer: null };
    this.log.set(this.byId, id, tool);
    if (use.spawn) this.log.push(this.spawning, tool);
    askedBy.shapesTree ||= use.spawn !== null;
    return tool;
  }

  private answer(carrier: PlacedCall): void {
    const { request } = carrier.facts;
    const unclaimed = [...request.results];
    const answered = new Map<ResultFacts, TracedTool>();
    // From the end, since a rewritten history also holds old results, perhaps under the same ids.
    for (const tool of unclaimed.length > 0 ? carrier.thread.openTools.toReversed() : []) {
      const result = takeLast(unclaimed, (candidate) => answers(candidate, tool, carrier));
      if (result) answered.set(result, tool);
    }
    // A client lists its timings by name, in the order of the results: parallel tools as they ended.
    const durations = [...(request.toolDurations ?? [])];
    for (const result of request.results.toReversed()) {
      const tool = answered.get(result);
      if (!tool) continue;
      const timing = takeLast(durations, ({ name }) => name === tool.use.name);
      this.log.assign(tool, 'answer', { result, carrier, timing });
      carrier.settles.push(tool.askedBy);
      carrier.shapesTree ||= tool.use.spawn !== null;
    }
  }
}

export type ToolNotes = Pick<ClientNotes, 'stops' | 'toolEnds'>;

/** `isLeft` says that its session is over, or that its agent was stopped. */
export function toolCallOf(
  tool: TracedTool,
  isLeft: boolean,
  { stops, toolEnds }: ToolNotes,
): PlacedToolCall {
  const { id, use, askedBy, answer } = tool;
  const { endedAt } = askedBy.facts;
  const stop = stopOf(tool, stops);
  const end = answer ? undefined : toolEnds.findLast((each) => each.id === use.wireId);
  const overAt = end?.at ?? stop?.at ?? answer?.carrier.facts.startedAt;
  const inferredMs = overAt === undefined ? null : Math.max(0, overAt - endedAt);
  return {
    id,
    name: use.name,
    target: use.target,
    files: use.files,
    lines: use.lines,
    callId: askedBy.facts.id,
    resultCallId: answer?.carrier.facts.id ?? null,
    agentId: askedBy.thread.id,
    status: statusOf(tool, isLeft, stop, end),
    startedAt: toTimestamp(endedAt),
    durationMs: answer?.timing?.durationMs ?? inferredMs,
    durationInferred: !answer?.timing || answer.timing.isInferred === true,
    resultTokens: answer?.result.tokens ?? null,
    inputBlock: use.block,
    resultPlace: answer?.result.place ?? null,
  };
}

/** The time at which the user broke in while a tool was open. */
function stopOf({ askedBy, answer }: TracedTool, stops: Stop[]): Stop | undefined {
  if (!answer && askedBy !== askedBy.thread.lastStep) return undefined;
  const until = answer?.carrier.facts.startedAt ?? Infinity;
  return stops.find(({ at }) => at >= askedBy.facts.startedAt && at <= until);
}

function statusOf(tool: TracedTool, isLeft: boolean, stop?: Stop, end?: ToolEnd): ToolCallStatus {
  const { id, use, askedBy, answer } = tool;
  if (answer ? answer.result.isDeclined : stop?.declined === id) return 'declined';
  if (answer) return answer.result.isError ? 'error' : 'ok';
  // To the client, a tool that the user broke off has failed.
  if (end && !(end.isError && stop)) return end.isError ? 'error' : 'ok';
  // A tool is not running once its agent has gone on to a later step.
  if (askedBy !== askedBy.thread.lastStep || isUnanswered(askedBy)) return 'unanswered';
  if (use.closing) return 'ok';
  return isLeft || stop ? 'unanswered' : 'running';
}

function answers(result: ResultFacts, { use, askedBy }: TracedTool, carrier: PlacedCall): boolean {
  if (use.wireId && result.wireId) return use.wireId === result.wireId;
  const followsIt = carrier.continues === null || carrier.continues === askedBy.facts.id;
  return followsIt && (result.name ?? use.name) === use.name;
}

function takeLast<Item>(items: Item[], matches: (item: Item) => boolean): Item | undefined {
  const at = items.findLastIndex(matches);
  return at < 0 ? undefined : items.splice(at, 1)[0];
}
