import { judged } from '../../dialects';
import { tryParseJson } from '../../model/json';
import type { Reply, ToolUseBlock } from '../../model/message';
import type { Trace } from '../../trace/build';
import type { CallDigest, RequestDigest } from '../../trace/digest';
import { IncompleteBodyError, type StoredCall } from '../journal/stored-call';
import { replyOutline, requestOutline, STAND_IN_MARK, type RequestOutline } from './outline';

export const TEXT_NOT_KEPT = 'The text is not stored, because this workspace keeps figures only.';

/** Null for a call that is stored whole, and where damage took the outline. */
export function requestOutlineOf(call: StoredCall): RequestOutline | null {
  if (!call.request.figuresOnly) return null;
  try {
    return requestOutline.safeParse(tryParseJson(call.requestBody().toString())).data ?? null;
  } catch (error) {
    if (error instanceof IncompleteBodyError) return null;
    throw error;
  }
}

function replyOutlineOf(call: StoredCall) {
  return replyOutline.safeParse(tryParseJson(call.responseBody().toString())).data;
}

/** A reply with its figures and the names of its tools, and nothing that it said. */
export function outlinedReplyOf(call: StoredCall): Reply | null {
  const outline = replyOutlineOf(call);
  if (!outline) return null;
  const { toolUses, error, unreadable, ...figures } = outline;
  return judged({
    ...figures,
    blocks: toolUses.map(({ id, name }): ToolUseBlock => {
      return { type: 'tool-use', id, name, input: {}, runBy: 'client' };
    }),
    error: error && { ...error, message: error.type ?? 'The provider reported an error.' },
    problems: unreadable ? ['Part of the response could not be read.'] : [],
  });
}

/** The outlined calls of one session, read in order of start. */
export class Outlines {
  private readonly stepsByKey = new Map<string, string>();
  private hasSteps = false;

  /** What the recorder read of a request, on top of what its headers say. */
  request(bare: RequestDigest, outline: RequestOutline | null): RequestDigest {
    if (!outline) return bare;
    // A recorder that restarted, or chose another journal, did not know the call before.
    const continues = outline.continues ?? this.stepsByKey.get(outline.wants ?? '') ?? null;
    return { ...bare, ...outline, continues };
  }

  /** Gives a digest the subagents that its tools started. Returns the keys that the call offers. */
  complete(digest: CallDigest, call: StoredCall, { offers }: RequestOutline): string[] {
    const reply = replyOutlineOf(call);
    for (const [at, use] of digest.toolUses.entries()) {
      const spawn = reply?.toolUses[at]?.spawn;
      use.spawn = spawn ? { ...spawn, description: null } : null;
    }
    const keys = reply?.id ? [...offers, reply.id] : offers;
    if (digest.request.kind !== 'step') return [];
    this.hasSteps = true;
    for (const key of keys) this.stepsByKey.set(key, call.id);
    return keys;
  }

  /** Stand-ins have done their work once the trace is built, and are nothing to show. */
  tidy({ session, turns, agents }: Trace): void {
    if (!this.hasSteps) return;
    const isStandIn = (text: string | null) => text?.startsWith(STAND_IN_MARK);
    if (isStandIn(session.title)) session.title = `${session.client} session`;
    for (const turn of turns) if (isStandIn(turn.prompt)) turn.prompt = '';
    for (const agent of agents) if (isStandIn(agent.description)) agent.description = null;
    session.gaps = [...session.gaps, TEXT_NOT_KEPT];
  }
}
