import type { RouteCall, RouteResult } from '../api/handler';
import type { Route } from '../api/routes';
import type { IndexProgress } from '../history/index/indexer';
import type { Annotation } from '../journal/records';
import type { EngineEvent } from '../model/api';
import type { Logger } from '../model/logger';
import type { PresenceSources } from '../model/presence';
import type { RuleHistory } from '../model/rule-queries';
import type { KeepingRules } from '../model/storage';
import type { EpochMs } from '../model/units';
import type { PricingSettings } from '../pricing/settings';
import type { Adoption } from '../recorder/adopt';
import type { Masking } from '../transfer/import/har';
import type { OtlpSettings } from '../transfer/otlp/span';

/** What imports and the OTLP export go by. */
export interface TransferSettings {
  masking: Masking;
  otlp: OtlpSettings;
  readOnly: boolean;
}

export interface IndexSetup {
  transfers: TransferSettings;
  dataDir: string;
  pricing: PricingSettings;
  run: string;
  /** When the worker was asked for. Calls may end before it is up. */
  startedAt: EpochMs;
}

/** What the main thread asks of the index worker. */
export interface IndexWorkerApi extends RuleHistory {
  routes(): Promise<Route[]>;
  answer(call: RouteCall, callId: number): Promise<RouteResult>;
  abort(callId: number): void;
  knownModels(): Promise<string[]>;
  /** The sessions that these journals are part of, once they are indexed. */
  sessionsOf(journalIds: string[]): Promise<string[]>;
  update(journalIds: string[]): Promise<void>;
  setPricing(pricing: PricingSettings): Promise<void>;
  setKeeping(rules: KeepingRules, mayPrune: boolean): Promise<void>;
  setTransfers(settings: TransferSettings): Promise<void>;
  setRun(run: string): Promise<void>;
  rescan(): Promise<void>;
  launchEnded(originId: string): Promise<void>;
  followAgents(sources: PresenceSources): Promise<void>;
  close(): Promise<void>;
}

/** What the index worker asks of the main thread. */
export interface IndexHostApi {
  emit(events: EngineEvent[]): void;
  progress(progress: IndexProgress): void;
  log(level: keyof Logger, message: string): void;
  deleteJournals(ids: string[]): Promise<void>;
  adoptJournals(folder: string, journals: Adoption[]): Promise<void>;
  annotate(journalId: string, annotation: Annotation): Promise<void>;
}

/** The part of birpc's envelope in which `answer` takes a call, or gives its result. */
export interface Envelope {
  a?: [Partial<RouteCall>?];
  r?: Partial<RouteResult> | null;
}

/** The file in an RPC message, which must be moved and not copied. */
export function streamsIn({ a, r }: Envelope): ReadableStream[] {
  const body = a?.[0]?.file?.stream ?? r?.body;
  return body instanceof ReadableStream ? [body] : [];
}
