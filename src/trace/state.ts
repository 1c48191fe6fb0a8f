import type { Presence } from '../model/presence';
import type { Attention } from '../model/trace';
import { toTimestamp, type EpochMs } from '../model/units';
import { asString, tryParseJson } from '../util/json';
import type { PlacedCall } from './threads';
import type { TracedTool } from './tool-calls';

/** The user broke off a turn while a tool was open. */
export interface Stop {
  at: EpochMs;
  /** The tool call that was waiting for their answer. */
  declined?: string;
}

/** A tool ended, and no call is known to have taken its result to the model. */
export interface ToolEnd {
  /** The client's id of the tool use. */
  id: string;
  isError: boolean;
  at: EpochMs;
}

/** What a session's client has published of it, beside its traffic. */
export interface ClientNotes {
  title: string | null;
  /** In order. */
  stops: Stop[];
  toolEnds: ToolEnd[];
  /** When the agent last left the session. A later call resumes it. */
  endedAt: EpochMs | null;
  presence: Presence | null;
}

export const NO_CLIENT_NOTES: ClientNotes = {
  title: null,
  stops: [],
  toolEnds: [],
  endedAt: null,
  presence: null,
};

/** The client says that its turn goes on, however long its traffic has been silent. */
export function isInTurn(presence: Presence | null | undefined): boolean {
  return ['working', 'approval', 'question'].includes(presence?.activity ?? '');
}

/** `running` gives the tools without a result, in the order in which each agent asked for them. */
export function attentionOf(
  presence: Presence | null,
  running: () => TracedTool[],
): Attention | null {
  if (presence?.activity !== 'approval' && presence?.activity !== 'question') return null;
  const unfinished = running().filter(
    ({ use }) => !presence.finishedTools.includes(use.wireId ?? ''),
  );
  // A tool that runs a subagent stays open while that agent asks.
  const own = unfinished.filter(({ use }) => use.spawn === null);
  const [first, ...others] = own.length > 0 ? own : unfinished;
  const isCertain = others.every(({ askedBy }) => askedBy === first?.askedBy);
  return {
    reason: presence.activity,
    since: toTimestamp(presence.since),
    toolCallId: first && isCertain ? first.id : null,
  };
}

/** The title in the reply to a client's own request for one: plain text, or the start of JSON. */
export function titleGivenBy({ facts, outcome }: PlacedCall): string | null {
  if (facts.request.purpose !== 'title' || outcome !== 'ok') return null;
  if (!facts.preview.includes('{')) return facts.preview || null;
  const [, quoted = ''] = /"title": ?("(?:[^"\\]|\\.)+")/.exec(facts.preview) ?? [];
  return asString(tryParseJson(quoted)) ?? null;
}
