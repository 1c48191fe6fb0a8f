import { NONE } from '../../model/analytics';
import { hasFailed, isModelCall, type Call, type ToolCall } from '../../model/trace';
import { MINUTE, type EpochMs, type Ms } from '../../model/units';
import type { CallRows } from '../../trace/call-rows';
import { Tally, TotalsTally, type Sign } from '../../trace/tally';
import { isSameJson } from '../../util/json';
import type { Database } from './database';
import { callRollups, toolRollups, type CallRollup, type ToolRollup } from './rollup-tables';
import type { Table } from './table';

/** Every time zone's hours and days begin on a quarter of an hour, so slots add up to any of them. */
export const SLOT: Ms = 15 * MINUTE;

export function slotOf(time: EpochMs): EpochMs {
  return Math.floor(time / SLOT) * SLOT;
}

/** One row of sums. */
interface Bucket<Row, Item> {
  readonly row: Row;
  readonly isEmpty: boolean;
  add(item: Item, sign: Sign): void;
}

/** The sums of one session. A call that changes is taken out of them and added again. */
export class Rollups {
  private readonly calls = new Buckets<CallRollup, Call>(callRollups);
  private readonly tools = new Buckets<ToolRollup, ToolCall>(toolRollups);

  add({ facts, call, toolCalls, subagent }: CallRows, sign: Sign): void {
    if (!isModelCall(call)) return;
    const { sessionId } = call;
    const slot = slotOf(facts.startedAt);
    const shared = {
      sessionId,
      slot,
      worktree: call.worktree ?? NONE,
      branch: call.branch ?? NONE,
    };
    const sharedKey = `${slot} ${shared.worktree}\0${shared.branch}`;
    const place = { ...shared, model: call.model ?? NONE, subagent: subagent ?? NONE };
    const key = `${sharedKey} ${place.model}\0${place.subagent}`;
    this.calls.touch(key, () => new CallBucket(place)).add(call, sign);
    // A tool call counts when the call that asked for it does, so both tables agree.
    for (const toolCall of toolCalls) {
      const create = () => new ToolBucket({ ...shared, tool: toolCall.name });
      this.tools.touch(`${sharedKey} ${toolCall.name}`, create).add(toolCall, sign);
    }
  }

  write(db: Database): void {
    this.calls.write(db);
    this.tools.write(db);
  }
}

class Buckets<Row extends object, Item> {
  private readonly byKey = new Map<string, Bucket<Row, Item>>();
  private readonly written = new Map<string, Row>();
  private readonly touched = new Set<string>();

  constructor(private readonly table: Table<Row>) {}

  touch(key: string, create: () => Bucket<Row, Item>): Bucket<Row, Item> {
    const bucket = this.byKey.get(key) ?? create();
    this.byKey.set(key, bucket);
    this.touched.add(key);
    return bucket;
  }

  write(db: Database): void {
    for (const key of this.touched) {
      const bucket = this.byKey.get(key);
      if (!bucket) continue;
      const { row } = bucket;
      if (bucket.isEmpty) {
        // A reply can name another model, and a late link can give an agent its type.
        this.table.delete(db, row);
        this.written.delete(key);
      } else if (!isSameJson(row, this.written.get(key))) {
        this.table.put(db, row);
        this.written.set(key, row);
      }
    }
    this.touched.clear();
  }
}

type SharedKey = 'sessionId' | 'slot' | 'worktree' | 'branch';
export type CallPlace = Pick<CallRollup, SharedKey | 'model' | 'subagent'>;

class CallBucket implements Bucket<CallRollup, Call> {
  private readonly totals = new TotalsTally();
  private readonly tally = new Tally<keyof CallRollup>();

  constructor(private readonly place: CallPlace) {}

  get isEmpty(): boolean {
    return this.tally.count('callCount') === 0;
  }

  get row(): CallRollup {
    const { tally } = this;
    return {
      callCount: tally.count('callCount'),
      failedCallCount: tally.count('failedCallCount'),
      toolCallCount: tally.count('toolCallCount'),
      ttftCount: tally.count('ttftCount'),
      ttftMs: tally.count('ttftMs'),
      timedOutput: tally.count('timedOutput'),
      timedMs: tally.count('timedMs'),
      ...this.place,
      ...this.totals.totals,
    };
  }

  add(call: Call, sign: Sign): void {
    const { kind, outcome, toolNames, usage, durationMs } = call;
    const ttftMs = outcome === 'ok' ? call.ttftMs : null;
    const isTimed = outcome === 'ok' && usage && durationMs;
    this.totals.add(call, sign);
    this.tally.add(
      {
        callCount: 1,
        failedCallCount: Number(hasFailed(outcome)),
        toolCallCount: kind === 'step' ? toolNames.length : 0,
        ttftCount: Number(ttftMs !== null),
        ttftMs,
        timedOutput: isTimed ? usage.output : 0,
        timedMs: isTimed ? durationMs : 0,
      },
      sign,
    );
  }
}

class ToolBucket implements Bucket<ToolRollup, ToolCall> {
  private readonly tally = new Tally<keyof ToolRollup>();

  constructor(private readonly place: Pick<ToolRollup, SharedKey | 'tool'>) {}

  get isEmpty(): boolean {
    return this.tally.count('toolCallCount') === 0;
  }

  get row(): ToolRollup {
    const { tally } = this;
    return {
      toolCallCount: tally.count('toolCallCount'),
      failedToolCallCount: tally.count('failedToolCallCount'),
      answeredCount: tally.count('answeredCount'),
      inferredDurationCount: tally.count('inferredDurationCount'),
      durationMs: tally.count('durationMs'),
      resultTokens: tally.amount('resultTokens'),
      ...this.place,
    };
  }

  add({ status, durationMs, durationInferred, resultTokens }: ToolCall, sign: Sign): void {
    this.tally.add(
      {
        toolCallCount: 1,
        failedToolCallCount: Number(status === 'error'),
        answeredCount: Number(durationMs !== null),
        inferredDurationCount: Number(durationMs !== null && durationInferred),
        durationMs,
        resultTokens,
      },
      sign,
    );
  }
}
