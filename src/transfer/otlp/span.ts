import type { NetworkSettings } from '../../model/origin';
import type { EpochMs } from '../../model/units';

/** A finished span, in a shape that needs none of the exporter's libraries. */
export interface Span {
  traceId: string;
  id: string;
  parentId: string | null;
  name: string;
  /** A call to a provider, and not work of the agent's own. */
  isClient: boolean;
  start: EpochMs;
  end: EpochMs;
  hasFailed: boolean;
  /** Those that are null or undefined are left out. */
  attributes: Record<string, string | number | boolean | string[] | null | undefined>;
}

export interface Collector {
  send(spans: Span[]): Promise<void>;
  close(): Promise<void>;
}

/** The `otlp` part of the configuration. */
export interface OtlpSettings {
  endpoint?: string;
  headers: Record<string, string>;
  live: boolean;
  content: boolean;
  network: NetworkSettings;
}
