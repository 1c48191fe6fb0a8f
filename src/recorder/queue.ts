import { KIB, MIB, type Ms } from '../model/units';
import type { CallTap, TapQueue } from './call-tap';
import type { Batch } from './protocol';

/** Updates are gathered for this long, so that a busy relay pays for few messages. */
const BATCH_INTERVAL: Ms = 10;
/** What an open call costs besides its bodies. */
const CALL_BYTES = 4 * KIB;

const SPARE_BUFFERS = 3;
const LARGEST_SPARE_BYTES = 8 * MIB;

export type Parcel = Omit<Batch, 'settings'>;

interface Outlet {
  limit(): number;
  /** Resolves once the worker is done with the parcel, to its buffer if that came back. */
  send(parcel: Parcel): Promise<ArrayBuffer | null>;
  overflowed(tap: CallTap): void;
}

/** The calls whose end is not yet stored, and the bytes they hold, on either thread. */
export class Queue implements TapQueue {
  readonly taps = new Map<string, CallTap>();

  private readonly waiting = new Set<CallTap>();
  /** Buffers that came back. Making a new one for each batch keeps both threads collecting garbage. */
  private readonly spares: ArrayBuffer[] = [];
  private bytes = 0;
  private isPaused = true;
  private timer: NodeJS.Timeout | null = null;

  constructor(private readonly outlet: Outlet) {}

  /** False where the queue has no room. */
  add(tap: CallTap): boolean {
    if (!this.reserve(CALL_BYTES)) return false;
    this.taps.set(tap.id, tap);
    return true;
  }

  remove(tap: CallTap): void {
    tap.stop();
    this.taps.delete(tap.id);
    this.waiting.delete(tap);
    this.bytes -= CALL_BYTES + tap.handOver().reserved;
  }

  reserve(bytes: number): boolean {
    if (this.bytes + bytes > this.outlet.limit()) return false;
    this.bytes += bytes;
    return true;
  }

  release(bytes: number): void {
    this.bytes -= bytes;
  }

  changed(tap: CallTap): void {
    this.waiting.add(tap);
    this.schedule();
  }

  overflowed(tap: CallTap): void {
    this.outlet.overflowed(tap);
  }

  pause(): void {
    this.isPaused = true;
    if (this.timer) clearTimeout(this.timer);
    this.timer = null;
  }

  resume(): void {
    this.isPaused = false;
    this.schedule();
  }

  /** Sends what is waiting, without regard for the first response byte. */
  flush(): Promise<void> {
    return this.send([...this.waiting]);
  }

  private schedule(): void {
    if (this.timer || this.isPaused || this.waiting.size === 0) return;
    this.timer = setTimeout(() => {
      this.timer = null;
      const now = performance.now();
      const due = [...this.waiting].filter((tap) => tap.isDue(now));
      if (due.length > 0) void this.send(due);
      this.schedule();
    }, BATCH_INTERVAL);
  }

  private async send(taps: CallTap[]): Promise<void> {
    for (const tap of taps) this.waiting.delete(tap);
    const { sent, reserved } = this.post(taps);
    const buffer = await sent;
    this.release(reserved);
    if (buffer && buffer.byteLength <= LARGEST_SPARE_BYTES) this.spares.push(buffer);
    if (this.spares.length > SPARE_BUFFERS) this.spares.shift();
  }

  /** Apart from `send`, so that the relay's chunks are let go before the worker is done. */
  private post(taps: CallTap[]): { sent: Promise<ArrayBuffer | null>; reserved: number } {
    const handovers = taps.map((tap) => tap.handOver());
    const bytes = this.pack(handovers.flatMap(({ chunks }) => chunks));
    const sent = this.outlet.send({ updates: handovers.map(({ update }) => update), bytes });
    return { sent, reserved: handovers.reduce((sum, { reserved }) => sum + reserved, 0) };
  }

  /** The one copy that the main thread makes. */
  private pack(chunks: readonly Uint8Array[]): ArrayBuffer {
    const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    const spareAt = this.spares.findIndex(({ byteLength }) => byteLength >= size);
    const [spare] = spareAt < 0 ? [] : this.spares.splice(spareAt, 1);
    const room = size < LARGEST_SPARE_BYTES ? 2 ** Math.ceil(Math.log2(size + 1)) : size;
    const packed = spare ? Buffer.from(spare) : Buffer.allocUnsafeSlow(room);
    let offset = 0;
    for (const chunk of chunks) {
      packed.set(chunk, offset);
      offset += chunk.length;
    }
    return packed.buffer;
  }
}
