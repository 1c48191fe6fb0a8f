import type { TranscriptMode } from './transcript-choice';

export const LIMITS = ['retentionDays', 'maxStorageMb'] as const;
export type Limit = (typeof LIMITS)[number];

/** Dollars for a million tokens. */
export interface OwnRates {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** The body of `PATCH /api/settings`, which saves it in `config.yaml`. */
export type SettingChange =
  | { key: Limit; value: number }
  | { key: 'transcripts'; value: TranscriptMode }
  | { key: 'figuresOnly'; folder: string; on: boolean }
  /** The model whose rates apply, or rates of its own. Null goes back to its listed price. */
  | { key: 'price'; model: string; price: string | OwnRates | null };

/** A source of settings that beats `config.yaml`. */
export type StrongerSource = 'editor' | 'variable';

export function describeSource(source: StrongerSource, key: string): string {
  if (source === 'editor') return `the editor's setting tracepane.${key}`;
  return `the engine's variable TRACEPANE_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}
