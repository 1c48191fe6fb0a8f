import { NO_AMOUNT, type Amount } from '../model/amount';
import type { Call } from '../model/trace';
import type { Tokens, Usd } from '../model/units';
import type { MeasuredCall } from './session';
import type { Piece } from './piece';
import type { Counts, Rates } from './rates';
import type { Sizes } from './sizes';

/** A stretch of a prompt that was billed at one rate. It begins where the one before it ends. */
export interface Band {
  end: Tokens;
  rate: Usd;
}

/** A cache holds prefixes: first comes what was read, then what was written, then the rest. */
export function bandsOf({ pass, rates }: { pass: Counts; rates: Rates }): Band[] {
  const { cacheRead, cacheWrite, input } = pass.usage;
  return [
    { end: cacheRead, rate: rates.cacheRead },
    { end: cacheRead + pass.cacheWrite1h, rate: rates.cacheWrite1h },
    { end: cacheRead + cacheWrite, rate: rates.cacheWrite },
    { end: cacheRead + cacheWrite + input, rate: rates.input },
  ];
}

/** What the first tokens of a prompt cost. */
export function costUpTo(bands: readonly Band[], tokens: Tokens): Usd {
  let usd = 0;
  let start = 0;
  for (const { end, rate } of bands) {
    if (tokens <= end) return usd + (tokens - start) * rate;
    usd += (end - start) * rate;
    start = end;
  }
  return usd;
}

/** Lays a call's pieces along its bands, and tells what each was billed. */
export function chargePieces(
  { reading, scale }: MeasuredCall,
  bands: readonly Band[],
  sizes: Sizes,
  charge: (piece: Piece, usd: Usd, tokens: Tokens) => void,
): void {
  let position = 0;
  let paid = 0;
  for (const piece of reading.pieces) {
    const tokens = sizes.of(piece) * scale;
    position += tokens;
    const paidByNow = costUpTo(bands, position);
    charge(piece, paidByNow - paid, tokens);
    paid = paidByNow;
  }
}

/** Adds some of a call's dollars, as the kind of dollar that they are. */
export function addTo(amount: Amount, call: Call, usd: Usd): void {
  if (call.costUsd !== null) {
    amount.costUsd = (amount.costUsd ?? 0) + usd;
    if (call.billing === 'subscription')
      amount.subscriptionUsd = (amount.subscriptionUsd ?? 0) + usd;
  } else if (call.estimatedUsd !== null) {
    amount.estimatedUsd = (amount.estimatedUsd ?? 0) + usd;
  }
}

export function amountOf(call: Call, usd: Usd): Amount {
  const amount = { ...NO_AMOUNT };
  addTo(amount, call, usd);
  return amount;
}
