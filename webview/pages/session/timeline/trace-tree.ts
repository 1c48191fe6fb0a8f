import './trace-tree.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { clamp, memo } from '../../../core/collections';
import { PanelElement } from '../../../core/element';
import { Size } from '../../../core/size';
import { drag } from '../../../ui/drag';
import { selectionKey } from '../selection';
import { isLive, overlaps, type Span } from '../trace';
import type { SessionView } from '../view';
import type { Tree, TreeNode } from './nodes';
import { figureCells, isAllEquivalent, nameCell, openerOfNode, statusOf } from './row';
import { ROW_HEIGHT, RowWindow, withSpareRows, type Arrival } from './row-window';
import {
  ancestorsOf,
  foldingAll,
  isRowOf,
  revealing,
  rowsOf,
  SORT_KEYS,
  spanOfRows,
  type Folds,
  type Row,
  type SortKey,
} from './rows';
import { treeOf } from './tree';
import { treeHeader } from './tree-header';
import { onWheel, shareAcross, Viewport, viewportOf } from './viewport';
import { foldBands, gridLines, waterfallCell } from './waterfall';

/** The tree of a session beside its waterfall. Its public methods are what the keys do. */
@customElement('tp-trace-tree')
export class TraceTree extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @property({ attribute: false }) following = false;
  @property({ attribute: false }) follow!: (following: boolean) => void;
  /** With no range, the waterfall spans the rows in view and not the whole session. */
  @property({ attribute: false }) fitsRows = true;
  @property({ attribute: false }) fitRows!: (fitsRows: boolean) => void;
  @property({ attribute: false }) onRowsInView!: (span: Span | null) => void;
  @state() private folds: Folds = new Map();
  /** The row with the keyboard. It is the selected one, except on a group, which has no details. */
  @state() private cursor: string | undefined;
  private readonly size = new Size(this);
  private readonly window = new RowWindow(this);
  private readonly rowsOf = memo(rowsOf);
  private tree: Tree | undefined;
  private rows: Row[] = [];
  private selectedKey: string | undefined;
  /** Set while the cursor's row has yet to be brought into view. */
  private arrival: Arrival | undefined;
  private waterfallWidth = 0;
  private lastHeight = 0;

  constructor() {
    super();
    this.addEventListener('scroll', () => this.onScroll());
    this.addEventListener('wheel', (event) => this.onWheel(event), { passive: false });
    this.addEventListener('pointerdown', (event) => this.onPress(event));
  }

  step(by: number): void {
    this.activate(this.rows[clamp(this.cursorIndex + by, 0, this.rows.length - 1)]?.node);
  }

  stepPage(by: number): void {
    this.step(by * this.window.rowsInView);
  }

  stepCall(by: number): void {
    const index = this.cursorIndex;
    const ahead =
      by > 0 ? this.rows.slice(index + 1) : this.rows.slice(0, Math.max(0, index)).reverse();
    const next = ahead.find(({ node, asker }) => asker ?? node.subject.kind === 'call');
    this.activate(next?.asker ?? next?.node);
  }

  enter(): void {
    const row = this.rows[this.cursorIndex];
    if (row?.expanded === false) this.toggle(row);
    else if (row?.expanded) this.step(1);
  }

  leave(): void {
    const row = this.rows[this.cursorIndex];
    if (row?.expanded) this.toggle(row);
    else this.activate(row?.node.parent ?? undefined);
  }

  open(node = this.rows[this.cursorIndex]?.node): void {
    const opener = openerOfNode(node, this.view.trace.session);
    if (opener) this.services.act(opener.action);
  }

  foldAll(expanded: boolean): void {
    this.folds = foldingAll(treeOf(this.view.trace), expanded);
  }

  /** `anchor` is the share of the width that stays put: by default, where the cursor's row starts. */
  zoom(factor: number, anchor?: number): void {
    const viewport = factor < 1 ? this.viewport : viewportOf(this.view);
    const node = this.rows[this.cursorIndex]?.node;
    const range = viewport.zoomed(factor, anchor ?? (node ? viewport.shareOf(node.start) : 0.5));
    if (factor > 1 && !range) this.fitRows(false);
    this.view.setRange(range);
  }

  pan(share: number): void {
    this.view.setRange(viewportOf(this.view).panned(share));
  }

  fit(): void {
    const node = this.rows[this.cursorIndex]?.node;
    this.view.setRange(node ? viewportOf(this.view).fitting(node) : null);
    this.arrival = 'jump';
  }

  clear(): void {
    if (selectionKey(this.view.selection)) this.view.select({});
    else this.view.setRange(null);
  }

  private get cursorIndex(): number {
    return this.rows.findIndex((row) => isRowOf(row, this.cursor));
  }

  private get sort(): SortKey {
    return SORT_KEYS.find((key) => key === this.services.navigation.place.sort) ?? 'start';
  }

  private sortBy(sort: SortKey): void {
    this.services.navigation.update({ sort: sort === 'start' ? undefined : sort });
    this.follow(false);
    if (sort === 'start') this.arrival = 'jump';
    else this.scrollTop = 0;
  }

  private get inView() {
    return this.window.slice(this.rows.length, this.size.height, this.following);
  }

  private get spanInView(): Span | null {
    const { first, end } = this.inView;
    return spanOfRows(this.rows.slice(first, end));
  }

  private get viewport(): Viewport {
    const viewport = viewportOf(this.view);
    const span = this.fitsRows && !this.view.range ? this.spanInView : null;
    return span ? new Viewport(viewport.axis, viewport.around(span)) : viewport;
  }

  private get waterfall(): Element {
    return this.querySelector('.tree-header .waterfall') ?? this;
  }

  private activate(node: TreeNode | undefined): void {
    if (!node) return;
    this.cursor = node.key;
    this.arrival = 'step';
    this.follow(false);
    if (node.selection) this.view.select(node.selection);
  }

  private toggle({ node, expanded }: Row): void {
    this.folds = new Map(this.folds).set(node.key, !expanded);
  }

  private noteScroll(): void {
    const scrolled = this.window.noteScroll();
    if (!scrolled) return;
    this.following = scrolled === 'to the end' && isLive(this.view.trace);
    this.follow(this.following);
  }

  private onScroll(): void {
    this.noteScroll();
    this.requestUpdate();
  }

  private onWheel(event: WheelEvent): void {
    onWheel(event, {
      zoom: (factor) => this.zoom(factor, shareAcross(this.waterfall, event)),
      pan: (pixels) => this.pan(pixels / this.waterfallWidth),
    });
  }

  private onPress(press: PointerEvent): void {
    if (!press.shiftKey) return;
    const viewport = viewportOf(this.view);
    const dragged = (event: PointerEvent) => (press.clientX - event.clientX) / this.waterfallWidth;
    drag(press, { move: (event) => this.view.setRange(viewport.panned(dragged(event))) });
  }

  protected override willUpdate(): void {
    // A scroll's event comes a frame late, when this update would already have undone the scroll.
    if (this.following) this.noteScroll();
    const { trace, selection, range, matches } = this.view;
    const tree = treeOf(trace);
    const selected = tree.find(selection);
    if (selected && selected.key !== this.selectedKey) {
      this.arrival = selected.key === this.cursor ? 'step' : 'jump';
      this.cursor = selected.key;
      this.folds = revealing(selected, this.folds);
      if (!overlaps(selected, range)) this.view.setRange(null);
    }
    this.selectedKey = selected?.key;
    // The details take room from the tree, and the row that opened them must stay in view.
    if (selected && this.size.height < this.lastHeight) this.arrival ??= 'step';
    this.lastHeight = this.size.height;
    const rows = this.rowsOf(tree, this.folds, range, matches, this.sort);
    if (tree !== this.tree && !this.following) this.window.anchor(this.rows, rows);
    this.tree = tree;
    this.rows = rows;
  }

  protected override updated(): void {
    this.window.settle();
    const index = this.arrival ? this.cursorIndex : -1;
    if (this.arrival && index >= 0) this.window.reveal(index, this.arrival);
    else if (this.following) this.window.scrollToEnd();
    if (index >= 0 && this.size.height > 0) this.arrival = undefined;
    this.onRowsInView(this.spanInView);

    const { clientWidth } = this.waterfall;
    if (clientWidth === this.waterfallWidth) return;
    this.waterfallWidth = clientWidth;
    this.requestUpdate();
  }

  protected override render() {
    const { viewport, inView } = this;
    const { first, end } = withSpareRows(inView);
    const drawn = this.rows.slice(first, end);
    const cursorAt = drawn.findIndex((row) => isRowOf(row, this.cursor));
    const { waterfallWidth } = this;
    const header = treeHeader({
      sort: this.sort,
      onSort: (key) => this.sortBy(key),
      trail: this.sort === 'start' ? ancestorsOf(this.rows[inView.first]?.node) : [],
      isEquivalent: isAllEquivalent(this.view.trace.session),
      viewport,
      waterfallWidth,
    });
    // Rows are keyed by place, so that one that leaves the view lends its elements to the next.
    return html`<div
        role="treegrid"
        aria-label="Trace"
        tabindex="0"
        aria-rowcount=${this.rows.length + 1}
        aria-activedescendant=${cursorAt < 0 ? nothing : `row-${first + cursorAt}`}
      >
        ${header}
        <div role="rowgroup" .style=${`height:${this.rows.length * ROW_HEIGHT}px`}>
          <div class="drawn" .style=${`top:${first * ROW_HEIGHT}px`}>
            <div class="backdrop" aria-hidden="true">
              ${gridLines(viewport, waterfallWidth)} ${foldBands(viewport)}
            </div>
            ${repeat(
              drawn,
              (_, index) => (first + index) % drawn.length,
              (row, index) => this.renderRow(row, first + index, viewport),
            )}
          </div>
        </div>
      </div>
      ${this.rows.length === 0 ? html`<p class="state muted">Nothing here matches the filter and the range.</p>` : nothing}`;
  }

  private renderRow(row: Row, index: number, viewport: Viewport) {
    const { node } = row;
    const { now } = this.view;
    const { session } = this.view.trace;
    const toggle = () => this.toggle(row);
    const open = () => this.open(node);
    const click = ({ target }: Event) => {
      // On a shared row, the tokens and the cost are the call's.
      const isOnFigure = (target as Element).closest('.tokens, .cost') !== null;
      this.activate(isOnFigure ? (row.asker ?? node) : node);
      if (!node.selection) toggle();
    };
    return html`<div
      role="row"
      id="row-${index}"
      class=${isRowOf(row, this.cursor) ? 'cursor' : ''}
      aria-rowindex=${index + 2}
      aria-level=${row.level}
      aria-expanded=${row.expanded ?? nothing}
      aria-selected=${isRowOf(row, this.selectedKey)}
      data-kind=${node.subject.kind}
      ?data-with-call=${row.asker !== undefined}
      data-status=${statusOf(node) ?? nothing}
      @click=${click}
      @dblclick=${this.fit}
    >
      ${nameCell(row, this.view, toggle, open)} ${figureCells(row, session, now)}
      ${waterfallCell(row, viewport, now)}
    </div>`;
  }
}
