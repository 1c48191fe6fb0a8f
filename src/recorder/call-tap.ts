import type { Clock, Tap } from '../model/recording';
import type { RuleMark } from '../model/rules';
import { MINUTE, type EpochMs, type Ms } from '../model/units';
import type { Ending, HeaderList, RequestHead } from '../model/wire';
import { notRecordedGap, overLimitGap, UNFINISHED_REQUEST_GAP, type Side } from './gaps';
import type { CallUpdate } from './protocol';

/** After this long without a call every session is over, so no order is left to keep. */
const QUIET: Ms = 30 * MINUTE;
/** The two clocks are rounded differently, which is no step. */
const JITTER: Ms = 5;

/**
 * The time of day for calls. When the system's clock is set back it carries on from where it was,
 * so that a session's calls keep their order, and it falls in again after a quiet spell.
 */
export class SteadyClock {
  private last: { at: EpochMs; uptime: Ms } | null = null;

  now(): EpochMs {
    const uptime = performance.now();
    const system = Date.now();
    const elapsed = this.last ? uptime - this.last.uptime : Infinity;
    const expected = this.last && elapsed < QUIET ? this.last.at + elapsed : system;
    const at = expected - system > JITTER ? expected : system;
    this.last = { at, uptime };
    return Math.round(at);
  }
}

const steadyClock = new SteadyClock();

/** A copy waits this long for the first response byte, so that recording does not compete with it. */
const HOLD: Ms = 50;
/** What a chunk costs to keep, whatever its size. */
const CHUNK_OVERHEAD_BYTES = 128;

export const QUEUE_FULL = 'calls came faster than they could be stored';

/** What a tap needs of the queue that it waits in. */
export interface TapQueue {
  /** False where the queue has no room. */
  reserve(bytes: number): boolean;
  release(bytes: number): void;
  changed(tap: CallTap): void;
  overflowed(tap: CallTap): void;
}

export interface Handover {
  update: CallUpdate;
  chunks: Uint8Array[];
  /** What the chunks hold of the queue. */
  reserved: number;
}

/** Runs in the relay's path, so it only notes times and keeps references to the bytes. */
export class CallTap implements Tap {
  /** The worker has not heard of the call yet. */
  isNew = true;

  private readonly openedAt = performance.now();
  private readonly startedAt: EpochMs;
  private readonly bytes = { request: 0, 'changed request': 0, response: 0 };
  private readonly isCut = { request: false, 'changed request': false, response: false };
  private isRequestOver = false;
  private isOver = false;
  private update: CallUpdate;
  private requestChunks: Uint8Array[] = [];
  private responseChunks: Uint8Array[] = [];
  private reserved = 0;

  constructor(
    readonly id: string,
    readonly request: RequestHead,
    private readonly queue: TapQueue,
    private readonly maxBodyBytes: number,
    private readonly clock?: Clock,
  ) {
    this.startedAt = clock?.() ?? steadyClock.now();
    this.update = emptyUpdate(id);
  }

  requestData(bytes: Uint8Array): void {
    if (this.isRequestOver) return;
    const kept = this.keep('request', bytes);
    if (kept) this.requestChunks.push(kept);
  }

  requestEnd(forwardedBody?: Uint8Array): void {
    if (this.isRequestOver) return;
    const kept = forwardedBody && this.keep('changed request', forwardedBody);
    if (kept) this.requestChunks.push(kept);
    this.isRequestOver = true;
    this.queue.changed(this);
  }

  responseStart(status: number, headers: HeaderList, marks?: RuleMark[]): void {
    if (this.isOver) return;
    this.update.response = { status, headers, atMs: this.elapsed(), marks };
    if (this.isRequestOver) this.queue.changed(this);
  }

  responseData(bytes: Uint8Array): void {
    const kept = this.isOver ? null : this.keep('response', bytes);
    if (!kept) return;
    this.responseChunks.push(kept);
    const { sizes, times } = this.update;
    const atMs = this.elapsed();
    if (times.at(-1) === atMs) {
      sizes.push((sizes.pop() ?? 0) + kept.length);
    } else {
      sizes.push(kept.length);
      times.push(atMs);
    }
    if (this.isRequestOver) this.queue.changed(this);
  }

  end(ending: Ending, cause?: string): void {
    if (this.isOver) return;
    this.update.end = { ending, atMs: this.elapsed(), cause };
    this.stop();
    this.queue.changed(this);
  }

  /** Takes nothing more. */
  stop(): void {
    if (!this.isRequestOver && !this.isCut.request) this.cut('request', UNFINISHED_REQUEST_GAP);
    this.isRequestOver = true;
    this.isOver = true;
  }

  isDue(now: number): boolean {
    return this.isOver || this.bytes.response > 0 || now - this.openedAt >= HOLD;
  }

  /** Gives up all that has happened since the last time. */
  handOver(): Handover {
    const { update, reserved, startedAt, request } = this;
    if (this.isNew) {
      update.opening = {
        startedAt,
        request,
        requestBytes: this.bytes.request,
        isRequestCut: this.isCut.request,
        forwardedBytes: this.bytes['changed request'],
        isForwardedCut: this.isCut['changed request'],
      };
    }
    update.isResponseCut = this.isCut.response;
    const chunks = this.requestChunks.concat(this.responseChunks);
    this.isNew = false;
    this.update = emptyUpdate(this.id);
    this.requestChunks = [];
    this.responseChunks = [];
    this.reserved = 0;
    return { update, chunks, reserved };
  }

  /** As much of a chunk as the limits allow. */
  private keep(side: Side, bytes: Uint8Array): Uint8Array | null {
    if (this.isCut[side] || bytes.length === 0) return null;
    const room = this.maxBodyBytes - this.bytes[side];
    const kept = bytes.length > room ? bytes.subarray(0, room) : bytes;
    const cost = kept.length + CHUNK_OVERHEAD_BYTES;
    if (!this.queue.reserve(cost)) {
      this.cut(side, notRecordedGap(side, QUEUE_FULL));
      if (side === 'request' && this.isNew) this.dropRequest();
      this.queue.overflowed(this);
      return null;
    }
    if (kept !== bytes) this.cut(side, overLimitGap(side, this.maxBodyBytes));
    this.reserved += cost;
    this.bytes[side] += kept.length;
    return kept;
  }

  /** Part of a request cannot be read, so its room is better spent on keeping others whole. */
  private dropRequest(): void {
    const cost = this.bytes.request + this.requestChunks.length * CHUNK_OVERHEAD_BYTES;
    this.queue.release(cost);
    this.reserved -= cost;
    this.bytes.request = 0;
    this.requestChunks = [];
  }

  private cut(side: Side, gap: string): void {
    this.isCut[side] = true;
    this.update.gaps.push(gap);
  }

  /** To a tenth of a millisecond, which keeps records small. */
  private elapsed(): Ms {
    const elapsed = this.clock ? this.clock() - this.startedAt : performance.now() - this.openedAt;
    return Math.round(elapsed * 10) / 10;
  }
}

function emptyUpdate(id: string): CallUpdate {
  return {
    id,
    opening: null,
    response: null,
    sizes: [],
    times: [],
    isResponseCut: false,
    end: null,
    gaps: [],
  };
}
