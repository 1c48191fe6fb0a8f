import type { Skipped } from '../../../model/transcript';
import { SECOND, type EpochMs } from '../../../model/units';
import { asNumber, asObject, asString, isSameJson, type JsonObject } from '../../../util/json';
import { codex } from '..';
import { objectsIn } from '../../transcripts/common';
import type { TranscriptCall } from '../../transcripts/source';
import { windowsInRollout } from '../plan';
import { callOf, textOf, type Draft, type TurnSettings } from './call';

/** Rows that say nothing of any call. */
const IGNORED = new Set(['world_state', 'inter_agent_communication_metadata']);
const UUID_7 = /^([\da-f]{8})-([\da-f]{4})-7/;
/** A copy is written in one go, and no real reply comes sooner than this. */
const PAUSE_AFTER_COPY = SECOND;

/** The ids of threads and turns begin with the time at which they were made. */
export function timeOfId(id: string | undefined): EpochMs | undefined {
  const digits = UUID_7.exec(id ?? '')?.slice(1);
  return digits && parseInt(digits.join(''), 16);
}

function isFromModel({ type, role, execution }: JsonObject): boolean {
  const isCall = asString(type)?.endsWith('_call') ?? false;
  return role === 'assistant' || type === 'reasoning' || isCall || execution === 'server';
}

/** Makes calls of the rows of one thread's file, of any version from 0.47 on. */
export class Rollout {
  private meta: JsonObject | undefined;
  private turn: TurnSettings = {};
  private history: JsonObject[] = [];
  private hasWholeHistory = true;
  private draft: Draft | undefined;
  /** When the latest call began, and how many began in that millisecond. */
  private begun: { at: EpochMs; count: number } | undefined;
  private readonly finished: TranscriptCall[] = [];
  /** The time of the row that is being read, and the last time at which no request was open. */
  private now: EpochMs = 0;
  private idleAt: EpochMs = 0;
  /** A subagent or an old fork begins with its parent's rows, usage included, under new times. */
  private isCopying = false;
  private lastTotal: JsonObject | undefined;
  private lastRecorded: JsonObject | undefined;
  /** Only a ChatGPT plan reports its limits. */
  private isOnPlan = false;

  constructor(private readonly skipped: Skipped) {}

  get hasBegun(): boolean {
    return this.meta !== undefined;
  }

  /** Begins with the history of the thread that this one is a fork of. Null where that is gone. */
  inherit(base: Rollout | null): void {
    this.history = base?.history ?? [];
    this.hasWholeHistory = base?.hasWholeHistory ?? false;
  }

  /** Gives the calls that this row brings to an end. */
  read(row: JsonObject): TranscriptCall[] {
    const payload = asObject(row.payload);
    const at = Date.parse(asString(row.timestamp) ?? '');
    if (!payload || Number.isNaN(at) || !(this.meta ?? row.type === 'session_meta')) {
      this.skipped.unknownRows++;
      return [];
    }
    const hasTurnIds = timeOfId(this.turn.id) !== undefined;
    if (!hasTurnIds && at - this.now > PAUSE_AFTER_COPY) this.isCopying = false;
    this.now = Math.max(this.now, at);

    if (row.type === 'session_meta') this.readMeta(payload);
    else if (row.type === 'turn_context') this.readTurn(payload);
    else if (row.type === 'response_item') this.readItem(payload);
    else if (row.type === 'token_usage_record') this.readRecord(payload);
    else if (row.type === 'compacted') this.readCompaction(payload);
    else if (row.type === 'event_msg') this.readEvent(payload);
    else if (!IGNORED.has(asString(row.type) ?? '')) this.skipped.unknownRows++;
    return this.finished.splice(0);
  }

  /** The call that later rows may add to. One with no reply yet may prove to be a compaction. */
  latestCall(): TranscriptCall[] {
    const { draft, meta } = this;
    const isReady = meta && draft?.usage && draft.output.length > 0;
    return isReady ? [callOf(draft, meta, this.isOnPlan)] : [];
  }

  private readMeta(meta: JsonObject): void {
    if (this.meta) this.isCopying ||= meta.id !== this.meta.id && !this.begun;
    else this.isCopying = Boolean(meta.forked_from_id);
    this.meta ??= meta;
    this.idleAt = this.now;
  }

  private readTurn(context: JsonObject): void {
    this.finish();
    const id = asString(context.turn_id) ?? this.turn.id;
    const [turnAt, threadAt] = [timeOfId(id), timeOfId(asString(this.meta?.id))];
    if (turnAt !== undefined && threadAt !== undefined && turnAt >= threadAt)
      this.isCopying = false;
    const model = asString(context.model) ?? this.turn.model;
    this.turn = { ...this.turn, id, model, cwd: asString(context.cwd) ?? this.turn.cwd };
    this.idleAt = this.now;
  }

