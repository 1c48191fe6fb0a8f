import type { EpochMs } from '../model/units';
import type { Price } from '../model/usage';
import type { Pricer } from '../pricing';
import type { CallFacts, Charge } from './facts';

const REPLAYED: Price = { basis: 'replay', totalUsd: 0, lines: [], notes: [] };

/** The model that a call is booked to, and its price. */
export function priceOf(charge: Charge, at: EpochMs, pricer: Pricer) {
  const { asked, answered, url, metering, isReplayed } = charge;
  if (isReplayed) return { model: asked, price: metering && REPLAYED };
  return pricer.priceAnswer({ asked, answered, url, metering, at });
}

/** All of a call's facts that its price depends on. */
export type ChargedCall = Pick<CallFacts, 'id' | 'startedAt' | 'isFinished' | 'charge'>;

/** The fields of a `Call` that depend on prices. */
export function pricedFieldsOf(call: ChargedCall, hasEnded: boolean, pricer: Pricer) {
  const { charge, startedAt, isFinished } = call;
  const { model, price } = priceOf(charge, startedAt, pricer);
  const isEstimate = price?.basis === 'estimate';
  const isCutShort = hasEnded && !isFinished;
  return {
    model,
    costUsd: price && !isEstimate ? price.totalUsd : null,
    estimatedUsd: isEstimate ? price.totalUsd : null,
    partial: charge.metering !== null && (isCutShort || !!price?.lowerBound),
    contextWindow: model ? pricer.contextWindow(model, charge.url) : null,
  };
}
