import { totalsOf, type CountedCall } from '../model/totals';
import type { Totals } from '../model/usage';

/** Adds a row to a sum, or takes it out again. */
export type Sign = 1 | -1;

const SCALE = 2 ** 80;

/** Floats would leave a trace of what was taken out, so fractions are summed as whole numbers. */
class Sum {
  private terms = 0;
  private whole = 0;
  private scaled = 0n;

  get value(): number | null {
    if (this.terms === 0) return null;
    if (this.scaled === 0n) return this.whole;
    return Number(BigInt(this.whole * SCALE) + this.scaled) / SCALE;
  }

  add(amount: number, sign: Sign): void {
    this.terms += sign;
    if (Number.isInteger(amount)) this.whole += sign * amount;
    else this.scaled += BigInt(sign * Math.trunc(amount * SCALE));
  }
}

/** Named sums that come out the same in whatever order their terms came and went. */
export class Tally<Name extends string> {
  private readonly sums: Partial<Record<Name, Sum>> = {};

  add(amounts: Partial<Record<Name, number | null>>, sign: Sign): void {
    for (const name in amounts) {
      const amount = amounts[name];
      if (typeof amount === 'number') (this.sums[name] ??= new Sum()).add(amount, sign);
    }
  }

  /** Null where no term had this amount. */
  amount(name: Name): number | null {
    return this.sums[name]?.value ?? null;
  }

  count(name: Name): number {
    return this.amount(name) ?? 0;
  }
}

type TotalName = Exclude<keyof Totals, 'usage'> | keyof Totals['usage'];

/** The `Totals` of a changing set of calls. */
export class TotalsTally {
  private readonly tally = new Tally<TotalName>();

  get totals(): Totals {
    const { tally } = this;
    return {
      usage: {
        input: tally.count('input'),
        cacheRead: tally.count('cacheRead'),
        cacheWrite: tally.count('cacheWrite'),
        output: tally.count('output'),
      },
      costUsd: tally.amount('costUsd'),
      subscriptionUsd: tally.amount('subscriptionUsd'),
      estimatedUsd: tally.amount('estimatedUsd'),
      unpricedCalls: tally.count('unpricedCalls'),
      unknownUsageCalls: tally.count('unknownUsageCalls'),
      partialCalls: tally.count('partialCalls'),
    };
  }

  add(call: CountedCall, sign: Sign): void {
    const totals = totalsOf([call]);
    const { usage } = totals;
    this.tally.add(
      {
        input: usage.input,
        cacheRead: usage.cacheRead,
        cacheWrite: usage.cacheWrite,
        output: usage.output,
        costUsd: totals.costUsd,
        subscriptionUsd: totals.subscriptionUsd,
        estimatedUsd: totals.estimatedUsd,
        unpricedCalls: totals.unpricedCalls,
        unknownUsageCalls: totals.unknownUsageCalls,
        partialCalls: totals.partialCalls,
      },
      sign,
    );
  }
}
