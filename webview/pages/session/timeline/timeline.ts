import '../charts/context-chart';
import '../charts/overview';
import './timeline.css';
import './trace-tree';
import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { classMap } from 'lit/directives/class-map.js';
import { costFigure, tokensFigure, tallyOf } from '../../../../src/model/figures';
import { formatCount, formatDuration, plural } from '../../../../src/model/format';
import { iconButton, link } from '../../../controls';
import { PanelElement } from '../../../core/element';
import { swatch, dotted, figure } from '../../../ui/figures';
import type { Overview } from '../charts/overview';
import { selectionKey } from '../selection';
import { isLive, overlaps, type Span, type Trace } from '../trace';
import type { SessionTab, SessionView } from '../view';
import { runShortcut, shortcutList } from './keys';
import { isAllEquivalent } from './row';
import type { TraceTree } from './trace-tree';

/** The columns that the session has a use for, and how wide. */
function columnsOf({ session, agents }: Trace) {
  const hasEquivalents = session.subscriptionUsd !== null && !isAllEquivalent(session);
  return classMap({
    'marked-costs': hasEquivalents || session.unpricedCalls > 0,
    'with-subagents': agents.size > 1,
  });
}

@customElement('tp-timeline')
export class Timeline extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @state() private following = false;
  @state() private showsCharts = true;
  @state() private fitsRows = true;
  @query('tp-overview') private overview!: Overview | null;
  @query('tp-trace-tree') private tree!: TraceTree;
  @query('dialog') private sheet!: HTMLDialogElement;
  private selected = '';

  constructor() {
    super();
    this.whileConnected(() => {
      const listener = (event: KeyboardEvent) => this.onKey(event);
      document.addEventListener('keydown', listener);
      return () => document.removeEventListener('keydown', listener);
    });
  }

  /** The keys work from anywhere in the timeline, and while nothing has the focus. */
  private onKey(event: KeyboardEvent): void {
    const target = event.target as Element;
    const isOurs = target === document.body || this.contains(target);
    const isTaken =
      event.ctrlKey || event.metaKey || event.altKey || target.closest('dialog, [role="combobox"]');
    const pressesButton = event.key === 'Enter' && target.closest('button');
    if (!isOurs || isTaken || pressesButton) return;
    if (event.key === '?') this.sheet.showModal();
    else if (runShortcut(event.key, this.tree)) event.preventDefault();
  }

  /** Set by hand, so that a scroll draws nothing again but the tree and this mark. */
  private markOnMinimap(span: Span | null): void {
    if (this.overview) this.overview.rowsInView = span;
  }

  protected override willUpdate(): void {
    if (!this.hasUpdated) this.following = isLive(this.view.trace);
    const selected = selectionKey(this.view.selection);
    if (selected && selected !== this.selected) this.following = false;
    this.selected = selected;
  }

  protected override render() {
    const { view } = this;
    const charts = html`<div class="charts">
      <tp-overview .view=${view}></tp-overview>
      <tp-context-chart .view=${view}></tp-context-chart>
    </div>`;
    return html`${this.showsCharts ? charts : nothing}
      <tp-trace-tree
        class=${columnsOf(view.trace)}
        .view=${view}
        ?data-following=${this.following}
        .following=${this.following}
        .follow=${(following: boolean) => (this.following = following)}
        .fitsRows=${this.fitsRows}
        .fitRows=${(fitsRows: boolean) => (this.fitsRows = fitsRows)}
        .onRowsInView=${(span: Span | null) => this.markOnMinimap(span)}
      ></tp-trace-tree>
      ${this.renderFooter()} ${this.renderSheet()}`;
  }

  private renderFooter() {
    const { following, showsCharts, fitsRows } = this;
    return html`<div class="timeline-footer line">
      ${rangeTotals(this.view)}
      <span class="grow"></span>
      <span class="line legends muted from-wide">
        ${swatch('waiting', 'Waiting')} ${swatch('streaming', 'Streaming')}
        ${swatch('tool-time', 'Tool')}
      </span>
      ${iconButton('collapse-all', 'Fold all', () => this.tree.foldAll(false))}
      ${iconButton('expand-all', 'Unfold all', () => this.tree.foldAll(true))}
      ${iconButton('arrow-both', 'Fit the waterfall to the rows in view', () => (this.fitsRows = !fitsRows), { pressed: fitsRows })}
      ${iconButton('graph', 'Charts', () => (this.showsCharts = !showsCharts), { pressed: showsCharts })}
      ${iconButton('arrow-down', 'Follow new calls', () => (this.following = !following), { pressed: following })}
      ${iconButton('keyboard', 'Keyboard shortcuts', () => this.sheet.showModal())}
    </div>`;
  }

  private renderSheet() {
    return html`<dialog aria-label="Keyboard shortcuts" closedby="any">
      <div class="line">
        <h2 class="grow">Keyboard shortcuts</h2>
        ${iconButton('close', 'Close', () => this.sheet.close())}
      </div>
      ${shortcutList()}
    </dialog>`;
  }
}

export const timelineTab: SessionTab = {
  id: 'timeline',
  label: 'Timeline',
  render: (view) => html`<tp-timeline class="column" .view=${view}></tp-timeline>`,
};

/** Totals for what the range and the filter leave. A call that overlaps the range counts whole. */
export function rangeTotals(view: SessionView): TemplateResult {
  const { trace, range, matches } = view;
  const calls = [...trace.calls.values()].filter(
    (call) => overlaps(call, range) && (matches?.callIds.has(call.id) ?? true),
  );
  const tools = [...trace.toolCalls.values()].filter(
    (tool) => overlaps(tool, range) && (matches?.toolCallIds.has(tool.id) ?? true),
  );
  const tally = tallyOf(calls);
  const tokens = tokensFigure(tally);
  const cost = costFigure(tally);
  const outOf = range || matches ? `${formatCount(tally.callCount)} of ` : '';
  const parts = [
    range ? `${formatDuration(range.end - range.start)} range` : '',
    cost.text && figure(cost),
    outOf + plural(trace.session.callCount, 'call'),
    tokens.text && html`${figure(tokens)} tokens`,
    plural(tools.length, 'tool call'),
  ];
  return html`<p class="ellipsis" role="group" aria-label="Totals">${dotted(parts)}</p>
    ${range ? link('Show all', () => view.setRange(null)) : nothing}`;
}
