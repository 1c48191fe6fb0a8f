import { clamp } from '../../../core/collections';
import type { Row } from './rows';

/** `--row-height` in the style sheet. */
export const ROW_HEIGHT = 22;
const HEADER_HEIGHT = 24;
const SPARE_ROWS = 5;

export type Arrival = 'step' | 'jump';

export interface Slice {
  first: number;
  end: number;
}

export function withSpareRows({ first, end }: Slice): Slice {
  return { first: Math.max(0, first - SPARE_ROWS), end: end + SPARE_ROWS };
}

/** The geometry of a scroller that draws only the rows in view, under a fixed header. */
export class RowWindow {
  /** As last seen or set. Asking the scroller would force a layout. */
  private top = 0;
  private shift = 0;

  constructor(private readonly scroller: HTMLElement) {}

  get rowsInView(): number {
    return Math.floor((this.scroller.clientHeight - HEADER_HEIGHT) / ROW_HEIGHT);
  }

  private get topRow(): number {
    return Math.floor((this.top + this.shift) / ROW_HEIGHT);
  }

  /** The rows in view, of `count`. */
  slice(count: number, height: number, atEnd: boolean): Slice {
    const inView = Math.ceil(Math.max(0, height - HEADER_HEIGHT) / ROW_HEIGHT);
    const first = clamp(atEnd ? count : this.topRow, 0, Math.max(0, count - inView));
    return { first, end: first + inView };
  }

  /** Takes note of a scroll event, and says where it took the user. Our own scrolls give null. */
  noteScroll(): 'to the end' | 'up' | null {
    const { scrollHeight, scrollTop, clientHeight } = this.scroller;
    const moved = scrollTop - this.top;
    this.top = scrollTop;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < ROW_HEIGHT / 2;
    if (isAtEnd) return moved > 0 ? 'to the end' : null;
    return moved < 0 ? 'up' : null;
  }

  /** Keeps the top row where it is when rows arrive above it, as those of parallel agents do. */
  anchor(before: readonly Row[], after: readonly Row[]): void {
    const key = before[this.topRow]?.node.key;
    const index = after.findIndex((row) => row.node.key === key);
    if (index >= 0 && this.top > 0) this.shift += (index - this.topRow) * ROW_HEIGHT;
  }

  /** Carries out `anchor`, once the new rows have their room. */
  settle(): void {
    if (this.shift !== 0) this.scrollTo(this.top + this.shift);
  }

  scrollToEnd(): void {
    this.scrollTo(this.scroller.scrollHeight);
  }

  /** Scrolls as little as it can for a step, and centres a row that was picked elsewhere. */
  reveal(index: number, how: Arrival): void {
    const { scrollTop, clientHeight } = this.scroller;
    const top = index * ROW_HEIGHT;
    const room = clientHeight - HEADER_HEIGHT - ROW_HEIGHT;
    const nearest = clamp(scrollTop, top - room, top);
    this.scrollTo(how === 'jump' && nearest !== scrollTop ? top - room / 2 : nearest);
  }

  private scrollTo(top: number): void {
    this.scroller.scrollTop = top;
    this.top = this.scroller.scrollTop;
    this.shift = 0;
  }
}
