import type { Prompt, Reply } from '../model/message';
import type { Ms, Tokens } from '../model/units';
import type { Arrival, DialectName, Provider } from '../model/wire';
import type { JsonObject } from '../util/json';
import type { Corrupter } from './corruption';

export interface ResponseBytes {
  status: number;
  /** After content decoding. */
  body: Uint8Array;
  arrivals: readonly Arrival[];
  transport: 'http' | 'websocket';
}

/** What a reply is read against. Without it, a reply is taken at its word. */
export interface Asked {
  prompt: Prompt | null;
  /** A plan pays for the call, and not a key. */
  subscription: boolean;
}

export type ReplyContent = Pick<
  Reply,
  'id' | 'model' | 'blocks' | 'stopReason' | 'metering' | 'finished'
>;

/** Builds one reply. Framing, timing and errors are the same in every dialect, and not its job. */
export interface ReplyReader {
  /** Takes one stream event or a whole body, and says whether it held generated content. */
  read(event: JsonObject): boolean;
  content(): ReplyContent;
}

/** How the maker of a format caches prompts. */
export interface CacheRules {
  /** `explicit` caches only what is marked, for an exact time. `best-effort` promises no hit. */
  caching: 'explicit' | 'automatic' | 'best-effort';
  /** The maker's models that cache so, in whichever format a gateway serves them. */
  models?: RegExp;
  /** The request fields whose change loses some of the cache. */
  settings: string[];
  /** The shortest prefix that a model is sure to cache. */
  minimumPrefix?(model: string): Tokens;
  /** How many blocks, from a marker back, are searched for a cached prefix. */
  lookBack?: number;
  /** How long a prefix with no marker is promised to live. */
  implicitTtl?(prompt: Pick<Prompt, 'model' | 'settings'>): Ms | null;
}

export interface Dialect {
  name: DialectName;
  /** Whose format it is. */
  provider: Provider;
  cache: CacheRules;
  /** The endings of the paths that generate, and of those that only count tokens. */
  generationPath: RegExp;
  countingPath: RegExp | null;
  parsePrompt(body: JsonObject, path: string): Prompt;
  createReader(prompt?: Prompt | null): ReplyReader;
  /** The data of an event that is no JSON and says that the reply is over. */
  endOfStream?: string;
  /** Without one, no fault is injected into its replies. */
  corrupter?: Corrupter;
}
