import type { EpochMs } from '../model/units';
import type { Price } from '../model/usage';
import type { Pricer } from '../pricing';
import type { Charge } from './facts';

const REPLAYED: Price = { basis: 'replay', totalUsd: 0, lines: [], notes: [] };

/** The model that a call is booked to, and its price. */
export function priceOf(charge: Charge, at: EpochMs, pricer: Pricer) {
  const { asked, answered, url, metering, isReplayed } = charge;
  if (isReplayed) return { model: asked, price: metering && REPLAYED };
  return pricer.priceAnswer({ asked, answered, url, metering, at });
}
