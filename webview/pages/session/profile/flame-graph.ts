import { html, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { Source } from '../../../../src/model/profile';
import { paintOf, shortLabel, type Frame } from './frames';

const ROW_HEIGHT = 23;
/** A share of the width under which a frame is a sliver that nobody could point at. */
const NARROWEST = 0.004;

export interface FrameActions<Item extends Source> {
  figureOf(frame: Frame<Item>): string;
  describe(frame: Frame<Item>): string;
  choose(frame: Frame<Item>): void;
  point(frame: Frame<Item> | undefined): void;
}

interface Bar<Item extends Source> {
  frame: Frame<Item>;
  depth: number;
  left: number;
  width: number;
}

/** Children too narrow to draw stand together at the end, so that no money looks lost. */
function barsUnder<Item extends Source>({ frame, depth, left, width }: Bar<Item>): Bar<Item>[] {
  const widthOf = ({ value }: Frame<Item>) => (frame.value > 0 ? (width * value) / frame.value : 0);
  const drawn = frame.children.filter((child) => widthOf(child) >= NARROWEST);
  const slivers = frame.children.slice(drawn.length);
  if (slivers.length > 0) {
    drawn.push({
      id: `${frame.id}\n`,
      label: `${slivers.length} smaller`,
      kind: frame.kind,
      value: slivers.reduce((sum, { value }) => sum + value, 0),
      items: slivers.flatMap(({ items }) => items),
      children: [],
    });
  }
  let start = left;
  return drawn.flatMap((child) => {
    const bar = { frame: child, depth: depth + 1, left: start, width: widthOf(child) };
    start += bar.width;
    return bar.width < NARROWEST ? [] : [bar, ...barsUnder(bar)];
  });
}

/** The last frame of `path` fills the width. Those above it lead back out. */
export function flameGraph<Item extends Source>(
  path: Frame<Item>[],
  actions: FrameActions<Item>,
): TemplateResult {
  const spine = path.map((frame, depth) => ({ frame, depth, left: 0, width: 1 }));
  const bars = [...spine, ...spine.slice(-1).flatMap(barsUnder)];
  const rows = Math.max(...bars.map(({ depth }) => depth)) + 1;
  const renderBar = ({ frame, depth, left, width }: Bar<Item>) =>
    html`<button
      class="frame ${paintOf(frame.kind)}"
      aria-label=${actions.describe(frame)}
      .style=${`top:${depth * ROW_HEIGHT}px;left:${left * 100}%;width:${width * 100}%;height:${ROW_HEIGHT}px`}
      @click=${() => actions.choose(frame)}
      @pointerenter=${() => actions.point(frame)}
      @focus=${() => actions.point(frame)}
    >
      <span class="ellipsis">${shortLabel(frame)}</span
      ><span class="frame-figure">${actions.figureOf(frame)}</span>
    </button>`;
  return html`<div
    class="frames flame"
    role="group"
    aria-label="Flame graph of cost"
    .style=${`height:${rows * ROW_HEIGHT}px`}
    @pointerleave=${() => actions.point(undefined)}
  >
    ${repeat(bars, ({ frame }) => frame.id, renderBar)}
  </div>`;
}
