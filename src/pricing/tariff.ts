import type { EpochMs, Tokens } from '../model/units';
import type { MediaTokens } from '../model/usage';
import type { Rates } from './settings';

export interface Conditions {
  at: EpochMs;
  /** The whole prompt, cached or not: its size picks the long-context tier. */
  promptTokens: Tokens;
  serviceTier: string | undefined;
}

export interface Quote {
  rates: Rates;
  /** The rate of such media, where it is not that of text. */
  mediaRate?: (media: MediaTokens) => number | undefined;
  notes: string[];
  /** The conditions call for rates that are not listed, so these are the nearest. */
  isGuess: boolean;
}

/** What one model costs from one seller. */
export interface Tariff {
  model: string;
  contextWindow: Tokens | null;
  quote(conditions: Conditions): Quote;
}

export function flatTariff(model: string, rates: Rates, contextWindow: Tokens | null): Tariff {
  return { model, contextWindow, quote: () => ({ rates, notes: [], isGuess: false }) };
}
