import { svg, type TemplateResult } from 'lit';
import { TOKEN_KINDS } from '../../../../src/model/figures';
import type { Call } from '../../../../src/model/trace';
import type { Tokens } from '../../../../src/model/units';
import { totalTokens, type Usage } from '../../../../src/model/usage';
import type { Timed } from '../trace';

/** One bar of a chart, in pixels from its left edge. */
export interface Stack {
  x: number;
  width: number;
  call: Timed<Call>;
  usage: Usage;
}

export function heightOf({ usage }: Stack): Tokens {
  return totalTokens(usage);
}

function uncachedOf({ usage }: Stack): Tokens {
  return totalTokens(usage) - usage.cacheRead;
}

/** A bar stands for its neighbours too when it shows at least this share of them as uncached. */
const NOTABLE_UNCACHED = 0.5;

/**
 * Keeps one bar for each place: a real call, never an average. It is the tallest, unless another
 * paid afresh for most of that height, since a cache miss must not hide behind the hits around it.
 */
export function thinned(stacks: readonly Stack[]): Stack[] {
  const score = (stack: Stack) => Math.max(heightOf(stack), uncachedOf(stack) / NOTABLE_UNCACHED);
  const kept = new Map<number, Stack>();
  for (const stack of stacks) {
    const rival = kept.get(stack.x);
    if (!rival || score(stack) > score(rival)) kept.set(stack.x, stack);
  }
  return [...kept.values()];
}

/** One path for each kind of token, however many bars there are. */
export function stackPaths(
  stacks: readonly Stack[],
  ceiling: Tokens,
  height: number,
): TemplateResult[] {
  const paths = new Map<keyof Usage, string>();
  for (const { x, width, usage } of stacks) {
    let y = height;
    for (const { key } of TOKEN_KINDS.filter((kind) => usage[kind.key] > 0)) {
      const tall = (usage[key] / ceiling) * height;
      paths.set(key, `${paths.get(key) ?? ''}M${x},${y}h${width}v${-tall}h${-width}z`);
      y -= tall;
    }
  }
  return [...paths].map(([key, path]) => svg`<path class="stack ${key}" d=${path} />`);
}

export function nearestStack(stacks: readonly Stack[], x: number): Stack | undefined {
  const distance = (stack: Stack) => Math.abs(stack.x + stack.width / 2 - x);
  return stacks.reduce<Stack | undefined>(
    (best, stack) => (best && distance(best) <= distance(stack) ? best : stack),
    undefined,
  );
}
