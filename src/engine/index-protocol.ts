import type { IndexProgress } from '../history/index/indexer';
import type { Annotation } from '../journal/records';
import type { EngineEvent } from '../model/api';
import type { Logger } from '../model/logger';
import type { KeepingRules } from '../model/storage';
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
}

/** A Request in a form that can pass between threads. Its body flows, and is never held whole. */
export interface PostedRequest {
  id: number;
  method: string;
  url: string;
  headers: [string, string][];
  body: ReadableStream<Uint8Array> | null;
}

export interface PostedResponse {
  status: number;
  headers: [string, string][];
  body: ReadableStream<Uint8Array> | null;
}

/** What the main thread asks of the index worker. */
export interface IndexWorkerApi {
  fetch(request: PostedRequest): Promise<PostedResponse>;
  abort(requestId: number): void;
  update(journalIds: string[]): Promise<void>;
  setPricing(pricing: PricingSettings): Promise<void>;
  setKeeping(rules: KeepingRules, mayPrune: boolean): Promise<void>;
  setTransfers(settings: TransferSettings): Promise<void>;
  setRun(run: string): Promise<void>;
  rescan(): Promise<void>;
  launchEnded(originId: string): Promise<void>;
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

/** The part of birpc's envelope that says where a message holds a stream to be transferred. */
export interface Envelope {
  a?: unknown[];
  r?: unknown;
}

/** The body of the request or response in an RPC message, which must be moved and not copied. */
export function streamsIn(message: Envelope): ReadableStream[] {
  const payload = message.a?.[0] ?? message.r;
  const body = typeof payload === 'object' && payload && 'body' in payload ? payload.body : null;
  return body instanceof ReadableStream ? [body] : [];
}
