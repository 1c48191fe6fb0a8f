import type { Api } from '../../../src/api/client';
import type { SessionDetail } from '../../../src/model/api';
import type { Agent, Call, Session, ToolCall, Turn } from '../../../src/model/trace';
import type { EpochMs, Ms, Timestamp } from '../../../src/model/units';
import { byId } from '../../core/collections';

export interface Span {
  start: EpochMs;
  /** Infinity while it runs. */
  end: EpochMs;
}

/** A call or tool call, with its times as numbers. */
export type Timed<T> = T & Span;

/** A session as loaded so far. It never changes: an update is a new trace. Maps are in order of start. */
export interface Trace {
  session: Session;
  agents: ReadonlyMap<string, Agent>;
  turns: ReadonlyMap<string, Turn>;
  calls: ReadonlyMap<string, Timed<Call>>;
  toolCalls: ReadonlyMap<string, Timed<ToolCall>>;
  revision: string;
  /** What differs from the trace at an earlier revision. Null where all of it was loaded afresh. */
  changes: { since: string; calls: Timed<Call>[]; toolCalls: Timed<ToolCall>[] } | null;
}

interface Work {
  id: string;
  startedAt: Timestamp;
  durationMs: Ms | null;
}

function timed<T extends Work>(item: T, isRunning: boolean): Timed<T> {
  const start = Date.parse(item.startedAt);
  return Object.assign(item, { start, end: isRunning ? Infinity : start + (item.durationMs ?? 0) });
}

function merge<T extends Pick<Work, 'id' | 'startedAt'>>(
  known: ReadonlyMap<string, T> | undefined,
  changed: readonly T[],
): ReadonlyMap<string, T> {
  if (known && changed.length === 0) return known;
  const merged = new Map(known);
  for (const item of changed) merged.set(item.id, item);
  const items = [...merged.values()];
  if (items.every(({ startedAt }, at) => startedAt >= (items[at - 1]?.startedAt ?? '')))
    return merged;
  return byId(
    items.sort((first, second) => Date.parse(first.startedAt) - Date.parse(second.startedAt)),
  );
}

export function applyDetail(previous: Trace | undefined, detail: SessionDetail): Trace {
  const base = detail.delta ? previous : undefined;
  const calls = detail.calls.map((call) => timed(call, call.outcome === 'running'));
  const toolCalls = detail.toolCalls.map((tool) => timed(tool, tool.status === 'running'));
  return {
    session: detail.session,
    agents: byId(detail.agents),
    turns: merge(base?.turns, detail.turns),
    calls: merge(base?.calls, calls),
    toolCalls: merge(base?.toolCalls, toolCalls),
    revision: detail.revision,
    changes: base ? { since: base.revision, calls, toolCalls } : null,
  };
}

/** Asks only for what changed since `previous`. */
export async function loadTrace(
  api: Api,
  id: string,
  previous: Trace | undefined,
  signal: AbortSignal,
): Promise<Trace> {
  const detail = await api.get('/api/sessions/:id', { id, since: previous?.revision }, signal);
  return applyDetail(previous, detail);
}

/** A range as a place holds it. */
export function writeRange(range: Span | null): string | undefined {
  return range ? `${range.start}..${range.end}` : undefined;
}

export function readRange(text = ''): Span | null {
  const [start = NaN, end = NaN] = text.split('..').map(Number);
  return start < end ? { start, end } : null;
}

export function overlaps(span: Span, range: Span | null): boolean {
  return range === null || (span.start <= range.end && span.end >= range.start);
}

export function spanOf(spans: Iterable<Span>): Span {
  let start = Infinity;
  let end = -Infinity;
  for (const span of spans) {
    start = Math.min(start, span.start);
    end = Math.max(end, span.end);
  }
  return { start, end };
}

export function lengthOf({ start, end }: Span, now: EpochMs): Ms {
  return Math.max(0, (end === Infinity ? now : end) - start);
}

/** More calls may come. */
export function isLive({ session: { status } }: Trace): boolean {
  return status === 'running' || status === 'waiting';
}

/** Steps and compactions: the calls that carry an agent's conversation. */
export function isStory(call: Call): boolean {
  return call.kind === 'step' || call.kind === 'compaction';
}

export function storyOf(trace: Trace, agentId: string): Timed<Call>[] {
  return [...trace.calls.values()].filter((call) => call.agentId === agentId && isStory(call));
}

/** The agent, then its parent, and so on up to a root. */
export function lineageOf(trace: Trace, agentId: string | undefined): Agent[] {
  const lineage: Agent[] = [];
  let agent = trace.agents.get(agentId ?? '');
  while (agent && !lineage.includes(agent)) {
    lineage.push(agent);
    agent = trace.agents.get(agent.parentId ?? '');
  }
  return lineage;
}

/** "Call 9": its place among all of the session's calls. */
export function callName({ calls }: Trace, callId: string): string {
  return `Call ${[...calls.keys()].indexOf(callId) + 1}`;
}

export function agentLabel({ name, description }: Agent): string {
  return description ? `${name}: ${description}` : name;
}
