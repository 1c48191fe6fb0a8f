import { plural } from './format';
import type { Tokens, Usd } from './units';

/** Four disjoint counts. Output includes reasoning. */
export interface Usage {
  input: Tokens;
  cacheRead: Tokens;
  cacheWrite: Tokens;
  output: Tokens;
}

export const NO_USAGE: Readonly<Usage> = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

export function addUsage(first: Usage, second: Usage): Usage {
  return {
    input: first.input + second.input,
    cacheRead: first.cacheRead + second.cacheRead,
    cacheWrite: first.cacheWrite + second.cacheWrite,
    output: first.output + second.output,
  };
}

export function promptTokens(usage: Usage): Tokens {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

export function totalTokens(usage: Usage): Tokens {
  return promptTokens(usage) + usage.output;
}

export const MEDIA_KINDS = ['audio', 'image', 'video'] as const;
export type MediaKind = (typeof MEDIA_KINDS)[number];

/** The part of one of the four counts that was not text, and may have a rate of its own. */
export interface MediaTokens {
  item: 'input' | 'cacheRead' | 'output';
  kind: MediaKind;
  tokens: Tokens;
}

/** One pass of one model. A call has several when the server compacted or asked an advisor. */
export interface Pass {
  kind: 'message' | 'compaction' | 'advisor' | 'fallback';
  /** Set when the pass ran on another model than the call's. */
  model?: string;
  usage: Usage;
  /** The part of `usage.cacheWrite` that was written for an hour. */
  cacheWrite1h: Tokens;
  media?: MediaTokens[];
  /** An attempt that was declined at no charge, before another model took over. */
  unbilled?: boolean;
}

/** Everything a reply says that bears on its price. */
export interface Metering {
  /** The sum of the passes. */
  usage: Usage;
  passes: Pass[];
  /** The size of the prompt itself; null where server tools made the counts a sum over passes. */
  contextTokens: Tokens | null;
  reasoningTokens: Tokens | null;
  webSearches: number;
  speed?: string;
  serviceTier?: string;
  region?: string;
  /** What the provider says it charged. */
  reportedCostUsd?: Usd;
  /** True when the provider reports tokens that it does not bill, as for a refusal with no output. */
  unbilled?: boolean;
  /** Why the call may have cost more than these counts say, in words. */
  lowerBound?: string;
}

/** One line of a call's cost arithmetic. */
export interface PriceLine {
  item: 'input' | 'cacheRead' | 'cacheWrite' | 'cacheWrite1h' | 'output' | 'webSearch';
  /** Set where these tokens were not text, and have a rate of their own. */
  media?: MediaKind;
  model: string;
  quantity: number;
  /** Dollars for one token or search, with every multiplier applied. */
  unitUsd: Usd;
  costUsd: Usd;
}

/** An `estimate` borrows the rates of a relative, and is never counted in `costUsd`. */
export type PriceBasis = 'catalogue' | 'override' | 'reported' | 'local' | 'replay' | 'estimate';

export interface Price {
  basis: PriceBasis;
  totalUsd: Usd;
  /** Empty when the provider reported only a total. */
  lines: PriceLine[];
  /** The model whose rates were used, when it is not the call's own. */
  pricedAs?: string;
  /** What changed the list price, in words: "fast mode ×2", "prompt over 200k tokens". */
  notes: string[];
  /** Why the call may have cost more, in words. */
  lowerBound?: string;
}

/** What Update Prices downloaded. */
export interface PriceUpdate {
  /** The host that it came from. */
  source: string;
  models: number;
}

export function describePriceUpdate({ source, models }: PriceUpdate): string {
  return `Downloaded ${plural(models, 'price')} from ${source}. Past calls are priced again.`;
}

export type Billing = 'metered' | 'subscription';

export interface Totals {
  usage: Usage;
  /** Null when nothing was priced. */
  costUsd: Usd | null;
  /** The part of `costUsd` that is only the API-price equivalent of subscription calls. */
  subscriptionUsd: Usd | null;
  /** A labelled guess for some of the unpriced calls; not part of `costUsd`. */
  estimatedUsd: Usd | null;
  unpricedCalls: number;
  unknownUsageCalls: number;
  /** Calls whose figures are only a lower bound, as when the reply was cut short. */
  partialCalls: number;
}