  private readEvent(event: JsonObject): void {
    if (event.type === 'token_count') this.readCount(event);
    else if (event.type === 'task_started') this.readTurn(event);
    else if (event.type === 'task_complete' || event.type === 'turn_aborted') this.finish();
    else if (event.type === 'thread_rolled_back') this.rollBack(asNumber(event.num_turns) ?? 0);
    else if (event.type === 'thread_settings_applied') {
      const serviceTier = asString(asObject(event.thread_settings)?.service_tier);
      this.turn = { ...this.turn, serviceTier };
    }
  }

  private readItem(item: JsonObject): void {
    // A snapshot of the files for undo, which is never sent.
    if (item.type === 'ghost_snapshot') return;
    if (!this.isCopying && isFromModel(item)) {
      const { draft } = this;
      const isSameReply = draft && (draft.awaitsOutput || !(draft.usage ?? draft.isAnswered));
      const own = isSameReply ? draft : this.begin();
      own.output.push(item);
      if (!own.awaitsOutput) own.endedAt = this.now;
    } else {
      if (this.draft?.awaitsOutput && item.type === 'message') this.finish();
      if (this.draft) this.draft.isAnswered = true;
      this.idleAt = this.now;
    }
    this.history.push(item);
  }

  private readRecord(record: JsonObject): void {
    const usage = asObject(record.usage);
    this.lastRecorded = usage;
    if (this.isCopying || !usage) return;
    const draft = this.charge(usage);
    draft.responseId = asString(record.response_id);
    draft.model = asString(record.model);
    draft.endedAt = this.now;
  }

  /** It is written again whenever the limits are, and repeats the record where there is one. */
  private readCount(event: JsonObject): void {
    const info = asObject(event.info);
    const [total, last] = [asObject(info?.total_token_usage), asObject(info?.last_token_usage)];
    const isInherited = !this.lastTotal && !this.draft && Boolean(this.meta?.forked_from_id);
    const isKnown = isSameJson(total, this.lastTotal) || isSameJson(last, this.lastRecorded);
    this.lastTotal = total ?? this.lastTotal;
    if (this.isCopying) return;
    if (last?.input_tokens && !isKnown && !isInherited) this.charge(last);

    const limits = windowsInRollout(asObject(event.rate_limits) ?? {}, this.now);
    if (limits.length > 0) this.isOnPlan = true;
    else if (last?.input_tokens) this.isOnPlan = Boolean(asObject(event.rate_limits)?.plan_type);
    if (this.draft && limits.length > 0) this.draft.limits ??= limits;
  }

  private charge(usage: JsonObject): Draft {
    const draft = this.draft && !this.draft.usage ? this.draft : this.begin();
    return Object.assign(draft, { usage, awaitsOutput: draft.output.length === 0 });
  }

  private readCompaction(compacted: JsonObject): void {
    const summary = asString(compacted.message) ?? '';
    const items = objectsIn(compacted.replacement_history);
    const said = (role: string) => ({ type: 'message', role, content: summary });
    if (!this.isCopying) {
      const written = this.draft?.output.map(textOf).join('') ?? '';
      const isItsCall = this.draft?.output.length === 0 || (written && summary.endsWith(written));
      // Some versions write no usage for it, and its cost is then unknown.
      const draft = this.draft && isItsCall ? this.draft : this.begin();
      draft.kind = 'compaction';
      draft.output = summary
        ? [said('assistant')]
        : items.filter(({ type }) => type === 'compaction').slice(-1);
      this.finish();
    }
    this.history = items.length > 0 ? items : [said('developer')];
    this.hasWholeHistory = items.length > 0;
    this.idleAt = this.now;
  }

  private rollBack(turns: number): void {
    const prompts = this.history.flatMap((item, at) => {
      return item.role === 'user' && codex.typedText(textOf(item)).trim() !== '' ? [at] : [];
    });
    if (turns > 0) this.history = this.history.slice(0, prompts.at(-turns) ?? prompts[0]);
  }

  private begin(): Draft {
    this.finish();
    const count = this.begun?.at === this.now ? this.begun.count + 1 : 1;
    this.begun = { at: this.now, count };
    return (this.draft = {
      name: `${this.now}.${count}`,
      kind: 'step',
      turn: this.turn,
      input: [...this.history],
      hasWholeHistory: this.hasWholeHistory,
      output: [],
      startedAt: this.idleAt,
      endedAt: this.now,
      awaitsOutput: false,
      isAnswered: false,
    });
  }

  private finish(): void {
    const { draft, meta } = this;
    if (!draft || !meta) return;
    this.finished.push(callOf(draft, meta, this.isOnPlan));
    this.idleAt = Math.max(this.idleAt, draft.endedAt);
    this.draft = undefined;
  }
}
