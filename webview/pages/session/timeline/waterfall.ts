import { html, type TemplateResult } from 'lit';
import { formatDuration } from '../../../../src/model/format';
import { hasFailed, type Call, type ToolCall } from '../../../../src/model/trace';
import { MINUTE, SECOND, type EpochMs } from '../../../../src/model/units';
import { lengthOf, type Span, type Timed } from '../trace';
import type { TreeNode } from './nodes';
import type { Row } from './rows';
import { placeOver, type Viewport } from './viewport';

const TICK_SPACING_PX = 72;
/** A label nearer to the right edge than this for each character would be cut. */
const CHARACTER_PX = 7;

const UNTIMED = 'A transcript does not time its calls';

export interface Phase extends Span {
  label: string;
  colour: string;
}

export function callPhases(call: Timed<Call>): Phase[] {
  const { start, end, ttftMs } = call;
  const failed = hasFailed(call.outcome);
  if (call.source === 'transcript') return [{ start, end, label: UNTIMED, colour: 'extent' }];
  if (ttftMs === null)
    return [{ start, end, label: 'Waiting', colour: failed ? 'failure' : 'waiting' }];
  return [
    { start, end: start + ttftMs, label: 'Waiting for the first token', colour: 'waiting' },
    { start: start + ttftMs, end, label: 'Streaming', colour: failed ? 'failure' : 'streaming' },
  ];
}

export function toolTimeLabel(tool: ToolCall): string {
  return tool.durationInferred ? 'Tool time, including any wait for approval' : 'Tool time';
}

function phasesOf({ subject, start, end }: TreeNode): Phase[] {
  if (subject.kind === 'call') return callPhases(subject.call);
  if (subject.kind === 'side') return [];
  if (subject.kind !== 'tool')
    return [{ start, end, label: 'From start to end', colour: 'extent' }];
  const colour = subject.tool.status === 'error' ? 'failure' : 'tool-time';
  return [{ start, end, label: toolTimeLabel(subject.tool), colour }];
}

export function waterfallCell(
  { node, asker }: Row,
  viewport: Viewport,
  now: EpochMs,
): TemplateResult {
  const phases = [...(asker ? phasesOf(asker) : []), ...phasesOf(node)];
  const breakdown = phases.map((phase) =>
    phase.label === UNTIMED ? UNTIMED : `${phase.label}: ${formatDuration(lengthOf(phase, now))}`,
  );
  const bars = phases
    .filter(({ start, end }) => viewport.shareOf(end) >= 0 && viewport.shareOf(start) <= 1)
    .map(
      (phase) =>
        html`<span class="phase ${phase.colour}" .style=${placeOver(viewport, phase)}></span>`,
    );
  const title = breakdown.join('\n');
  return html`<div role="gridcell" class="waterfall" title=${title} aria-label=${title}>
    ${bars}
  </div>`;
}

function ticksOf(viewport: Viewport, width: number): EpochMs[] {
  if (width <= 0) return [];
  return viewport.axis.ticks(
    viewport.from,
    viewport.to,
    (viewport.length * TICK_SPACING_PX) / width,
  );
}

/** Precise enough that neighbours differ, however far in the user has zoomed. */
function tickLabel(elapsed: number): string {
  const minutes = Math.floor(elapsed / MINUTE) * MINUTE;
  const seconds = `${(elapsed - minutes) / SECOND}s`;
  if (minutes === 0) return seconds;
  return minutes === elapsed ? formatDuration(minutes) : `${formatDuration(minutes)} ${seconds}`;
}

export function tickLabels(viewport: Viewport, width: number): TemplateResult[] {
  const labelAt = (time: EpochMs) => tickLabel(time - viewport.axis.start);
  return ticksOf(viewport, width)
    .filter((time) => (1 - viewport.shareOf(time)) * width > labelAt(time).length * CHARACTER_PX)
    .map((time) => {
      const style = placeOver(viewport, { start: time, end: time });
      return html`<span class="tick-label" .style=${style}>${labelAt(time)}</span>`;
    });
}

export function gridLines(viewport: Viewport, width: number): TemplateResult[] {
  return ticksOf(viewport, width).map(
    (time) =>
      html`<span class="tick" .style=${placeOver(viewport, { start: time, end: time })}></span>`,
  );
}

/** A hatched band for each folded gap in view. */
export function foldBands(viewport: Viewport): TemplateResult[] {
  return viewport.axis.segments
    .filter(({ folded, from, to }) => folded && to > viewport.from && from < viewport.to)
    .map((gap) => {
      const title = `${formatDuration(gap.end - gap.start)} without a call, folded`;
      return html`<span class="fold" title=${title} .style=${placeOver(viewport, gap)}></span>`;
    });
}
