import { formatCount, plural } from '../../model/format';
import type { WhatIf } from '../../model/subjects';
import type { Tokens, Usd } from '../../model/units';
import type { Pricer } from '../../pricing';
import { ALL_TIME, isWithin, itemAt, type Digest, type Period } from '../digest/digest';
import { ListRates } from './list-rates';
import { Replay, type Bill } from './replay';
import { Scenario, type Alteration } from './scenario';
import { timelineOf, type RecordedCall } from './timeline';

export { UnpricedModelError } from './list-rates';
export type { Alteration } from './scenario';

/** For sessions that never compacted. */
const USUAL_SUMMARY: Tokens = 3000;
/** Less than this is left over from adding floats. */
const ROUNDING_USD = 1e-10;

const listRatesOf = new WeakMap<Pricer, ListRates>();

function summaryTokensOf(digests: readonly Digest[]): Tokens {
  const sizes = digests.flatMap(({ summaries }) => summaries).sort((a, b) => a - b);
  return sizes[sizes.length >> 1] ?? USUAL_SUMMARY;
}

/** Gives `take` each call with its new bill, which is null where the call has no sure price. */
export function replay(
  digests: readonly Digest[],
  changes: readonly Alteration[],
  { pricer, hasEvenCache = false }: { pricer: Pricer; hasEvenCache?: boolean },
  take: (recorded: RecordedCall, bill: Bill | null) => void,
): void {
  const listRates = listRatesOf.get(pricer) ?? new ListRates(pricer);
  listRatesOf.set(pricer, listRates);
  const timeline = timelineOf(digests);
  const summaryTokens = summaryTokensOf(digests);
  const biller = new Replay({ callCount: timeline.length, listRates, hasEvenCache, summaryTokens });
  const scenarios = digests.map((digest) => new Scenario(digest, changes));
  for (const recorded of timeline) {
    const { dollars } = recorded.tariff;
    const bill = biller.bill(recorded, itemAt(scenarios, recorded.session));
    take(recorded, dollars === 'estimate' || dollars === 'unpriced' ? null : bill);
  }
}

/** What the calls of a period would have cost. Those before it still warm the cache. */
export function whatIf(
  digests: readonly Digest[],
  changes: readonly Alteration[],
  pricer: Pricer,
  period: Period = ALL_TIME,
): WhatIf {
  const uncounted = digests.flatMap((digest) => digest.uncounted);
  const result: WhatIf = {
    costUsd: null,
    actualUsd: null,
    subscriptionUsd: null,
    actualSubscriptionUsd: null,
    callCount: 0,
    changedCalls: 0,
    unpricedCalls: uncounted.filter((at) => isWithin(at, period)).length,
    partialCalls: 0,
    assumptions: [],
  };
  let compactions = 0;
  const largest = new Map<string | null, Tokens>();
  replay(digests, changes, { pricer }, ({ call, tariff }, bill) => {
    if (!isWithin(call.at, period)) return;
    if (!bill) {
      result.unpricedCalls++;
      return;
    }
    const isChanged = Math.abs(bill.usd - call.usd) > ROUNDING_USD;
    const usd: Usd = isChanged ? bill.usd : call.usd;
    result.callCount++;
    if (call.isPartial) result.partialCalls++;
    if (isChanged) result.changedCalls++;
    if (bill.compacted) compactions++;
    if (bill.model !== call.model)
      largest.set(bill.model, Math.max(bill.tokens, largest.get(bill.model) ?? 0));
    result.costUsd = (result.costUsd ?? 0) + usd;
    result.actualUsd = (result.actualUsd ?? 0) + call.usd;
    if (tariff.dollars !== 'subscription') return;
    result.subscriptionUsd = (result.subscriptionUsd ?? 0) + usd;
    result.actualSubscriptionUsd = (result.actualSubscriptionUsd ?? 0) + call.usd;
  });
  result.assumptions = assumptionsOf(changes, compactions, summaryTokensOf(digests));
  for (const [model, tokens] of largest) {
    const window = (model === null ? null : pricer.contextWindow(model, '')) ?? Infinity;
    if (tokens <= window) continue;
    result.assumptions.push(
      `The longest prompt, of ${formatCount(Math.round(tokens))} tokens, is priced as if it fitted that model's window of ${formatCount(window)}.`,
    );
  }
  return result;
}

function assumptionsOf(changes: readonly Alteration[], compactions: number, summary: Tokens) {
  const changesAny = (field: keyof Alteration) => changes.some((it) => it[field] !== undefined);
  const sentences = [
    'The agent takes the same steps and gives the same replies, with the same pauses.',
    'A cache hit or miss that the change does not bear on stays as it was.',
    changesAny('model') &&
      'Token counts stay the same, though the tokenizer of another model may differ.',
    changesAny('cacheTtl') &&
      "The cache lifetime changes only for models that let the client choose it, which are Anthropic's.",
    (changesAny('without') || changesAny('cap')) &&
      'The size of what is taken out is an estimate, scaled to the counts that the provider reported.',
    changesAny('compactAt') &&
      `It adds ${plural(compactions, 'compaction')}, each with a summary of ${formatCount(summary)} tokens. Nothing is read again afterwards, and recorded compactions stay.`,
  ];
  return sentences.filter((sentence) => sentence !== false);
}
