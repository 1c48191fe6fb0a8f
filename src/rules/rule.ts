import type { Logger } from '../model/logger';
import type { Upstreams } from '../model/origin';
import type { RuleHistory, Spending } from '../model/rule-queries';
import type { RuleName, RuleSettings } from '../model/rules';
import type { RequestHead } from '../model/wire';
import type { Answer } from './answer';
import type { CreateDecoder, RuledCall } from './call';

export interface Rule {
  readonly name: RuleName;
  readonly isOn: boolean;
  /** It judges this request by its head and changes nothing, so the body need not be held for it. */
  onlyWatches?(call: RuledCall): boolean;
  /** Sees each request while it is on. An answer takes the place of the provider's. */
  apply(call: RuledCall): Promise<Answer | undefined> | Answer | undefined;
}

/** A request's body as the API may give it. */
export interface HiddenBody {
  text: string;
  /** Puts the credentials back into an edited copy of `text`. */
  restore(edited: string): string;
}

/** What rules need of the engine. */
export interface RuleSources {
  settings(): RuleSettings;
  /** The engine's own. */
  upstreams(): Upstreams;
  /** The window that an origin is, or was launched from. */
  windowOf(originId: string | undefined): { id: string; upstreams: Upstreams } | undefined;
  liveWindowIds(): string[];
  hasLiveReplay(): boolean;
  history: RuleHistory;
  /** `wasOn` says that no call has passed uncounted since the engine started. */
  startSpending(options: { wasOn: boolean }): Spending;
  createDecoder: CreateDecoder;
  hideCredentials(head: RequestHead, json: string): HiddenBody;
  env: NodeJS.ProcessEnv;
  logger: Logger;
  onStatus(): void;
}

/** A table's own entry: `constructor` is a name that a client may send. */
export function entryOf<T>(table: Record<string, T>, key: string | null): T | undefined {
  return key !== null && Object.hasOwn(table, key) ? table[key] : undefined;
}
