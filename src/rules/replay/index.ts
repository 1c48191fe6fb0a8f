import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { RecordedReply, ReplayMatch } from '../../model/rule-queries';
import type { Replay } from '../../model/rules';
import type { Ms } from '../../model/units';
import { Refusal } from '../../relay/refusal';
import { refusalAnswer, type Answer } from '../answer';
import type { RuledCall } from '../call';
import { answerAs } from '../model-name';
import type { Rule, RuleSources } from '../rule';

const REMEMBERED_REPLAYS = 100;

interface Progress {
  servedIds: string[];
  /** Equal requests that come at once must get different replies, so they are matched in turn. */
  matching: Promise<unknown>;
}

/** Answers the calls of `tracepane replay` from a recorded session. None reaches a provider. */
export class Replays implements Rule {
  readonly name = 'replay';
  readonly #progress = new LRUCache<string, Progress>({ max: REMEMBERED_REPLAYS });

  constructor(private readonly sources: RuleSources) {}

  get isOn(): boolean {
    return this.sources.hasLiveReplay();
  }

  async apply(call: RuledCall): Promise<Answer | undefined> {
    const replay = call.accepted.origin?.replay;
    if (!replay) return undefined;
    if (!call.route) {
      const message = 'A replay answers only model calls.';
      call.mark(this.name, message);
      return refusalAnswer(new Refusal(404, call.head.provider, message));
    }

    const match = await this.#match(call, replay);
    if ('diff' in match) {
      call.mark(this.name, `Strayed from session ${replay.sessionId}.`);
      return call.halt(`This request strays from the recorded session.\n${match.diff}`);
    }
    call.mark(this.name, `Answered by call ${match.reply.callId} of session ${replay.sessionId}.`);
    if (match.reply.wasRenamed && call.model !== null) answerAs(call, call.model);
    return play(match.reply, replay.paced, call.signal);
  }

  #match(call: RuledCall, { id, sessionId }: Replay): Promise<ReplayMatch> {
    const progress = this.#progress.get(id) ?? { servedIds: [], matching: Promise.resolve() };
    this.#progress.set(id, progress);
    const { servedIds } = progress;
    const matched = progress.matching.then(async () => {
      const match = await this.sources.history.replay({
        request: call.unsent,
        sessionId,
        servedIds,
      });
      if ('reply' in match) servedIds.push(match.reply.callId);
      return match;
    });
    progress.matching = matched.catch(() => undefined);
    return matched;
  }
}

/** The recorded headers stay behind: their request ids and quota readings were of another time. */
function play({ contentType, pieces }: RecordedReply, paced: boolean, signal: AbortSignal): Answer {
  const startedAt = performance.now();
  const waitUntil = (atMs: Ms) =>
    sleep(Math.max(0, startedAt + atMs - performance.now()), null, { signal });

  async function* body(): AsyncGenerator<Buffer> {
    for (const { bytes, atMs } of pieces) {
      if (paced) await waitUntil(atMs);
      yield Buffer.from(bytes);
    }
  }
  return { status: 200, headers: [['content-type', contentType]], body: body() };
}
