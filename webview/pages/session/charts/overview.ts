import './charts.css';
import { curveStepAfter, line } from 'd3-shape';
import { html, nothing, svg } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { costFigure, TOKEN_KINDS, tokensFigure, tallyOf } from '../../../../src/model/figures';
import { formatDuration, formatTokens, shortModel } from '../../../../src/model/format';
import { hasFailed, type Call } from '../../../../src/model/trace';
import { NO_USAGE } from '../../../../src/model/usage';
import { clamp, memo } from '../../../core/collections';
import { drag } from '../../../ui/drag';
import { dotted, swatch } from '../../../ui/figures';
import { cacheMissesOf } from '../cache-misses';
import { axisOf, type Axis } from '../timeline/axis';
import { onWheel, placeOver, shareAcross, Viewport, viewportOf } from '../timeline/viewport';
import { foldBands } from '../timeline/waterfall';
import type { Span, Timed, Trace } from '../trace';
import { SessionChart } from './chart';
import { heightOf, nearestStack, stackPaths, thinned, type Stack } from './stacks';

const TOKENS_HEIGHT = 56;
const COST_HEIGHT = 28;
const NARROWEST_BAR = 2;
const WIDEST_BAR = 8;

function tokenStacks(
  calls: Timed<Call>[],
  xOf: (call: Timed<Call>) => number,
  width: number,
): Stack[] {
  const pitch = clamp(Math.floor(width / calls.length / 2), NARROWEST_BAR, WIDEST_BAR);
  const stacks = calls.map((call) => ({
    x: Math.floor(Math.min(xOf(call), width - pitch) / pitch) * pitch,
    width: pitch > NARROWEST_BAR ? pitch - 1 : pitch,
    call,
    usage: call.usage ?? NO_USAGE,
  }));
  // A bar reaches to the next, so that steady work reads as one shape and only a pause is a gap.
  return thinned(stacks).map((stack, index, kept) => {
    const room = (kept[index + 1]?.x ?? width) - stack.x;
    const joins = pitch === NARROWEST_BAR && room <= WIDEST_BAR;
    return joins ? { ...stack, width: room } : stack;
  });
}

function costLine(calls: Timed<Call>[], xOf: (call: Timed<Call>) => number, width: number): string {
  const spentAt = new Map<number, number>();
  let spent = 0;
  for (const call of calls) spentAt.set(Math.round(xOf(call)), (spent += call.costUsd ?? 0));
  const steps = line()
    .curve(curveStepAfter)
    .y(([, usd]) => COST_HEIGHT - (usd / spent) * (COST_HEIGHT - 1));
  return spent > 0 ? (steps([[0, 0], ...spentAt, [width, spent]]) ?? '') : '';
}

function draw(trace: Trace, misses: ReadonlySet<string>, axis: Axis, width: number) {
  const calls = [...trace.calls.values()];
  const xOf = (call: Timed<Call>) => (axis.positionOf(call.start) / axis.length) * width;
  const stacks = tokenStacks(calls, xOf, width);
  const peak = Math.max(0, ...stacks.map(heightOf));
  const marks = (chosen: Timed<Call>[], shape: string) =>
    [...new Set(chosen.map((call) => Math.round(xOf(call))))].map((x) => `M${x},${shape}`).join('');
  const cost = costLine(calls, xOf, width);
  return {
    stacks,
    peak,
    tokens: stackPaths(stacks, peak, TOKENS_HEIGHT),
    cost: svg`<path class="cost-area" d=${cost && `${cost}V${COST_HEIGHT}z`} />
      <path class="cost-line" d=${cost} />
      <path class="compaction" d=${marks(
        calls.filter((call) => call.kind === 'compaction'),
        `0v${COST_HEIGHT}`,
      )} />
      <path class="cache-miss" d=${marks(
        calls.filter((call) => misses.has(call.id)),
        '7l-4,-6h8z',
      )} />
      <path class="stack failure" d=${marks(
        calls.filter((call) => hasFailed(call.outcome)),
        `${COST_HEIGHT}h2v-5h-2z`,
      )} />`,
  };
}

/** Tokens per call and cumulative cost over the whole session. It is also the minimap. */
@customElement('tp-overview')
export class Overview extends SessionChart {
  @property({ attribute: false }) rowsInView: Span | null = null;
  @state() private hovered: Stack | undefined;
  private readonly draw = memo(draw);

