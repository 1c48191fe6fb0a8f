import type { Usd } from '../model/units';
import { promptTokens, type Pass, type PriceLine } from '../model/usage';
import type { MeteredCall, Pricer } from '../pricing';

/** Dollars for one token of each kind, as one call met them. */
export type Rates = Record<Exclude<PriceLine['item'], 'webSearch'>, Usd>;

/** The usual proportions, for sharing out a total that the provider reported without rates. */
const TYPICAL: Rates = { input: 1, cacheRead: 0.1, cacheWrite: 1.25, cacheWrite1h: 2, output: 5 };

/** What the cost of a pass is worked out from. */
export type Counts = Pick<Pass, 'usage' | 'cacheWrite1h'>;

export interface Meter {
  /** The pass that read the prompt as it was sent. Any other is the server's own work. */
  pass: Pass;
  /** All zero where the call has no price. */
  rates: Rates;
  /** False where the rates only share out a total, and cannot say what another usage would cost. */
  hasListedRates: boolean;
}

export function costAt(rates: Rates, { usage, cacheWrite1h }: Counts): Usd {
  return (
    usage.input * rates.input +
    usage.cacheRead * rates.cacheRead +
    (usage.cacheWrite - cacheWrite1h) * rates.cacheWrite +
    cacheWrite1h * rates.cacheWrite1h +
    usage.output * rates.output
  );
}

/** A call's own price lacks the rates that it did not meet, so a twin that meets all is priced. */
function listedRates(call: MeteredCall, pass: Pass, pricer: Pricer): Rates | null {
  const input = Math.max(1, promptTokens(pass.usage) - 3);
  const usage = { input, cacheRead: 1, cacheWrite: 2, output: 1 };
  const passes = [{ ...pass, usage, cacheWrite1h: 1, media: [] }];
  const price = pricer.price({ ...call, metering: { ...call.metering, passes, webSearches: 0 } });
  if (!price) return null;
  const rates = { ...TYPICAL };
  for (const { item, unitUsd } of price.lines) if (item !== 'webSearch') rates[item] = unitUsd;
  return rates;
}

function scaled(rates: Rates, factor: number): Rates {
  const entries = Object.entries(rates).map(([item, rate]) => [item, rate * factor]);
  return Object.fromEntries(entries) as Rates;
}

export function meterOf(call: MeteredCall, totalUsd: Usd | null, pricer: Pricer): Meter | null {
  const { passes, reportedCostUsd, unbilled } = call.metering;
  const pass = passes.find((pass) => pass.kind !== 'advisor' && !pass.unbilled);
  if (!pass) return null;
  const atList = {
    ...call,
    metering: { ...call.metering, reportedCostUsd: undefined, unbilled: false },
  };
  const listed = listedRates(atList, pass, pricer);
  if (listed && reportedCostUsd === undefined && !unbilled) {
    return { pass, rates: listed, hasListedRates: true };
  }

  const listedUsd = pricer.price(atList)?.totalUsd ?? 0;
  const hasListedRates = listed !== null && listedUsd > 0;
  const wholeUsd = hasListedRates
    ? listedUsd
    : passes.reduce((sum, it) => sum + costAt(TYPICAL, it), 0);
  const factor = wholeUsd > 0 ? (totalUsd ?? 0) / wholeUsd : 0;
  return { pass, rates: scaled(hasListedRates ? listed : TYPICAL, factor), hasListedRates };
}
