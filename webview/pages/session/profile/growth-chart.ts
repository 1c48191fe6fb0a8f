import { html, nothing, svg, type TemplateResult } from 'lit';
import { formatTokens } from '../../../../src/model/format';
import { PIECE_KINDS, type ContextSize, type PieceKind } from '../../../../src/model/profile';
import { clamp } from '../../../core/collections';
import { swatch } from '../../../ui/figures';
import { paintOf } from './frames';

/** A short session keeps bars of a sensible width, and leaves room to grow. */
const LEAST_SLOTS = 24;
const KEY_STEPS: Record<string, number | undefined> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

/** One agent's context by kind, a bar for each step. It is also the slider that picks a step. */
export function growthChart(
  steps: ContextSize[],
  chosenId: string,
  compactedIds: ReadonlySet<string>,
  choose: (callId: string) => void,
): TemplateResult {
  const peak = steps.reduce((most, { tokens }) => Math.max(most, tokens), 1);
  const slots = Math.max(steps.length, LEAST_SLOTS);
  const kinds = (Object.keys(PIECE_KINDS) as PieceKind[]).filter((kind) =>
    steps.some(({ byKind }) => byKind[kind]),
  );
  const floors = steps.map(() => peak);
  const layers = kinds.map((kind) => {
    const bars = steps.map(({ byKind }, at) => {
      const floor = floors[at] ?? peak;
      floors[at] = floor - (byKind[kind] ?? 0);
      return `M${at},${floor}h1V${floors[at]}h-1z`;
    });
    return svg`<path class="layer ${paintOf(kind)}" d=${bars.join('')} />`;
  });
  const compactions = steps.map(({ callId }, at) =>
    compactedIds.has(callId) ? `M${at + 1},0V${peak}` : '',
  );

  const chosen = steps.findIndex(({ callId }) => callId === chosenId);
  const go = (at: number) => choose(steps[clamp(at, 0, steps.length - 1)]?.callId ?? chosenId);
  const onPointer = (event: PointerEvent) => {
    const { left, width } = (event.currentTarget as HTMLElement).getBoundingClientRect();
    if (event.buttons === 1) go(Math.floor(((event.clientX - left) / width) * slots));
  };
  const onKey = (event: KeyboardEvent) => {
    const by = KEY_STEPS[event.key];
    if (by === undefined) return;
    event.preventDefault();
    go(chosen + by);
  };
  return html`<div
      class="growth"
      role="slider"
      tabindex="0"
      aria-label="Step whose context is shown"
      aria-valuemin="1"
      aria-valuemax=${steps.length}
      aria-valuenow=${Math.max(1, chosen + 1)}
      aria-valuetext="Step ${steps[chosen]?.step ?? 1}, ${formatTokens(steps[chosen]?.tokens ?? 0)} tokens"
      @pointerdown=${onPointer}
      @pointermove=${onPointer}
      @keydown=${onKey}
    >
      <svg viewBox="0 0 ${slots} ${peak}" preserveAspectRatio="none" aria-hidden="true">
        ${layers}
        <path class="guide" d=${compactions.join('')} />
        ${chosen < 0 ? nothing : svg`<path class="cursor" d="M${chosen + 0.5},0V${peak}" />`}
      </svg>
      <span class="scale">${formatTokens(peak)}</span>
    </div>
    <p class="actions caption">
      ${kinds.map((kind) => swatch(paintOf(kind), PIECE_KINDS[kind]))}
    </p>`;
}
