import { hierarchy, treemap, type HierarchyRectangularNode } from 'd3-hierarchy';
import { html, type TemplateResult } from 'lit';
import { formatTokens } from '../../../../src/model/format';
import type { ContextPiece } from '../../../../src/model/profile';
import { paintOf, shortLabel, type Frame } from './frames';

const HEIGHT = 240;
const HEADING = 20;
/** In pixels: the least side of a tile that is drawn, and of one that is divided further. */
const SMALLEST = 4;
const SMALLEST_DIVIDED = 48;

type Tile = HierarchyRectangularNode<Frame<ContextPiece>>;

function sideOf({ x0, x1, y0, y1 }: Tile): number {
  return Math.min(x1 - x0, y1 - y0);
}

function tilesUnder(tile: Tile): Tile[] {
  const drawn = (tile.children ?? []).filter((child) => sideOf(child) >= SMALLEST);
  return drawn.flatMap((child) => [
    child,
    ...(sideOf(child) >= SMALLEST_DIVIDED ? tilesUnder(child) : []),
  ]);
}

/** The table beside it holds the same figures, and is what the keyboard and screen readers use. */
export function contextTreemap(
  root: Frame<ContextPiece>,
  width: number,
  choose: (frame: Frame<ContextPiece>) => void,
): TemplateResult {
  const ownValue = ({ value, children }: Frame<ContextPiece>) =>
    children.reduce((left, child) => left - child.value, value);
  const layout = treemap<Frame<ContextPiece>>()
    .size([width, HEIGHT])
    .paddingOuter(({ depth }) => (depth === 0 ? 0 : 2))
    .paddingTop(({ depth }) => (depth === 0 ? 0 : HEADING))
    .round(true);
  const renderTile = ({ data: frame, x0, x1, y0, y1 }: Tile) =>
    html`<div
      class="frame ${paintOf(frame.kind)} ${y1 - y0 < HEADING ? 'unlabelled' : ''}"
      title="${frame.label}: about ${formatTokens(frame.value)} tokens"
      .style=${`left:${x0}px;top:${y0}px;width:${x1 - x0}px;height:${y1 - y0}px`}
      @click=${() => choose(frame)}
    >
      <span class="ellipsis">${shortLabel(frame)}</span
      ><span class="frame-figure">${formatTokens(frame.value)}</span>
    </div>`;
  return html`<div
    class="frames"
    role="img"
    aria-label="Treemap of the context"
    .style=${`height:${HEIGHT}px`}
  >
    ${tilesUnder(layout(hierarchy(root).sum(ownValue))).map(renderTile)}
  </div>`;
}
