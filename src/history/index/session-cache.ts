import type { EpochMs, Ms } from '../../model/units';
import { IDLE_MS } from '../../trace/fold';

/** Each entry counts as this many calls more. */
const CALLS_PER_ENTRY = 10;

/** When entries are let go, least recently used first. Sizes are in calls. */
interface Limits {
  /** Up to this many entries, or up to this many calls, all stay. */
  entries: number;
  calls: number;
  /** Past both, an entry stays this long after its last use. A long one is dear to load again. */
  stay: (calls: number) => Ms;
  /** It also stays for this many uses of others, so sessions that take turns do however slowly. */
  turns: number;
  /** Past this, all but the last go. */
  mostCalls: number;
}

// A session of 200 calls stays for a second, and one of 3,000 for three minutes.
const ACTIVE: Limits = {
  entries: 8,
  calls: 2000,
  stay: (calls) => (calls * calls) / 50,
  turns: 150,
  mostCalls: 40_000,
};
const PAST: Limits = { entries: 2, calls: 300, stay: () => 0, turns: 0, mostCalls: 10_000 };

interface Entry<Value> {
  value: Value;
  size: number;
  usedAt: number;
  turn: number;
}

class Tier<Value> {
  /** The least recently used comes first. */
  readonly entries = new Map<string, Entry<Value>>();
  private calls = 0;
  private turn = 0;

  constructor(private readonly limits: Limits) {}

  add(id: string, value: Value, size: number): void {
    this.entries.set(id, { value, size, usedAt: performance.now(), turn: ++this.turn });
    this.calls += size;
  }

  take(id: string): Entry<Value> | undefined {
    const entry = this.entries.get(id);
    this.entries.delete(id);
    this.calls -= entry?.size ?? 0;
    return entry;
  }

  /** Takes out what has no room, and gives it. */
  shrink(): Value[] {
    const { entries, limits } = this;
    const now = performance.now();
    const evicted: Value[] = [];
    for (const [id, { value, size, usedAt, turn }] of entries) {
      const isFull = this.calls > limits.mostCalls && entries.size > 1;
      if (!isFull && (entries.size <= limits.entries || this.calls <= limits.calls)) break;
      const isRecent = now - usedAt < limits.stay(size) || this.turn - turn < limits.turns;
      if (!isFull && isRecent) continue;
      this.take(id);
      evicted.push(value);
    }
    return evicted;
  }
}

/**
 * Keeps what was read of sessions. Those that may still grow get room, since each new call needs
 * them again. Past ones get little, so that a rebuild or a search passes through in flat memory.
 */
export class SessionCache<Value extends object> {
  private readonly active = new Tier<Value>(ACTIVE);
  private readonly past = new Tier<Value>(PAST);

  constructor(private readonly onEvict: (value: Value) => void) {}

  get(id: string): Value | undefined {
    const tier = this.active.entries.has(id) ? this.active : this.past;
    const entry = tier.take(id);
    if (entry) tier.add(id, entry.value, entry.size);
    return entry?.value;
  }

  /** Does not count as a use. */
  peek(id: string): Value | undefined {
    return (this.active.entries.get(id) ?? this.past.entries.get(id))?.value;
  }

  values(): Value[] {
    return [...this.active.entries.values(), ...this.past.entries.values()].map(
      ({ value }) => value,
    );
  }

  set(id: string, value: Value, calls: number, lastActiveAt: EpochMs): void {
    this.delete(id);
    const tier = Date.now() - lastActiveAt < IDLE_MS ? this.active : this.past;
    tier.add(id, value, calls + CALLS_PER_ENTRY);
    for (const evicted of tier.shrink()) this.onEvict(evicted);
  }

  delete(id: string): void {
    this.active.take(id);
    this.past.take(id);
  }

  clear(): void {
    for (const id of [...this.active.entries.keys(), ...this.past.entries.keys()]) this.delete(id);
  }
}
