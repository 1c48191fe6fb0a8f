import type { EpochMs } from '../../../../src/model/units';
import { clamp } from '../../../core/collections';
import type { Span } from '../trace';
import type { SessionView } from '../view';
import { axisOf, type Axis } from './axis';

const NARROWEST = 10;
const FIT_MARGIN = 0.05;
/** `around` moves in about this many steps of its length, so that the scale holds while rows scroll. */
const STEPS_ACROSS = 8;

/** The part of the axis that a range shows. Each move gives the range that it leads to. */
export class Viewport {
  readonly from: number;
  readonly to: number;
  readonly length: number;

  constructor(
    readonly axis: Axis,
    range: Span | null,
  ) {
    this.from = range ? axis.positionOf(range.start) : 0;
    this.to = range ? axis.positionOf(range.end) : axis.length;
    this.length = Math.max(this.to - this.from, Number.EPSILON);
  }

  /** Where a time falls: 0 at the left edge and 1 at the right. */
  shareOf(time: EpochMs): number {
    return (this.axis.positionOf(time) - this.from) / this.length;
  }

  between(firstShare: number, secondShare: number): Span | null {
    const from = this.from + clamp(Math.min(firstShare, secondShare), 0, 1) * this.length;
    const to = this.from + clamp(Math.max(firstShare, secondShare), 0, 1) * this.length;
    return this.rangeAt(from, to - from);
  }

  /** A factor under 1 zooms in. What is at `anchor` stays there. */
  zoomed(factor: number, anchor: number): Span | null {
    const length = Math.max(NARROWEST, this.length * factor);
    return this.rangeAt(this.from + (this.length - length) * clamp(anchor, 0, 1), length);
  }

  panned(share: number): Span | null {
    return this.rangeAt(this.from + share * this.length, this.length);
  }

  fitting({ start, end }: Span): Span | null {
    const from = this.axis.positionOf(start);
    const length = this.axis.positionOf(end) - from;
    return this.rangeAt(from - length * FIT_MARGIN, length * (1 + 2 * FIT_MARGIN));
  }

  /** A range that holds a span, with its ends on a coarse grid. */
  around({ start, end }: Span): Span | null {
    const [from, to] = [this.axis.positionOf(start), this.axis.positionOf(end)];
    const step = 2 ** Math.round(Math.log2(Math.max(NARROWEST, to - from) / STEPS_ACROSS));
    const first = Math.floor(from / step);
    return this.rangeAt(first * step, (Math.floor(to / step) + 1 - first) * step);
  }

  private rangeAt(wantedFrom: number, wantedLength: number): Span | null {
    const length = Math.max(NARROWEST, wantedLength);
    if (length >= this.axis.length) return null;
    const from = clamp(wantedFrom, 0, this.axis.length - length);
    return { start: this.axis.timeAt(from), end: this.axis.timeAt(from + length) };
  }
}

export function viewportOf({ trace, now, range }: SessionView): Viewport {
  return new Viewport(axisOf(trace, now), range);
}

/** Inline style that lays something over a span of time, cut to what is in view. */
export function placeOver(viewport: Viewport, { start, end }: Span): string {
  const left = clamp(viewport.shareOf(start), 0, 1);
  const right = clamp(viewport.shareOf(end), 0, 1);
  return `left:${left * 100}%;width:${(right - left) * 100}%`;
}

/** How far across `element` the pointer is, from 0 to 1. */
export function shareAcross(element: Element, { clientX }: MouseEvent): number {
  const { left, width } = element.getBoundingClientRect();
  return (clientX - left) / width;
}

const WHEEL_ZOOM_RATE = 0.003;

export interface Gestures {
  zoom(factor: number): void;
  pan(pixels: number): void;
}

/** Ctrl+wheel and a pinch zoom; a sideways or Shift+wheel pans. A plain wheel is left to scroll. */
export function onWheel(event: WheelEvent, gestures: Gestures): void {
  const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (event.ctrlKey || event.metaKey) gestures.zoom(Math.exp(event.deltaY * WHEEL_ZOOM_RATE));
  else if (isSideways || event.shiftKey) gestures.pan(isSideways ? event.deltaX : event.deltaY);
  else return;
  event.preventDefault();
}
