import type { CostCauses } from '../model/comparison';
import type { Pricer } from '../pricing';
import type { Digest } from './digest/digest';
import { alterationsBetween, setupOf } from './setup';
import { replay, UnpricedModelError, type Alteration } from './what-if';

/** What a session cost, and what it would with a cache that starts empty and loses nothing. */
function evenCostOf(digest: Digest, changes: Alteration[], pricer: Pricer) {
  const sums = { actualUsd: 0, usd: 0, outputUsd: 0 };
  replay([digest], changes, { pricer, hasEvenCache: true }, ({ call }, bill) => {
    sums.actualUsd += call.usd;
    sums.usd += bill?.usd ?? 0;
    sums.outputUsd += bill?.outputUsd ?? 0;
  });
  return sums;
}

function isWhollyPriced({ calls, tariffs, uncounted }: Digest): boolean {
  const isSure = tariffs.every(({ dollars }) => dollars !== 'unpriced' && dollars !== 'estimate');
  return isSure && calls.length > 0 && uncounted.length === 0;
}

/**
 * Splits the difference in cost by turning the first session into the second, one cause at a time.
 * The parts sum to the difference. Null where either cost is incomplete.
 */
export function costCausesOf(
  first: Digest,
  second: Digest,
  pricer: Pricer,
  [before, after] = [setupOf(first), setupOf(second)],
): CostCauses | null {
  if (!isWhollyPriced(first) || !isWhollyPriced(second)) return null;
  const { text, cache } = alterationsBetween(before, after);
  // Either session may have changed model on the way, so both are put on the second's usual ones.
  const models = [...after.models].map(([agent, model]): Alteration => ({ agent, model }));
  try {
    const start = evenCostOf(first, [], pricer);
    const withCache = evenCostOf(first, cache, pricer);
    const withSetup = evenCostOf(first, [...cache, ...text], pricer);
    const withModels = evenCostOf(first, [...cache, ...text, ...models], pricer);
    const withSteps = evenCostOf(second, models, pricer);
    const end = evenCostOf(second, [], pricer);
    const output = withSteps.outputUsd - withModels.outputUsd;
    return {
      setup: withSetup.usd - withCache.usd,
      model: withModels.usd - withSetup.usd + end.usd - withSteps.usd,
      steps: withSteps.usd - withModels.usd - output,
      output,
      cache: end.actualUsd - end.usd - (start.actualUsd - withCache.usd),
    };
  } catch (error) {
    if (error instanceof UnpricedModelError) return null;
    throw error;
  }
}
