import type { MissingPart, TranscriptNote } from '../../../model/transcript';
import type { EpochMs } from '../../../model/units';
import { asArray, asNumber, asObject, asString, type JsonObject } from '../../../util/json';
import type { TranscriptCall } from '../../transcripts/source';
import { blocksIn, History } from './history';
import { bodyOf, type LoggedRequest } from './requests';
import { callOf, type Setting } from './rows';
import { OpenTools } from './tools';

/** All that an agent would send at one moment. */
export interface Context {
  history: History;
  /** The system prompt and the tools, where a request has shown them. */
  shape: JsonObject | null;
}

export interface Compaction {
  at: EpochMs;
  before: Context;
  summary: string;
}

interface OpenReply {
  call: TranscriptCall;
  /** Ends with the reply. */
  history: History;
  isGiven: boolean;
}

/** A request as the conversation shows it, with what that leaves out. */
export function rebuilt({ history, shape }: Context, model: string | undefined, usage: JsonObject) {
  const missing: MissingPart[] = shape ? ['reminders'] : ['system prompt', 'tools', 'reminders'];
  if (history.lacksStart) missing.push('history');
  const request = { model, ...shape, messages: history.messages, cache_control: cachingIn(usage) };
  return { request, missing };
}

/** The counts show that a request asked for caching, and for how long. */
function cachingIn(usage: JsonObject): JsonObject | undefined {
  if (!usage.cache_creation_input_tokens && !usage.cache_read_input_tokens) return undefined;
  const isForAnHour = !!asObject(usage.cache_creation)?.ephemeral_1h_input_tokens;
  return isForAnHour ? { type: 'ephemeral', ttl: '1h' } : { type: 'ephemeral' };
}

function outputOf(message: JsonObject): number {
  return asNumber(asObject(message.usage)?.output_tokens) ?? 0;
}

/** Makes calls of the rows of one agent. */
export class Thread {
  history = History.EMPTY;
  shape: JsonObject | null = null;
  compaction: Compaction | null = null;
  readonly tools = new OpenTools();
  /** What its latest reply answered. */
  asked: Context = this.context;
  /** The time of the latest row that the next request must have come after. */
  private lastInputAt: EpochMs | null = null;
  private reply: OpenReply | null = null;
  /** Many replies write nothing to the cache, and so do not show its lifetime. */
  private lastCacheWrite: JsonObject | undefined;

  constructor(
    readonly reading: TranscriptNote['reading'],
    private readonly setting: Setting,
  ) {}

  get context(): Context {
    return { history: this.history, shape: this.shape };
  }

  isReplying(id: string): boolean {
    return this.reply?.call.key === id;
  }

  addInput(role: string, content: JsonObject['content'], at: EpochMs): void {
    const blocks = blocksIn(content);
    this.history = this.history.with(role, blocks);
    this.tools.add(blocks, at);
    this.lastInputAt = Math.max(at, this.lastInputAt ?? at);
  }

  compact(at: EpochMs, keepsMessages: boolean): void {
    this.compaction = { at, before: this.context, summary: '' };
    this.history = keepsMessages ? History.LOST : History.EMPTY;
    this.lastInputAt = at;
  }

  startReply(row: JsonObject, at: EpochMs, logged: LoggedRequest | undefined): TranscriptCall {
    const message = asObject(row.message) ?? {};
    const usage = asObject(message.usage) ?? {};
    if (usage.cache_creation_input_tokens) this.lastCacheWrite = asObject(usage.cache_creation);
    if (logged?.messages) this.history = History.of(logged.messages);
    if (logged) this.shape = logged.shape;
    const model = asString(row.requestedModel) ?? asString(message.model);
    this.asked = this.context;
    const sent =
      logged?.messages && logged.shape
        ? { request: bodyOf(logged), missing: [] }
        : rebuilt(this.context, model, { ...usage, cache_creation: this.lastCacheWrite });
    const content = blocksIn(message.content);
    const toolDurations = this.tools.takeDurations();
    const reading = toolDurations.length > 0 ? { ...this.reading, toolDurations } : this.reading;
    this.tools.add(content, at);
    const call = callOf(row, this.setting, {
      ...sent,
      key: asString(message.id) ?? '',
      startedAt: Math.min(logged?.sentAt ?? this.lastInputAt ?? at, at),
      endedAt: at,
      reply: { ...message, content },
      reading: this.isWarmUp() ? { kind: 'side', purpose: 'warm-up' } : reading,
    });
    this.history = this.history.with('assistant', content);
    this.reply = { call, history: this.history, isGiven: false };
    this.lastInputAt = at;
    return call;
  }

  /** Each block of a reply is a row, which repeats the usage as it was known by then. */
  extendReply(message: JsonObject, at: EpochMs): void {
    if (!this.reply) return;
    const { call, history } = this.reply;
    const blocks = blocksIn(message.content);
    const reply = {
      ...(outputOf(message) >= outputOf(call.reply) ? message : call.reply),
      content: [...asArray(call.reply.content), ...blocks],
      stop_reason: message.stop_reason ?? call.reply.stop_reason,
    };
    const note = { ...call.note, isOutputPartial: reply.stop_reason ? undefined : true };
    history.extend(blocks);
    this.tools.add(blocks, at);
    const endedAt = Math.max(at, call.endedAt);
    this.reply = { call: { ...call, reply, note, endedAt }, history, isGiven: false };
    this.lastInputAt = Math.max(at, this.lastInputAt ?? at);
  }

  /** The latest call, unless it was given as it now is. */
  takeCall(): TranscriptCall[] {
    if (!this.reply || this.reply.isGiven) return [];
    this.reply.isGiven = true;
    return [this.reply.call];
  }

  /** Version 2.0 starts each kind of subagent with no task, to fill the cache. */
  private isWarmUp(): boolean {
    if (this.reading.agentKey === undefined || this.reply || this.history.lacksStart) return false;
    const [first] = this.history.messages;
    return !first || asObject(asArray(first.content)[0])?.text === 'Warmup';
  }
}
