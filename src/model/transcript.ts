import { plural } from './format';
import type { QuotaLimit } from './quota';
import type { CallKind } from './trace';
import type { EpochMs, Ms } from './units';

export type CallSource = 'wire' | 'transcript';

/** What a transcript may leave out, beside timings and headers, which none has. */
export const MISSING_PARTS = ['system prompt', 'tools', 'reminders', 'history', 'billing'] as const;
export type MissingPart = (typeof MISSING_PARTS)[number];

export interface ToolDuration {
  name: string;
  durationMs: Ms;
  /** It is the time between two rows, and so includes any wait for approval. */
  isInferred?: boolean;
}

/** What a transcript says of a call in place of headers. It is stored, so it is format 1. */
export interface TranscriptNote {
  /** The client's name, as in its module. */
  client: string;
  clientVersion: string | null;
  /** What the client would send as its thread's identity, and as that of the thread's parent. */
  identity: string;
  parentIdentity: string | null;
  workspace: string | null;
  /** What the request's own shape does not show. The fields are those of a client's `Reading`. */
  reading: {
    kind?: Exclude<CallKind, 'other'>;
    purpose?: string;
    agentKey?: string;
    parentAgentKey?: string;
    agentAlias?: string;
    agentName?: string;
    turnKey?: string;
    toolDurations?: ToolDuration[];
  };
  /** Empty where the transcript holds the request itself. */
  missing: MissingPart[];
  /** The count of output tokens was taken before the reply ended. */
  isOutputPartial?: boolean;
  /** The client's own name for the session. */
  title?: string;
  limits?: (Pick<QuotaLimit, 'account' | 'name' | 'billing' | 'windowMs' | 'allowance' | 'used'> & {
    resetsAt: EpochMs | null;
  })[];
  /** Of two records of one call, the higher stands. */
  revision: number;
}

/** What could not be used of the transcripts that were read. */
export interface Skipped {
  /** Not JSON, cut short or too long. */
  brokenLines: number;
  unknownRows: number;
  unreadableFiles: number;
}

export function nothingSkipped(): Skipped {
  return { brokenLines: 0, unknownRows: 0, unreadableFiles: 0 };
}

/** One sentence, or none where nothing was skipped. */
export function describeSkipped(skipped = nothingSkipped()): string[] {
  const counts = [
    [skipped.brokenLines, 'broken line'],
    [skipped.unknownRows, 'unknown row'],
    [skipped.unreadableFiles, 'unreadable file'],
  ] as const;
  const parts = counts.flatMap(([count, noun]) => (count > 0 ? plural(count, noun) : []));
  return parts.length > 0 ? [`Skipped ${parts.join(', ')}.`] : [];
}

/** What reading a file or folder on request came to. */
export interface TranscriptImport {
  transcripts: number;
  /** The journals that got calls. Each id is an alias of its session. */
  journalIds: string[];
  addedCalls: number;
  /** Read before. */
  knownCalls: number;
  /** Of a session that was deleted or pruned. */
  deletedCalls: number;
  /** Made during a pause, or otherwise kept out by the user's choice. */
  refusedCalls: number;
  skipped: Skipped;
}
