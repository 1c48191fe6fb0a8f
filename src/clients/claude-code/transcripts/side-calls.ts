import type { EpochMs } from '../../../model/units';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../../util/json';
import type { TranscriptCall } from '../../transcripts/source';
import { blocksIn, History } from './history';
import { callOf, timeOf, type Setting } from './rows';
import { rebuilt, type Context, type Thread } from './thread';

const NO_CONTEXT: Context = { history: History.LOST, shape: null };

interface SideCall {
  source: string;
  sent: JsonObject;
  sentAt: EpochMs;
  /** The subagent whose history it took along. */
  agentKey: string | undefined;
  prompt: Json[];
  /** The row that says what came back. */
  answer: JsonObject | null;
  isGiven: boolean;
}

/**
 * The calls that are no part of a conversation. Their file has their usage and the client's own
 * prompt. The history that a compaction read, and the summary that it wrote, are in the thread.
 */
export class SideCalls {
  /** By the last of its rows so far. */
  private readonly unanswered = new Map<Json | undefined, SideCall>();
  private readonly answered = new Set<SideCall>();

  constructor(private readonly setting: Setting) {}

  add(row: JsonObject): void {
    const attachment = asObject(row.attachment);
    const sent = asObject(attachment?.sent);
    const call = sent ? open(row, sent) : this.unanswered.get(row.parentUuid);
    if (!call) return;
    if (!sent) this.unanswered.delete(row.parentUuid);
    if (row.type === 'user') call.prompt.push(...blocksIn(asObject(row.message)?.content));
    const came = asObject(attachment?.came);
    if (!came) this.unanswered.set(row.uuid, call);
    else if (asObject(came.usage)) this.answered.add(Object.assign(call, { answer: row }));
  }

  /** The compactions that led to the thread's latest summary. */
  *takeCompactions({ compaction, reading }: Thread): Generator<TranscriptCall> {
    if (!compaction) return;
    for (const call of this.answered) {
      const isOfThread = call.source === 'compact' && call.agentKey === reading.agentKey;
      if (!isOfThread || call.sentAt > compaction.at) continue;
      this.answered.delete(call);
      yield this.callOf(call, compaction.before, compaction.summary);
    }
  }

  /** A compaction among these is given again if its summary comes. */
  *takeRest(threads: Thread[]): Generator<TranscriptCall> {
    for (const thread of threads) yield* this.takeCompactions(thread);
    for (const call of this.answered) {
      const isCompaction = call.source === 'compact';
      const thread = threads.find(({ reading }) => reading.agentKey === call.agentKey);
      const context = isCompaction && thread ? thread.context : NO_CONTEXT;
      if (!call.isGiven) yield this.callOf(call, context, '');
      call.isGiven = true;
      if (!isCompaction) this.answered.delete(call);
    }
  }

  private callOf(call: SideCall, { history, shape }: Context, text: string): TranscriptCall {
    const { source, sent, sentAt, agentKey, prompt } = call;
    const row = call.answer ?? {};
    const { usage, stop_reason } = asObject(asObject(row.attachment)?.came) ?? {};
    const model = asString(sent.model);
    const context = { history: history.with('user', prompt), shape };
    const content = text === '' ? [] : blocksIn(text);
    return callOf(row, this.setting, {
      ...rebuilt(context, model, asObject(usage) ?? {}),
      key: asString(row.uuid) ?? `${source} ${sentAt}`,
      startedAt: sentAt,
      endedAt: timeOf(row) ?? sentAt,
      reply: { type: 'message', role: 'assistant', model, content, stop_reason, usage },
      reading:
        source === 'compact'
          ? { kind: 'compaction', agentKey }
          : { kind: 'side', purpose: source.replaceAll('_', ' '), agentKey },
    });
  }
}

function open(row: JsonObject, sent: JsonObject): SideCall | undefined {
  const sentAt = timeOf(row);
  if (sentAt === undefined) return undefined;
  const agents = asArray(asObject(sent.from)?.runs).map((run) => asString(asObject(run)?.agentId));
  return {
    source: asString(asObject(row.attachment)?.source) ?? 'helper',
    sent,
    sentAt,
    agentKey: agents.find((id) => id !== undefined && id !== row.agentId),
    prompt: [],
    answer: null,
    isGiven: false,
  };
}
