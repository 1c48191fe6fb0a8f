import './charts.css';
import { html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { compactionPointOf } from '../../../../src/model/attention';
import { contextText, formatTokens } from '../../../../src/model/format';
import type { Call } from '../../../../src/model/trace';
import type { Tokens } from '../../../../src/model/units';
import { NO_USAGE, promptTokens, type Usage } from '../../../../src/model/usage';
import { dropdown } from '../../../controls';
import { memo } from '../../../core/collections';
import { selectedAgentId } from '../selection';
import { shareAcross } from '../timeline/viewport';
import { agentLabel, overlaps, storyOf, type Span, type Trace } from '../trace';
import { SessionChart } from './chart';
import { heightOf, nearestStack, stackPaths, thinned, type Stack } from './stacks';

const HEIGHT = 87;
const WIDEST_BAR = 24;
const NARROWEST_GAPPED_BAR = 4;
/** Under this share of the window the bars would be too flat to read, so they set the scale. */
const LEAST_SHARE_TO_SCALE = 0.3;

/** The prompt's parts. Server tools make the usage a sum over passes, so it is scaled to one. */
function promptUsage({ usage, contextTokens }: Call): Usage {
  if (!usage || !contextTokens) return NO_USAGE;
  const scale = contextTokens / Math.max(1, promptTokens(usage));
  const { input, cacheRead, cacheWrite } = usage;
  return {
    input: input * scale,
    cacheRead: cacheRead * scale,
    cacheWrite: cacheWrite * scale,
    output: 0,
  };
}

/** The window that came nearest to full. The model, and so the window, can change in mid-session. */
function fullestWindow(calls: readonly Call[]): Tokens | null {
  let fullest = { window: null as Tokens | null, share: LEAST_SHARE_TO_SCALE };
  for (const { contextTokens, contextWindow: window } of calls) {
    const share = window ? (contextTokens ?? 0) / window : 0;
    if (share >= fullest.share) fullest = { window, share };
  }
  return fullest.window;
}

/** A line at each call's own window, where that is on the scale. */
function windowLine(stacks: readonly Stack[], ceiling: Tokens, width: number): string {
  const changes = stacks.filter(
    ({ call }, index) => call.contextWindow !== stacks[index - 1]?.call.contextWindow,
  );
  const stretches = changes.map(({ x, call: { contextWindow } }, index) => {
    if (contextWindow === null || contextWindow > ceiling) return '';
    const y = Math.round(HEIGHT * (1 - contextWindow / ceiling)) + 0.5;
    return `M${x},${y}H${changes[index + 1]?.x ?? width}`;
  });
  return stretches.join('');
}

function draw(trace: Trace, agentId: string, range: Span | null, width: number) {
  const calls = storyOf(trace, agentId)
    .filter((call) => call.usage && call.contextTokens && overlaps(call, range))
    .map((call) => {
      const compactsAt = compactionPointOf(call, trace.session);
      return compactsAt === null ? call : { ...call, contextWindow: compactsAt };
    });
  const pitch = Math.min(WIDEST_BAR, width / calls.length);
  const gap = pitch >= NARROWEST_GAPPED_BAR ? 1 : 0;
  const edge = (index: number) => Math.floor(index * pitch);
  const all = calls.map((call, index) => ({
    x: edge(index),
    width: Math.max(1, edge(index + 1) - edge(index) - gap),
    call,
    usage: promptUsage(call),
  }));
  const peak = all.reduce((most, stack) => Math.max(most, heightOf(stack)), 0);
  const fullest = fullestWindow(calls);
  const ceiling = Math.max(peak, fullest ?? 0);
  const stacks = thinned(all);
  return {
    all,
    stacks,
    ceiling,
    isWindow: ceiling === fullest,
    limit: windowLine(stacks, ceiling, width),
    paths: stackPaths(stacks, ceiling, HEIGHT),
  };
}

/** How full one agent's context was at each of its calls in the range. */
@customElement('tp-context-chart')
export class ContextChart extends SessionChart {
  @state() private hovered: Stack | undefined;
  private readonly draw = memo(draw);

  protected override render() {
    const { trace, range, selection } = this.view;
    const agents = [...trace.agents.values()];
    const agent = trace.agents.get(selectedAgentId(trace, selection) ?? '') ?? agents[0];
    if (!agent) return nothing;
    const { all, stacks, ceiling, isWindow, limit, paths } = this.draw(
      trace,
      agent.id,
      range,
      this.size.width,
    );
    const callId = trace.toolCalls.get(selection.toolCallId ?? '')?.callId ?? selection.callId;
    const selected = all.find(({ call }) => call.id === callId);
    const shown = (this.hovered ?? selected ?? all.at(-1))?.call;
    const readout = shown
      ? contextText(shown, compactionPointOf(shown, trace.session))
      : 'no usage here';
    const limitName = ceiling === trace.session.compactsAt ? 'compacts' : 'window';
    const choices = agents.map((each) => ({ value: each.id, label: agentLabel(each) }));
    const picker = dropdown('Agent', choices, agent.id, (agentId) => {
      if (agentId !== agent.id) this.view.select({ agentId });
    });
    const stackAt = (event: MouseEvent) =>
      nearestStack(stacks, shareAcross(this, event) * this.size.width);
    const select = (event: MouseEvent) => this.view.select({ callId: stackAt(event)?.call.id });
    const marker = (stack: Stack | undefined, kind: string) =>
      stack &&
      html`<span class="marker ${kind}" .style=${`left:${stack.x + stack.width / 2}px`}></span>`;
    return html`<div class="chart-title line">
        <span>Context</span> ${agents.length > 1 ? picker : nothing}
        <span class="readout numeric muted">${readout}</span>
      </div>
      <div
        class="plot lane"
        @click=${select}
        @pointermove=${(event: PointerEvent) => (this.hovered = stackAt(event))}
        @pointerleave=${() => (this.hovered = undefined)}
      >
        <svg
          role="img"
          aria-label="Context of ${agent.name}, ${readout}"
          viewBox="0 0 ${this.size.width} ${HEIGHT}"
          preserveAspectRatio="none"
          height=${HEIGHT}
        >
          ${paths}
          <path class="limit" d=${limit} />
        </svg>
        <span class="scale"
          >${ceiling > 0 ? formatTokens(ceiling) : ''} ${isWindow ? limitName : ''}</span
        >
        ${marker(selected, 'selected')} ${marker(this.hovered, 'hovered')}
      </div>`;
  }
}