  private get whole(): Viewport {
    return new Viewport(axisOf(this.view.trace, this.view.now), null);
  }

  private get drawing() {
    const { trace, findings } = this.view;
    return this.draw(trace, cacheMissesOf(findings.value), this.whole.axis, this.size.width);
  }

  private stackAt(event: MouseEvent): Stack | undefined {
    return nearestStack(this.drawing.stacks, shareAcross(this, event) * this.size.width);
  }

  private onPress(press: PointerEvent): void {
    const { whole } = this;
    const shown = viewportOf(this.view);
    const origin = shareAcross(this, press);
    const move = (event: PointerEvent) => {
      const share = shareAcross(this, event);
      const panned = shown.panned(((share - origin) * whole.length) / shown.length);
      this.view.setRange(press.shiftKey ? panned : whole.between(origin, share));
    };
    const end = (moved: boolean) => {
      const call = this.stackAt(press)?.call;
      if (!moved && call) this.view.select({ callId: call.id });
    };
    drag(press, { move, end });
  }

  private onWheel(event: WheelEvent): void {
    const time = this.whole.axis.timeAt(shareAcross(this, event) * this.whole.length);
    const shown = viewportOf(this.view);
    onWheel(event, {
      zoom: (factor) => this.view.setRange(shown.zoomed(factor, shown.shareOf(time))),
      pan: (pixels) => this.view.setRange(shown.panned(pixels / this.size.width)),
    });
  }

  protected override render() {
    const { whole, drawing, rowsInView } = this;
    const { trace, range, selection } = this.view;
    const total = costFigure(trace.session).text;
    const selected =
      trace.toolCalls.get(selection.toolCallId ?? '') ?? trace.calls.get(selection.callId ?? '');
    const marker = (call: { start: number } | undefined, kind: string) =>
      call &&
      html`<span
        class="marker ${kind}"
        .style=${placeOver(whole, { start: call.start, end: call.start })}
      ></span>`;
    return html`<div class="chart-title line">
        <span class="from-medium">Tokens and cost</span>
        <span class="grow ellipsis numeric muted">${this.renderReadout()}</span>
      </div>
      <div
        class="plot"
        @pointerdown=${this.onPress}
        @pointermove=${(event: PointerEvent) => (this.hovered = this.stackAt(event))}
        @pointerleave=${() => (this.hovered = undefined)}
        @dblclick=${() => this.view.setRange(null)}
        @wheel=${this.onWheel}
      >
        ${foldBands(whole)}
        <div class="lane">
          <svg
            role="img"
            aria-label="Tokens per call, up to ${formatTokens(drawing.peak)}"
            height=${TOKENS_HEIGHT}
          >
            ${drawing.tokens}
          </svg>
          <span class="scale"
            >${drawing.peak > 0 ? formatTokens(drawing.peak) : 'No usage reported'}</span
          >
        </div>
        <div class="lane">
          <svg role="img" aria-label="Cumulative cost, ${total}" height=${COST_HEIGHT}>
            ${drawing.cost}
          </svg>
          <span class="scale">${total}</span>
        </div>
        ${rowsInView ? html`<span class="in-view" .style=${placeOver(whole, rowsInView)}></span>` : nothing}
        ${marker(selected, 'selected')} ${marker(this.hovered?.call, 'hovered')}
        ${range ? html`<span class="brush" .style=${placeOver(whole, range)}></span>` : nothing}
      </div>`;
  }

  private renderReadout() {
    const call = this.hovered?.call;
    if (!call) return TOKEN_KINDS.map(({ key, label }) => swatch(key, label));
    const tally = tallyOf([call]);
    const soFar = tallyOf(
      [...this.view.trace.calls.values()].filter(({ start }) => start <= call.start),
    );
    return dotted([
      `at ${formatDuration(call.start - this.whole.axis.start)}`,
      call.kind === 'compaction' ? 'compaction' : shortModel(call.model ?? ''),
      cacheMissesOf(this.view.findings.value).has(call.id) && 'cache miss',
      tokensFigure(tally).text,
      costFigure(tally).text,
      soFar.costUsd !== null && `${costFigure(soFar).text} so far`,
    ]);
  }
}
