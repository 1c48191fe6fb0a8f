import type { Annotation } from '../journal/records';
import type { TranscriptImport } from '../model/transcript';
import type { TranscriptPolicy } from '../model/transcript-choice';
import type { EpochMs, Ms } from '../model/units';
import type { CallEnd, RequestHead, ResponseHead } from '../model/wire';
import type { FollowerStatus } from '../transcripts/follower';
import type { Adoption } from './adopt';

export interface RecorderSettings {
  /** Headers to mask besides those that look like credentials. */
  secretHeaders: string[];
  /** The most that is stored of one body, before and after decoding. */
  maxBodyBytes: number;
  /** Folders whose calls are stored without their text. */
  figuresOnly?: string[];
}

export interface WorkerOptions {
  dataDir: string;
  run: string;
  ownSecrets: string[];
}

export interface Opening {
  startedAt: EpochMs;
  request: RequestHead;
  requestBytes: number;
  isRequestCut: boolean;
  /** The size of the body that a rule sent instead, which follows the request's. */
  forwardedBytes: number;
  isForwardedCut: boolean;
}

/** What has happened to a call since its last update. */
export interface CallUpdate {
  id: string;
  /** In the first update, which brings the whole request. */
  opening: Opening | null;
  response: ResponseHead | null;
  /** The size and time of each arrival of response bytes, as they were on the wire. */
  sizes: number[];
  times: Ms[];
  isResponseCut: boolean;
  end: CallEnd | null;
  gaps: string[];
}

export interface Batch {
  settings: RecorderSettings;
  updates: CallUpdate[];
  /** For each update in turn, its request and then its response bytes. The rest is unused. */
  bytes: ArrayBuffer;
}

export interface Report {
  /** The journals that have grown. */
  journalIds: string[];
  /** The calls whose end is now in those journals. */
  ended: string[];
  /** The calls that a fault keeps from being stored in full. */
  lost: { id: string; cause: string }[];
  /** The calls that the worker is done with, though it stored no end. */
  discarded: string[];
}

/** The worker runs these one at a time, in order. */
export interface WorkerFunctions {
  /** Gives the batch's buffer back. */
  record(batch: Batch): Promise<ArrayBuffer>;
  annotate(journalId: string, annotation: Annotation): Promise<void>;
  deleteJournals(ids: string[]): Promise<void>;
  adoptJournals(folder: string, journals: Adoption[]): Promise<void>;
  /** Resolves once the work that the policy calls for is reported as pending. */
  followTranscripts(policy: TranscriptPolicy): void;
  importTranscripts(path: string): Promise<TranscriptImport>;
  /** Stores and syncs all that it holds. */
  close(): Promise<void>;
}

export interface MainFunctions {
  report(report: Report): void;
  reportTranscripts(status: FollowerStatus): void;
  /** Resolves once the journals that were reported can be queried. */
  indexed(): Promise<void>;
}
