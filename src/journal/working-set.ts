import { MINUTE, type Ms } from '../model/units';

const GENERATION_TIME: Ms = 3 * MINUTE;

/** Something that a working set keeps in memory. */
export interface Member {
  readonly bytes: number;
  /** The generation in which it was last used, or null while it is not in the set. */
  usedIn: number | null;
}

/**
 * Keeps what was used in this generation or the last. A generation ends after a few minutes, or
 * when it is full. So memory follows the contexts that are live, and shrinks when agents stop.
 */
export class WorkingSet<Item extends Member> {
  private generation = 0;
  private current = new Set<Item>();
  private previous = new Set<Item>();
  private currentBytes = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly onDrop: (item: Item) => void) {}

  /** A generation is full at `limit` bytes. */
  use(item: Item, limit: number): void {
    if (item.usedIn === this.generation) return;
    this.previous.delete(item);
    if (this.currentBytes + item.bytes > limit) this.age();
    item.usedIn = this.generation;
    this.current.add(item);
    this.currentBytes += item.bytes;
    this.timer ??= this.startTimer();
  }

  drop(item: Item): void {
    if (item.usedIn === null) return;
    if (this.current.delete(item)) this.currentBytes -= item.bytes;
    this.previous.delete(item);
    item.usedIn = null;
    this.onDrop(item);
  }

  private age(): void {
    for (const item of this.previous) this.drop(item);
    [this.previous, this.current] = [this.current, new Set()];
    this.currentBytes = 0;
    this.generation++;
    clearTimeout(this.timer);
    this.timer = this.previous.size > 0 ? this.startTimer() : undefined;
  }

  private startTimer(): NodeJS.Timeout {
    return setTimeout(() => this.age(), GENERATION_TIME).unref();
  }
}
